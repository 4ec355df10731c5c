-- Each partition is read in the format and with the columns that it was written with.
create table readings (id int, level string) partitioned by (p int);
insert into readings partition (p = 1) values (1, ' 7'), (2, 'high');
set hive.metastore.disallow.incompatible.col.type.changes=false;
alter table readings change level level int;
alter table readings add columns (note string);
alter table readings set serdeproperties ('field.delim' = '|');
insert into readings partition (p = 2) values (3, 8, 'text');
alter table readings set fileformat parquet;
insert into readings partition (p = 3) values (4, 9, 'parquet');

select * from readings;
--> 1	7	NULL	1
--> 2	NULL	NULL	1
--> 3	8	text	2
--> 4	9	parquet	3
select id from readings where level > 6 and note is null;
--> 1
select id from readings where note like '%e%' or level is null;
--> 2
--> 3
--> 4

-- Rows that are added to an old partition keep the values of the new column.
insert into readings partition (p = 1) values (5, 6, 'later');
select id, note from readings where p = 1;
--> 1	NULL
--> 2	NULL
--> 5	later
