-- An UPDATE or a DELETE is undone file by file, so rows that were added since stay.
create table t (n int) tblproperties ('transactional' = 'true');
insert into t values (1), (2);
delete from t where n = 1;
insert into t values (3);
restore trash 1;
select n from t order by n;
--> 1
--> 2
--> 3

-- Changes to the same rows are undone latest first.
update t set n = n * 10;
update t set n = n + 100;
restore trash 3;
--> FAILED: have changed since
restore trash 4;
restore trash 3;
select sum(n) from t;
--> 6
