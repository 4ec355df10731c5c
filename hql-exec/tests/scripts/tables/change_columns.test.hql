create table t (a int comment 'first', b string);
alter table t change b b string first;
alter table t change b c varchar(5) comment 'second' after a;
alter table t add columns (d double);
describe t;
--> a	int	first
--> c	varchar(5)	second
--> d	double
alter table t change c a int;
--> FAILED: Duplicate column name: a
alter table t change e f int;
--> FAILED: Invalid column reference 'e'

-- Text files hold columns by position, so once there are rows a move is refused.
insert into t values (1, 'x', 2.5);
alter table t change d d double first;
--> FAILED: Cannot move the columns CREATE TABLE AS SELECT
alter table t drop column c;
--> FAILED: Cannot move the columns
alter table t change d d double after c;
alter table t change a a bigint;
select * from t;
--> 1	x	2.5

alter table t change c c int;
--> FAILED: types incompatible c (varchar(5) to int)
set hive.metastore.disallow.incompatible.col.type.changes=false;
alter table t change d d int;
alter table t replace columns (k bigint, l string, m int, n string);
select * from t;
--> 1	x	2	NULL
--> Warning: lost the digits after the point

-- An external table's definition describes files that others write, so its columns may move.
create external table e (a string, b string);
insert into e values ('x', 'y');
alter table e change b b string first;
select b, a from e;
--> x	y

create table bucketed (a int, b int) clustered by (b) into 2 buckets;
alter table bucketed change b c int;
alter table bucketed replace columns (a int);
--> FAILED: Invalid column reference 'c' in CLUSTERED BY
