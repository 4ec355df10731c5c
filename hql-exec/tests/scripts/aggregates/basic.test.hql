create view t as select inline(array(struct('a', 1, 1.5), struct('a', 3, 2.5), struct('b', null, null), struct('a', 1, 4.25), struct('c', 7, 0.25))) as (k, i, d);

select k, count(*), count(i), sum(i), avg(i), sum(d), avg(d), min(d), max(k) from t group by k order by k;
--> a	3	3	5	1.6666666666666667	8.25	2.750000	1.50	a
--> b	1	0	NULL	NULL	NULL	NULL	NULL	b
--> c	1	1	7	7.0	0.25	0.250000	0.25	c
select count(*), sum(i), max(k), collect_list(i), percentile(i, 0.5) from t where i > 9;
--> 0	NULL	NULL	[]	NULL
select count(null), sum(null), max(null), sum('1.5'), sum('a'), avg('a') from t;
--> 0	NULL	NULL	7.5	0.0	NULL
select sum(true);
--> FAILED: must be a number

-- A row with a NULL in any counted column is not counted.
select count(distinct k, i), count(distinct i), sum(distinct i), avg(distinct i), count(distinct array(k)) from t;
--> 3	3	11	3.6666666666666665	3
select k, sum(distinct i), count(distinct d), collect_list(i), collect_set(i) from t group by k order by k;
--> a	4	3	[1,3,1]	[1,3]
--> b	NULL	0	[]	[]
--> c	7	1	[7]	[7]

select min(struct(i, k)), max(struct(i, k)), max(array(i)), collect_set(map(k, 1)) from t;
--> {"col1":1,"col2":"a"}	{"col1":7,"col2":"c"}	[7]	[{"a":1},{"b":1},{"c":1}]
select min(x), max(x) from (select explode(array(1d, double('NaN'), double('-Infinity'))) x) v group by x is null;
--> -Infinity	NaN

-- A sum wraps if it is of integers, and is NULL if it is of decimals.
select sum(9223372036854775807L), sum(99999999999999999999999999999999999999BD), sum(30000000000000000000000000000000000000BD) from t;
--> 9223372036854775803	NULL	NULL

-- Enough rows for several batches, with NULLs and few groups.
select n % 2, sum(v), sum(v * 0.5), count(distinct v % 10), size(collect_set(v % 10 * 0.5)), percentile(v, 1)
from (select n, if(n % 3 = 0, null, n) v from (select posexplode(split(space(19999), ' ')) as (n, s)) p) q
group by n % 2 order by 1;
--> 0	66653334	33326667.0	5	5	19996.0
--> 1	66673333	33336666.5	5	5	19999.0
