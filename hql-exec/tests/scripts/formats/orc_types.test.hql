create table plain (b boolean, t tinyint, s smallint, i int, l bigint, f float, d double, n decimal(38,10),
  text string, c char(4), v varchar(3), raw binary, day date, at_time timestamp) stored as orc;
insert into plain values
  (true, -128, -32768, 2147483647, -9223372036854775808, 1.5, 1e300, -1234567890123456789012345678.0123456789,
   'é字😀', 'ab', 'xyz', 'bytes', '0001-01-01', '9999-12-31 23:59:59.123456789'),
  (null, null, null, null, null, null, null, null, null, null, null, null, null, null);
select * from plain;
--> true	-128	-32768	2147483647	-9223372036854775808	1.5	1.0E300	-1234567890123456789012345678.0123456789	é字😀	ab  	xyz	bytes	0001-01-01	9999-12-31 23:59:59.123456789
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
select length(c) from plain where c = 'ab';
--> 2

create table nested stored as orc as
select array(1, null) a, map('k', array('x')) m, named_struct('p', 1.5, 'q', cast(null as string)) s, create_union(1, 7, 'seven') u;
select * from nested;
--> [1,null]	{"k":["x"]}	{"p":1.5,"q":null}	{1:"seven"}

-- Hive itself reads the last second of 1969 as the first of 1970.
create table times (t timestamp) stored as orc;
insert into times values ('1969-12-31 23:59:58.5'), ('1969-12-31 23:59:59'), ('1969-12-31 23:59:59.0001'),
  ('1969-12-31 23:59:59.5'), ('1969-12-31 23:59:59.999999999'), ('1970-01-01 00:00:00.5');
set hive.local.time.zone=Asia/Tokyo;
select * from times order by t;
--> 1969-12-31 23:59:58.5
--> 1969-12-31 23:59:59
--> 1969-12-31 23:59:59.0001
--> 1969-12-31 23:59:59.5
--> 1969-12-31 23:59:59.999999999
--> 1970-01-01 00:00:00.5

-- A file says which calendar it is in.
create table julian (d date, t timestamp) stored as orc tblproperties ('orc.proleptic.gregorian'='false');
insert into julian values ('1000-03-01', '0001-01-01 12:00:00.25');
set orc.proleptic.gregorian.default=true;
select * from julian;
--> 1000-03-01	0001-01-01 12:00:00.25
