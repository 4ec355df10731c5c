create view t as select inline(array(struct(1, 10, 'c'), struct(2, null, 'a'), struct(3, 10, 'b'), struct(4, 40, 'a'))) as (n, x, s);

-- Every aggregate works over a frame that slides, or is empty.
select sum(x) over w, max(s) over w, collect_list(x) over w, collect_set(x) over w, var_pop(x) over w, percentile(x, 0.5) over w, count(x) over w
from t window w as (order by n rows between 1 following and 2 following) order by n;
--> 10	b	[10]	[10]	0.0	10.0	1
--> 50	b	[10,40]	[10,40]	225.0	25.0	2
--> 40	a	[40]	[40]	0.0	40.0	1
--> NULL	NULL	[]	[]	NULL	NULL	0
select sum(distinct x) over w, count(distinct s) over w, sum(distinct x) over () from t window w as (order by n rows 2 preceding) order by n;
--> 10	1	50
--> 10	2	50
--> 10	3	50
--> 50	2	50

-- A large value leaves no trace once it has left the frame.
select sum(v) over (order by i rows 1 preceding) from (select posexplode(array(1e30, 1d, 2d)) as (i, v)) p order by i;
--> 1.0E30
--> 1.0E30
--> 3.0

select rank() over (order by s), dense_rank() over (order by s), ntile(3) over w, lag(x, 1, -1) over w, lead(x, 2, n) over w, last_value(x, true) over w
from t window w as (order by n) order by n;
--> 4	3	1	-1	10	10
--> 1	1	1	10	40	10
--> 3	2	2	NULL	3	10
--> 1	1	3	10	4	40
select lag(x, -1) over (order by n) from t;
--> FAILED: at least 0
