create view t as select inline(array(struct(1, 2), struct(2, 4), struct(3, 6), struct(4, 8), struct(null, 100))) as (x, y);

select var_pop(x), round(var_samp(x), 4), round(stddev(x), 4), covar_pop(y, x), round(corr(y, x), 9), var_pop(0.1d) from t;
--> 1.25	1.6667	1.118	2.5	1.0	0.0
select var_pop(x), var_samp(x), corr(y, x), regr_slope(y, x) from t where x = 1;
--> 0.0	NULL	NULL	NULL
select regr_count(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x), regr_avgy(y, x), regr_sxx(y, x), regr_sxy(y, x) from t;
--> 4	2.0	0.0	1.0	5.0	5.0	10.0

select percentile(x, 0.5), percentile(x, array(0, 0.25, 1)), percentile_disc(x, 0.5), percentile_cont(0.25) within group (order by x desc) from t;
--> 2.5	[1.0,1.75,4.0]	3.0	3.25
select percentile(x, 1.5) from t;
--> FAILED: within the range of 0 to 1
select percentile(x, y) from t;
--> FAILED: argument 2 must be a constant
select sum(x) within group (order by x) from t;
--> FAILED: WITHIN GROUP is not supported

select percentile_approx(x, array(0.5, 0.625)), histogram_numeric(y * y, 4) from t;
--> [2.0,2.5]	[{"x":10.0,"y":2.0},{"x":36.0,"y":1.0},{"x":64.0,"y":1.0},{"x":10000.0,"y":1.0}]
select abs(percentile_approx(i, 0.9) - 45000) < 50 from (select posexplode(split(space(49999), ' ')) as (i, s)) v;
--> true

select rank(3) within group (order by x), dense_rank(9) within group (order by x % 2), percent_rank(3) within group (order by x desc), cume_dist(2) within group (order by x) from t;
--> 3	3	0.4	0.5

select ngrams(s, 2, 2), context_ngrams(s, array('a', null), 1) from (select split('a b a b a c', ' ') s) v;
--> [{"ngram":["a","b"],"estfrequency":2.0},{"ngram":["b","a"],"estfrequency":2.0}]	[{"ngram":["b"],"estfrequency":2.0}]
