create table t (k int, v int);
create table u (k int, v int);
insert into t values (1, 10), (2, 20), (3, null), (null, 40);
insert into u values (1, 10), (1, 11), (2, null), (4, 40);

-- NOT IN is never true beside a NULL, and always true of no rows.
select k from t where v not in (select v from u);
select k from t where v not in (select v from u where v > 10);
--> 1
--> 2
select k from t where v not in (select v from u where u.k = t.k);
--> 3
--> NULL
select k, v in (select v from u where u.k = t.k) from t;
--> 1	true
--> 2	NULL
--> 3	false
--> NULL	false
select k from t where (k, v) in (select k, v from u);
--> 1

-- A count of no rows is 0, and any other aggregate NULL.
select k, (select count(*) + 1 from u where u.k = t.k), (select max(v) from u where u.k = t.k) from t;
--> 1	3	11
--> 2	2	NULL
--> 3	1	NULL
--> NULL	1	NULL

-- Correlation need not be an equality, nor stand in a filter.
select k, (select sum(u.k * t.k) from u where u.k < t.k) from t;
--> 1	NULL
--> 2	4
--> 3	12
--> NULL	NULL
select k, (select v from u where u.k = t.k order by v desc limit 1) from t where k < 3;
--> 1	11
--> 2	NULL
select k from t where exists (select 1 from u where exists (select 1 from u w where w.k = u.k and w.v = t.v + 1));
--> 1

select k from t where v > all (select v from u where k = 1);
--> 2
--> NULL
select k, v < any (select v from u where k < 3) from t where k < 3;
--> 1	true
--> 2	NULL

select k from u group by k having count(*) > (select count(*) from t where t.k = u.k);
--> 1
--> 4

select (select v from u where k = 9);
--> NULL
select (select v from u where k = 1);
--> FAILED: more than one row
-- Only the rows that ask are held to one answer.
select (select v from u where u.k = t.k) from t where k = 2;
--> NULL
select (select k, v from u);
--> FAILED: exactly one column
select k from t where k in (select k, v from u);
--> FAILED: it selects 2 columns

-- An aggregate in the WHERE of a subquery belongs to the query around it.
select k from t group by k having exists (select 1 from u where u.k = t.k and u.v > min(t.v));
--> 1

-- Outer rows that differ from run to run still each meet their subquery.
select count(*), count(below) from (select (select count(*) from u where u.k < r) below from (select rand() * 5 r from t) x) y;
--> 4	4
