-- Parquet files name their columns, and older files still give their values after a rename.
create table t (id int, wt int) partitioned by (p int) stored as parquet;
insert into t partition (p = 1) values (1, 10);
alter table t change wt weight int;
insert into t partition (p = 1) values (2, 20);
alter table t change weight kg bigint first;
insert into t partition (p = 2) values (30, 3);
select id, kg from t where kg >= 10;
--> 1	10
--> 2	20
--> 3	30

-- A new column that takes a former name does not get the old values.
alter table t add columns (wt string);
insert into t partition (p = 1) values (40, 4, 'new');
select id, kg, wt from t;
--> 1	10	NULL
--> 2	20	NULL
--> 3	30	NULL
--> 4	40	new

-- After a swap of names, nothing would tell old files from new ones.
create table s stored as parquet as select 1 as a, 2 as b;
alter table s change a c int;
alter table s change b a int;
alter table s change c b int;
--> FAILED: could not be told apart
select c, a from s;
--> 1	2
alter table s change a b int;
alter table s change c a int;
select a, b from s;
--> 1	2
