create table t (n int) partitioned by (year int, city string);
insert into t partition (year=2023, city='Oslo') values (1);
insert into t partition (year=2024, city) values (2, 'Oslo'), (3, 'Rome');
insert into t values (4, 2024, 'Rome'), (5, null, '');
show partitions t;
--> year=2023/city=Oslo
--> year=2024/city=Oslo
--> year=2024/city=Rome
--> year=__HIVE_DEFAULT_PARTITION__/city=__HIVE_DEFAULT_PARTITION__

-- A dynamic overwrite replaces only the partitions that get rows.
insert overwrite table t partition (year=2024, city) values (6, 'Rome');
insert overwrite table t select * from t where false;
select n from t;
--> 1
--> 2
--> 5
--> 6

-- A static one empties its partition, or makes an empty one.
insert overwrite table t partition (year=2023, city='Oslo') select 1 where false;
insert into t partition (year=2025, city='Lima') select 1 where false;
insert overwrite table t partition (year=2024, city='Oslo') if not exists select 7;
select n from t where year is not null;
--> 2
--> 6
show partitions t partition (year=2025);
--> year=2025/city=Lima

-- Keys of every type have one spelling, given or computed.
create table typed (n int) partitioned by (d decimal(5,2), day date, c char(4), f double, b boolean);
insert into typed values (1, 1.50, '2024-01-05', 'ab', 1e7, true);
insert into typed partition (d=1.5, day='2024-01-05', c='ab', f=10000000, b=true) values (2);
show partitions typed;
--> d=1.5/day=2024-01-05/c=ab/f=1.0E7/b=true

-- Rows join an older partition in its own format, and an overwrite gives it the table's.
create table aged (a int) partitioned by (k int);
insert into aged values (1, 1);
alter table aged add columns (b string);
alter table aged set fileformat parquet;
insert into aged values (2, 'two', 1), (3, 'three', 2);
select * from aged;
--> 1	NULL	1
--> 2	two	1
--> 3	three	2
insert overwrite table aged select a, nvl(b, 'one'), k from aged;
select * from aged where k = 1;
--> 1	one	1
--> 2	two	1

insert into t values (8, 2024, repeat('x', 300));
--> FAILED: longer than 255 bytes
