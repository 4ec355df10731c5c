-- Several comparisons of one column mean the same whichever side their constants are on.
create table t (n int);
insert into t values (1), (2), (null);
select n from t where n = 1 and 1 = n;
--> 1
select n from (select n from t where 1 = n) s where n = 1;
--> 1
select n from (select n, 1 one from t) s where one = n and n = 1;
--> 1
select n from t where n >= 1 and 1 < n;
--> 2
select n from t where n > 0 and n > cast(null as int);
