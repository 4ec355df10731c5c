create table a (n int);
create table b (n bigint);
insert into a values (1), (1), (1), (2), (null), (null);
insert into b values (1), (1), (3), (null);

select n from a union select n from b order by n;
--> 1
--> 2
--> 3
--> NULL
select count(*) from (select n from a union all select n from b union all select 1.5) t;
--> 11
select n from a intersect select n from b;
--> 1
--> NULL
select n from a except select n from b;
--> 2

-- ALL counts copies.
select n from a intersect all select n from b;
--> 1
--> 1
--> NULL
select n from a except all select n from b;
--> 1
--> 2
--> NULL

-- The operators bind equally, from the left.
select 1 union select 2 intersect select 2;
--> 2

select n, n from a union all select n from b;
--> FAILED: Schema of both sides of union should match
select n from a union all select array(n) from b;
--> FAILED: column n is of type int on the left

-- Unions of both kinds in one chain.
select n from (select n from a union all select n from a union select n from a where n > 1) t order by n;
--> 1
--> 2
--> NULL
