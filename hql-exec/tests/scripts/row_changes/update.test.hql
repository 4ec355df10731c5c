create transactional table t (id int, name string, n decimal(5,2) default 9);
insert into t values (1, 'a', 1), (2, 'b', 2), (3, null, 3);

-- Values are cast to their columns, and all read the row as it was.
update t set id = n * 10, n = id / 3 where name = 'b';
select * from t;
--> 1	a	1.00
--> 20	b	0.67
--> 3	NULL	3.00

-- A condition that is NULL changes nothing.
update t set n = default, name = default where name <> 'b';
select * from t;
--> 1	NULL	9.00
--> 20	b	0.67
--> 3	NULL	3.00

-- Subqueries see the table as it was, in the condition and in the values.
update t x set n = (select count(*) from t where t.id <= x.id) where x.id > (select min(id) from t);
select id, n from t order by id;
--> 1	9.00
--> 3	2.00
--> 20	3.00

update t set name = 'all';
select distinct name from t;
--> all

update t set nmae = 'x';
--> FAILED: Target column nmae of set clause is not found
update t set n = 1, n = 2;
--> FAILED: Column n is set twice
update t set n = array(1) where false;
--> FAILED: cannot convert array<int> to decimal(5,2)

-- Nested values, in Parquet.
create transactional table nested (id int, tags array<string>, m map<string,int>, s struct<a:int>) stored as parquet;
insert into nested select id, array('x'), map('k', id), named_struct('a', id) from t;
update nested set tags = array('y', 'z'), m = map('j', m['k']), s = null where id = 3;
select * from nested order by id;
--> 1	["x"]	{"k":1}	{"a":1}
--> 3	["y","z"]	{"j":3}	NULL
--> 20	["x"]	{"k":20}	{"a":20}
