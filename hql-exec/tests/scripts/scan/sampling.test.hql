create table numbers (n int);
insert into numbers values (1), (2), (3);
insert into numbers values (4), (5), (6);

-- Rows are counted across the files, before any filter.
select n from numbers tablesample (4 rows) where n > 1;
--> 2
--> 3
--> 4

-- A sample by size takes small files whole.
select n from numbers tablesample (1 percent);
--> 1
--> 2
--> 3
select count(*) from numbers tablesample (7b);
--> 6

-- Buckets are the same rows whether files or hashes choose them, and together are all rows.
create table hashed (n int) clustered by (n) into 4 buckets tblproperties ('bucketing_version' = '1');
insert into hashed select n from numbers;
select n from hashed tablesample (bucket 2 out of 2);
--> 1
--> 3
--> 5
select n from hashed tablesample (bucket 3 out of 8);
--> 2
