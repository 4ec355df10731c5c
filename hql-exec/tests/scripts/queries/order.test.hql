create table t (k int, v string);
insert into t values (2, 'b'), (null, 'n'), (3, 'a'), (1, 'c');

-- NULL is the greatest value, unless a setting asks for Hive 2's order.
select k from t order by k desc limit 2;
--> NULL
--> 3
set hive.default.nulls.last=false;
select k from t order by k limit 2;
--> NULL
--> 1
reset hive.default.nulls.last;

select v, k from t order by 2 nulls first limit 1, 2;
--> c	1
--> b	2
select k from t order by v limit 1 offset 1;
--> 2
-- An alias hides a column of its name.
select -k as k from t order by k limit 1;
--> -3

-- A subquery's order reaches collect_list.
select collect_list(v) from (select * from t distribute by v sort by k desc) s;
--> ["n","a","b","c"]
select collect_list(k) from (select * from t cluster by v) s;
--> [3,2,1]

select k from t order by 2;
--> FAILED: Invalid position alias in ORDER BY
select k from t cluster by k sort by v;
--> FAILED: Cannot have both CLUSTER BY and SORT BY
