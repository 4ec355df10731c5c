create table t (id int not null, qty int default 1 check (qty > 0), note string) partitioned by (p string);

insert into t partition (p = 'a') (note, id) values ('first', '7');
insert into t partition (p) values (8, default, 1.50, 'b'), (9, null, true, 'b');
select id, qty, p from t;
--> 7	1	a
--> 8	1	b
--> 9	NULL	b

-- A statement that breaks a constraint writes nothing.
insert into t values (10, 1, '', 'c'), (null, 1, '', 'c');
--> FAILED: id is NULL
insert into t select id, qty - 1, note, 'c' from t;
--> FAILED: CHECK (qty > 0)
select count(*) from t;
--> 3

insert into t values (1, 2);
--> FAILED: takes 4 columns, but the query has 2
insert into t partition (p = 'a') (id, qtty) values (1, 2);
--> FAILED: 'qtty' in insert schema specification is not found
insert into t select array(1), 1, '', 'a';
--> FAILED: cannot convert array<int> to int

-- The branches of a multi-insert see the same random numbers, so none of the rows is lost.
create table heads (n int);
create table tails (n int);
from (select pos as n, rand() as coin from (select posexplode(split(space(499), ' '))) s) tossed
insert into heads select n where coin < 0.5
insert into tails select n where coin >= 0.5;
select count(*), count(distinct n) from (select n from heads union all select n from tails) both_sides;
--> 500	500
