-- Each partition keeps the format and the types that it was written with.
create table t (id int, note string) partitioned by (part string) stored as sequencefile;
insert into t partition (part='sequence') values (1, 'two\nlines');
alter table t set fileformat rcfile;
set hive.exec.compress.output=true;
set mapred.output.compression.codec=org.apache.hadoop.io.compress.SnappyCodec;
insert into t partition (part='binary') values (2, ''), (3, null);
alter table t set serde 'org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe';
insert into t partition (part='text') values (4, 'a\001b');
alter table t change id id string;
alter table t add columns (added int) ;
select id, length(note), added, part from t;
--> 1	9	NULL	sequence
--> 2	0	NULL	binary
--> 3	NULL	NULL	binary
--> 4	3	NULL	text
insert into t partition (part='binary') values ('five', '', 5);
select id, added from t where part = 'binary';
--> 2	NULL
--> 3	NULL
--> five	5

create table wide stored as rcfile tblproperties ('transactional'='true') as select 1 as a, 1.25 as b, cast('x' as varchar(3)) as c;
alter table wide change a a double;
alter table wide change b b decimal(10,4);
alter table wide add columns (d date);
select * from wide;
--> 1.0	1.2500	x	NULL
insert into wide values (2, 0, '', null);
--> FAILED: Column c cannot hold an empty varchar(3)
delete from wide where a = 1;
select count(*) from wide;
--> 0

create table lists row format serde 'org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe' stored as sequencefile
  as select 7S as n, array(1) as items;
alter table lists change n n string;
select * from lists where n = '7';
--> 7	[1]
alter table lists change items items array<string>;
--> FAILED: Column items cannot hold both array<int> and array<string>

create table other (id int, note string) stored as rcfile;
load data inpath '${hiveconf:hive.metastore.warehouse.dir}/t/part=sequence' into table other;
--> FAILED: is not an RCFile it is a SequenceFile
load data local inpath '${dir}/data/people.csv' into table other;
--> FAILED: is not an RCFile

set mapred.output.compression.type=sometimes;
create table later stored as sequencefile as select 1 as a;
--> FAILED: it must be NONE, RECORD or BLOCK
