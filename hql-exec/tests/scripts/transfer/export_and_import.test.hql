set hivevar:out=${hiveconf:hive.metastore.warehouse.dir}/exports;

create table plain (id int not null comment 'key', tags map<string,array<decimal(5,2)>>) clustered by (id) sorted by (id desc) into 2 buckets
  stored as parquet tblproperties ('team'='sales');
insert into plain select 1, map('a', array(1.5));
export table plain to '${out}/plain';
export table plain to '${out}/plain';
--> FAILED: Target is not an empty directory
import from '${out}/plain';
--> FAILED: Table exists and contains data files

create database elsewhere;
use elsewhere;
import from '${out}/plain';
select * from plain;
--> 1	{"a":[1.5]}
show tblproperties plain ('team');
--> sales
insert into plain select null, tags from plain;
--> FAILED: NOT NULL
truncate table plain;
import table plain from '${out}/plain';
select count(*) from plain;
--> 1
create table different (id int);
import table different from '${out}/plain';
--> FAILED: Column Schema does not match

-- An external table reads the export where it is.
import external table pointer from '${out}/plain';
select id from pointer;
--> 1
drop table pointer;
import table placed from '${out}/plain' location '${out}/placed';
select input__file__name like '%/placed/%' from placed;
--> true

create table days (n int) partitioned by (day string);
insert into days values (1, 'a/b'), (2, null);
alter table days set fileformat rcfile;
insert into days values (3, 'c');
export table days to '${out}/days';
export table days partition (day='c') to '${out}/one';
import table copy partition (day='a/b') from '${out}/days';
import table copy from '${out}/one';
select * from copy;
--> 1	a/b
--> 3	c
import table copy from '${out}/days';
--> FAILED: Partition already exists
select count(*) from copy;
--> 2
import table copy partition (day='z') from '${out}/days';
--> FAILED: Specified partition not found
import external table everything from '${out}/days';
select n from everything;
--> 1
--> 2
--> 3

import table nothing from '${out}';
--> FAILED: it has no file _metadata
export table days partition (day='z') to '${out}/none';
--> FAILED: Partition not found
