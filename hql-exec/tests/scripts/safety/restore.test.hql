-- Entries of the trash are numbered from 1. Restoring one puts the folders back as they were.
create table t (n int);
insert into t values (1), (2);
insert overwrite table t values (3);
restore trash 1;
select * from t;
--> 1
--> 2
restore trash 1;
--> FAILED: Entry 1 is not in the trash

-- What a restore displaces is an entry too.
restore trash 2;
select * from t;
--> 3

-- Only the partitions that the statement emptied are touched.
create table p (n int) partitioned by (k int);
insert into p values (1, 1), (2, 2);
truncate table p partition (k = 1);
insert into p values (20, 2);
restore trash 4;
select * from p;
--> 1	1
--> 2	2
--> 20	2

-- A dropped partition does not come back over a new one.
alter table p drop partition (k = 2);
alter table p add partition (k = 2);
restore trash 5;
--> FAILED: Cannot restore entry 5
alter table p drop partition (k = 2) purge;
restore trash 5;
select sum(n) from p;
--> 23

-- Files are not put where no table would find them.
truncate table p partition (k = 1);
alter table p drop partition (k = 1);
restore trash 6;
--> FAILED: no longer exists
restore trash 7;
alter table p rename to q;
restore trash 6;
--> FAILED: has since been dropped, moved or given another format
alter table q rename to p;
restore trash 6;
select sum(n) from p;
--> 23

purge trash;
show trash;
restore trash 3;
--> FAILED: not in the trash

-- A partition goes back beside those that have been made under its parent folder since.
create table months (n int) partitioned by (y int, m int);
insert into months values (1, 2024, 1);
alter table months drop partition (y = 2024);
insert into months values (2, 2024, 2);
restore trash 8;
select * from months;
--> 1	2024	1
--> 2	2024	2
