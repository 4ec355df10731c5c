set hivevar:warehouse=${hiveconf:hive.metastore.warehouse.dir};
create table t (id int) partitioned by (day string, hour int);
insert into t values (1, 'mon', 1), (2, 'mon', 2), (3, 'tue', 1);

alter table t partition (day = 'tue', hour = 1) rename to partition (day = 'wed', hour = 5);
!cat ${warehouse}/t/day=wed/hour=5/000000_0;
--> 3
alter table t partition (day = 'mon', hour = 1) rename to partition (day = 'mon', hour = 2);
--> FAILED: Partition already exists
alter table t partition (day = 'sun', hour = 1) rename to partition (day = 'sat', hour = 1);
--> FAILED: Partition not found

-- An exchanged partition keeps its format.
create table u (id int) partitioned by (day string, hour int) stored as parquet;
alter table u exchange partition (day = 'mon') with table t;
select * from u;
--> 1	mon	1
--> 2	mon	2
select * from t;
--> 3	wed	5
!sh -c 'cd ${warehouse} && find u -type f';
--> u/day=mon/hour=1/000000_0
--> u/day=mon/hour=2/000000_0
alter table u exchange partition (hour = 5) with table t;
--> FAILED: not continuous
create table other (name string) partitioned by (day string, hour int);
alter table other exchange partition (day = 'wed') with table t;
--> FAILED: different schemas
create table headed (id int) partitioned by (day string, hour int) tblproperties ('skip.header.line.count' = '1');
alter table headed exchange partition (day = 'wed') with table t;
--> FAILED: read differently

-- SET LOCATION moves no file. Partitions stay where they are when their table's location changes.
alter table t set location '${tmp}/t';
insert into t values (4, 'thu', 1);
select * from t;
--> 3	wed	5
--> 4	thu	1
!ls ${tmp}/t;
--> day=thu
alter table t partition (day = 'wed', hour = 5) set location '${tmp}/t/day=thu/hour=1';
select * from t where day = 'wed';
--> 4	wed	5

-- An external partition is renamed in the catalog only.
create external table e (id int) partitioned by (p int) location '${tmp}/e';
insert into e values (1, 1);
alter table e partition (p = 1) rename to partition (p = 2);
select * from e;
--> 1	2
!ls ${tmp}/e;
--> p=1
