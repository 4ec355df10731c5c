create table t (id int, tags array<string>, counts map<string, int>);
insert into t select 1, array('a', 'b'), map('k', 5);
insert into t (id) values (2);

select id, tag from t lateral view explode(tags) x as tag;
--> 1	a
--> 1	b
select id, x.* from t lateral view outer posexplode(tags) x;
--> 1	0	a
--> 1	1	b
--> 2	NULL	NULL
select tag, key, value from t lateral view explode(tags) x as tag lateral view explode(counts) y where tag > 'a';
--> b	k	5
select explode(counts) as (name, n) from t;
--> k	5

select id, explode(tags) from t;
--> FAILED: Only a single expression in the SELECT clause
select upper(explode(tags)) from t;
--> FAILED: nor nested in expressions
select * from t lateral view explode(counts) x as only_one;
--> FAILED: expected 2 aliases but got 1
