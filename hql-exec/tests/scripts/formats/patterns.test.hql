create table lines (line string);
insert into lines values ('GET /a 200'), ('nonsense'), ('put /b 404 slow');
create external table log (verb string, status int, remark string)
  row format serde 'org.apache.hadoop.hive.serde2.RegexSerDe'
  with serdeproperties ('input.regex'='(GET|PUT) \\S+ (\\d+)(?: (.*))?', 'input.regex.case.insensitive'='true')
  location '${hiveconf:hive.metastore.warehouse.dir}/lines';
select * from log;
--> GET	200	NULL
--> NULL	NULL	NULL
--> put	404	slow
--> Warning: 1 line "nonsense" line 2
insert into log values ('GET', 1, '');
--> FAILED: Writing rows with RegexSerDe is not supported
alter table log add columns (extra string);
select verb from log;
--> FAILED: Number of matching groups doesn't match the number of columns
create table bad (a string) row format serde 'org.apache.hadoop.hive.serde2.RegexSerDe'
  with serdeproperties ('input.regex'='(a');
--> FAILED: Invalid value input.regex

create table piped (id int, name string, tags array<string>)
  row format serde 'org.apache.hadoop.hive.serde2.MultiDelimitSerDe'
  with serdeproperties ('field.delim'='||', 'collection.delim'=':');
insert into piped values (1, 'a|b', array('x', 'y')), (null, '', array('z'));
select * from piped;
--> 1	a|b	["x","y"]
--> NULL		["z"]
insert into piped values (2, 'ends with|', array('x'));
--> FAILED: Column name runs into the delimiter
