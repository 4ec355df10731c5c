create database emp comment 'Staff' with dbproperties ('team' = 'hr');
create database emp;
--> FAILED: Database emp already exists
create database if not exists emp;
alter database emp set owner role admins;
alter database emp set dbproperties ('floor' = '2');
describe database extended emp;
--> emp	Staff	file:${hiveconf:hive.metastore.warehouse.dir}/emp.db		admins	ROLE	{floor=2, team=hr}
show databases like 'e*';
--> emp
use emq;
--> FAILED: Database does not exist: emq did you mean emp

-- A new location is for new tables only.
use emp;
create table before (id int);
alter database emp set location '${tmp}/emp';
create table after (id int);
!ls ${hiveconf:hive.metastore.warehouse.dir}/emp.db;
--> before
!ls ${tmp}/emp;
--> after
alter database emp set managedlocation '${tmp}/emp';
--> FAILED: cannot be the same

-- CASCADE takes managed tables' files, and leaves those of an external table inside the database's folder.
create external table kept (id int);
insert into kept values (1);
use default;
drop database emp;
--> FAILED: Database emp is not empty
drop database emp cascade;
!ls ${tmp}/emp;
--> kept
!cat ${tmp}/emp/kept/000000_0;
--> 1

create database plain;
create table plain.t as select 1 as id;
drop database plain cascade;
!sh -c 'test -e ${hiveconf:hive.metastore.warehouse.dir}/plain.db || echo gone';
--> gone
show databases;
--> default
drop database plain;
--> FAILED: Database does not exist
drop database if exists plain;
drop database default cascade;
--> FAILED: Can not drop default database
