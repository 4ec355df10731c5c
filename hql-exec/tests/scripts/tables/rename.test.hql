set hivevar:warehouse=${hiveconf:hive.metastore.warehouse.dir};
create database archive;
create table t (id int) partitioned by (p int);
insert into t partition (p = 1) values (1);

-- A managed table takes its folder along.
alter table t rename to archive.old;
select * from archive.old;
--> 1	1
!sh -c 'cd ${warehouse} && find * -type f';
--> archive.db/old/p=1/000000_0

-- An external table's folder stays, and so does one that the user chose.
create external table e as select 2 as id;
create table chosen location '${tmp}/chosen' as select 3 as id;
alter table e rename to f;
alter table chosen rename to picked;
select * from f union all select * from picked;
--> 2
--> 3
!ls ${warehouse};
--> archive.db
--> e

-- That folder is neither taken over nor replaced.
alter table archive.old rename to e;
--> FAILED: already exists and is not empty
create table e as select 4 as id;
--> FAILED: holds another table
alter table f rename to picked;
--> FAILED: already exists
alter table f rename to nowhere.f;
--> FAILED: Database does not exist

-- A folder in which another table has files stays too.
create external table inside (id int) location '${warehouse}/archive.db/old/p=1';
alter table archive.old rename to archive.older;
select * from inside union all select id from archive.older;
--> 1
--> 1
