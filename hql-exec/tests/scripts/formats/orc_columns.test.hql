create table written (id int, name string, place struct<x:int,y:int>) stored as orc location '${tmp}/t';
insert into written select 300, 'a', named_struct('x', 2, 'y', 3);

-- Columns and fields are found by name, converted, and NULL where a file lacks them.
create external table by_name (place struct<y:string,z:int>, extra date, id tinyint) stored as orc location '${tmp}/t';
select * from by_name;
--> {"y":"3","z":null}	NULL	NULL

create external table half (number bigint, name string) stored as orc location '${tmp}/t';
select * from half;
--> NULL	a
set orc.force.positional.evolution=true;
select * from half;
--> 300	a
reset orc.force.positional.evolution;

create external table other_names (number double, word char(2)) stored as orc location '${tmp}/t';
select * from other_names;
--> 300.0	a

create external table wrong (name array<int>) stored as orc location '${tmp}/t';
select * from wrong;
--> FAILED: as array<int>: the file holds string

alter table written change name label string;
insert into written (id, label) values (2, 'b');
alter table written replace columns (id bigint, title string);
alter table written add columns (later int);
select * from written where title >= 'a';
--> 300	a	NULL
--> 2	b	NULL
alter table written change later later int first;
--> FAILED: Cannot move the columns

-- Hive 1 stored no names.
create table unnamed stored as orc location '${tmp}/unnamed' as select 1 `_col0`, 'x' `_col1`;
create external table named (a int, `_col0` string, c int) stored as orc location '${tmp}/unnamed';
select * from named;
--> 1	x	NULL

create table acid stored as orc location '${tmp}/acid' as
select 0 operation, 1L originaltransaction, 0 `bucket`, 0L rowid, 1L currenttransaction, named_struct('a', 1) `row`;
select * from acid;
--> FAILED: ACID file 000000_0 not supported

create table fractions stored as orc location '${tmp}/fractions' as select 123400D d, 0.9999999999999999999999999999999999999 n;
create external table swapped (d decimal(38,18), n double) stored as orc location '${tmp}/fractions';
select * from swapped;
--> 123400.000000000000000000	1.0
