create table source (id int comment 'key', name string) partitioned by (day date)
  row format delimited fields terminated by ',' tblproperties ('note' = 'mine');
insert into source partition (day = '2024-01-01') values (1, 'a');

-- LIKE copies the columns and the format, but no row or property.
create table copy like source;
describe copy;
--> id	int	key
--> name	string
--> day	date
-->
--> # Partition Information
--> # col_name	data_type	comment
--> day	date
show tblproperties copy ('note');
--> Table default.copy does not have property: note
insert into copy select * from source;
!cat ${hiveconf:hive.metastore.warehouse.dir}/copy/day=2024-01-01/000000_0;
--> 1,a

create table computed stored as parquet as select id + 1, upper(name) as Name from source;
describe computed;
--> _c0	int
--> name	string
select * from computed;
--> 2	A
create table if not exists computed as select 1 as other;
select count(*) from computed;
--> 1

-- LIKE FILE takes the columns of a Parquet file, or of the first in a folder.
create table nested stored as parquet location '${tmp}/nested' as
select 1Y as a, 2.5 as b, timestamp '2024-01-01 10:00:00' as c, map('k', array(named_struct('d', date '2024-01-01'))) as e;
create external table found like file parquet '${tmp}/nested' location '${tmp}/nested';
describe found;
--> a	tinyint
--> b	decimal(2,1)
--> c	timestamp
--> e	map<string,array<struct<d:date>>>
select * from found;
--> 1	2.5	2024-01-01 10:00:00	{"k":[{"d":"2024-01-01"}]}

-- Partition columns come from the query, wherever they stand in it.
create table by_name partitioned by (name) as select name, id from source;
show partitions by_name;
--> name=a
select * from by_name;
--> 1	a

create table bad as select id, id from source;
--> FAILED: Duplicate column name: id
create table bad as select null as nothing;
--> FAILED: VOID type nothing
create table bad (id int) as select 1;
--> FAILED: cannot have a list of columns
create table bad location '${hiveconf:hive.metastore.warehouse.dir}/computed' as select 1 as id;
--> FAILED: non-empty directory
create table bad as select assert_true(id > 1) is null as b from source;
--> FAILED: assertion failed
show tables like 'bad';

-- What a dropped external table left does not become rows of a new table.
create external table again as select 1 as id;
drop table again;
create external table again as select 2 as id;
select * from again;
--> 2
