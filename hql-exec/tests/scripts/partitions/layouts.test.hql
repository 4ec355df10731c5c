create table t (a int) partitioned by (p int);
insert into t values (1, 1), (2, 2), (3, 3);

-- Without CASCADE a partition keeps its columns until it is written to. Then the new column shows.
alter table t add columns (b string);
insert overwrite table t partition (p = 1) values (1, 'rewritten');
insert into t partition (p = 2) values (2, 'appended');
select * from t;
--> 1	rewritten	1
--> 2	NULL	2
--> 2	appended	2
--> 3	NULL	3
set hive.display.partition.cols.separately=false;
describe t partition (p = 3);
--> a	int
--> p	int
alter table t add columns (c int) cascade;
describe t partition (p = 3);
--> a	int
--> b	string
--> c	int
--> p	int
alter table t partition (p = 3) change b b varchar(2);
describe t partition (p = 3) b;
--> b	varchar(2)

-- A new format is for new partitions, and for those that are overwritten.
create table f (a int, b int) partitioned by (p int) row format delimited fields terminated by ',';
insert into f values (1, 1, 1), (2, 2, 2);
alter table f set serdeproperties ('field.delim' = '|');
insert into f values (3, 3, 3);
alter table f set fileformat parquet;
insert into f values (4, 4, 4), (5, 5, 1);
insert overwrite table f partition (p = 2) values (6, 6);
select * from f;
--> 1	1	1
--> 5	5	1
--> 6	6	2
--> 3	3	3
--> 4	4	4
!sh -c 'head -c 4 ${hiveconf:hive.metastore.warehouse.dir}/f/p=2/000000_0 && echo';
--> PAR1

-- A key's type can change, and change back.
create table k (a int) partitioned by (month string);
insert into k values (1, '03'), (2, '11');
alter table k partition column (month int);
select * from k where month = 3;
--> 1	3
alter table k partition column (month string);
select * from k where month = '03';
--> 1	03
insert into k values (3, '3');
alter table k partition column (month int);
--> FAILED: Two partitions would both be month=3
