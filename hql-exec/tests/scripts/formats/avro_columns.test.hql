create table plain (b boolean, t tinyint, l bigint, f float, d double, n decimal(20,3), text string, c char(4),
  raw binary, day date, at_time timestamp, a array<int>, m map<string,struct<x:int>>, u uniontype<int,string>) stored as avro;
set avro.output.codec=snappy;
insert into plain select true, -128, -9223372036854775808, 1.5, 1e300, -0.128, 'é字😀', 'ab', 'bytes', '0001-01-01',
  '9999-12-31 23:59:59.123456', array(1, null), map('k', named_struct('x', 1)), create_union(1, 7, 'seven');
insert into plain (b) values (null);
set hive.local.time.zone=Asia/Tokyo;
select * from plain;
--> true	-128	-9223372036854775808	1.5	1.0E300	-0.128	é字😀	ab  	bytes	0001-01-01	9999-12-31 23:59:59.123	[1,null]	{"k":{"x":1}}	{1:"seven"}
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL

create table people (id int, name string) stored as avro;
insert into people values (1, 'ada');
alter table people change name label string first;
alter table people change id id bigint;
alter table people add columns (age int);
insert into people values ('bob', 2, 40);
select * from people where label > 'a';
--> ada	1	NULL
--> bob	2	40

create table keyed (m map<int,int>) stored as avro;
--> FAILED: column m Key of Map can only be a String
create table spaced (`a b` int) stored as avro;
--> FAILED: is not a name
create table twice (u uniontype<int,tinyint>) stored as avro;
--> FAILED: only one Avro "int"

insert overwrite directory '${tmp}/out' stored as avro select 1 id, array('x') tags;
create table copied like file avro '${tmp}/out';
load data inpath '${tmp}/out' into table copied;
select id, tags from copied;
--> 1	["x"]
insert overwrite directory '${tmp}/text' select 1, 'x';
load data inpath '${tmp}/text' into table copied;
--> FAILED: is not Avro

set avro.output.codec=xz;
insert into people values ('eve', 3, 20);
--> FAILED: xz avro.output.codec deflate
