-- A value that would not read back is refused, and the statement changes nothing.
create table plain (name string, tags array<string>, notes map<string,string>)
  row format delimited fields terminated by ',' collection items terminated by '|' map keys terminated by ':';
insert into plain (name) values ('fine'), ('Hopper, Grace');
--> FAILED: Cannot write "Hopper, Grace" to column name of a text file: it holds the delimiter ','
insert into plain (name) values ('two\nlines');
--> FAILED: it holds a line end
insert into plain (tags) select array('a|b');
--> FAILED: column tags
insert into plain (notes) select map('a:b', 'c');
--> FAILED: column notes
select count(*) from plain;
--> 0

-- A delimiter of a deeper level splits nothing.
insert into plain select 'a|b:c', array('12:30'), map('at', '12:30');
select * from plain;
--> a|b:c	["12:30"]	{"at":"12:30"}

-- No escape helps a value that is not a string.
create table dashes (day date, n int) row format delimited fields terminated by '-' escaped by '\\';
insert into dashes values ('2024-01-05', 1);
--> FAILED: column day

create table escaped_ (name string, n int) row format delimited fields terminated by ',' escaped by '\\';
insert into escaped_ values ('a,b\\c', 1), ('\\N', 2);
insert into escaped_ values ('two\nlines', 3);
--> FAILED: serialization.escape.crlf
alter table escaped_ set serdeproperties ('serialization.escape.crlf'='true');
insert into escaped_ values ('two\nlines', 3);
select n, length(name) from escaped_;
--> 1	5
--> 2	2
--> 3	9

-- One failing branch of a multi-insert undoes the others.
from (select 'a,b' s) source
insert overwrite table escaped_ select s, 0
insert into table plain (name) select s;
--> FAILED: column name
select count(*) from escaped_;
--> 3
