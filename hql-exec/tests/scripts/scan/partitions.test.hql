-- Filters on keys choose partitions by the keys' types, not by their text.
create table sales (id int) partitioned by (month int, day date, shop string);
insert into sales partition (month, day, shop) values
  (1, 2, '2024-02-28', 'a'), (2, 10, '2024-10-01', 'b'), (3, -1, '0999-12-31', 'b'), (4, null, null, null);

select id from sales where month > 2;
--> 2
select id from sales where 2 >= month;
--> 1
--> 3
select id from sales where month in (2, 10, null) and shop <> 'a';
--> 2
select id from sales where month = '02' or month = -1;
--> 1
--> 3
select id from sales where day between '0001-01-01' and '2024-02-28';
--> 1
--> 3
select id from sales where year(day) = 2024 and not (month < 10);
--> 2
select id from sales where month = 7;

-- The default partition is NULL, but a string key shows its name.
select * from sales where month is null;
--> 4	NULL	NULL	__HIVE_DEFAULT_PARTITION__

-- A filter may mix keys and columns.
select id from sales where id = 1 or shop = 'b' and month < id;
--> 1
--> 3
