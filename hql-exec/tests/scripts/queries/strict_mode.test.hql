create table t (n bigint) partitioned by (p string);
insert into t values (1, 'a'), (2, 'b');

set hive.mapred.mode=strict;
select n from t;
--> FAILED: without a partition filter
select n from t where p = 'a' order by n;
--> FAILED: Order by-s without limit
select a.n from t a, t b where a.p = 'a' and b.p = 'b';
--> FAILED: Cartesian products are disabled
select n from t where p = 'a' and n = '1';
--> FAILED: Unsafe compares
select n from t where p = 'b' and n > (select max(n) from t where p = 'a') order by n limit 1;
--> 2

-- Each check also has a setting of its own.
reset hive.mapred.mode;
set hive.strict.checks.cartesian.product=true;
select a.n from t a, t b;
--> FAILED: Cartesian products are disabled
select count(*) from t a, t b where a.n = b.n;
--> 2

-- Any mode but strict is lax, as in Hive.
set hive.mapred.mode=nostrict;
select n from t where n = 1 order by n;
--> 1
