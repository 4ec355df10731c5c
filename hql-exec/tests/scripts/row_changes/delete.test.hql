create transactional table t (id int) partitioned by (p string);
insert into t values (1, 'a'), (1, 'a'), (2, 'a'), (null, 'a'), (3, 'b/%20 c'), (4, 'b/%20 c'), (5, null), (6, null);
create table gone (id int);
insert into gone values (1), (null);

-- NOT IN is never true beside a NULL.
delete from t where id not in (select id from gone);
select count(*) from t;
--> 8

delete from t where id in (select id from gone) or id in (3, 5);
select * from t order by id;
--> 2	a
--> 4	b/%20 c
--> 6	__HIVE_DEFAULT_PARTITION__
--> NULL	a

delete from t where exists (select 1 from gone where gone.id + 1 = t.id);
delete from t where p like 'b%';
select id from t order by id;
--> 6
--> NULL

-- Partitions stay when their rows go.
delete from t;
select count(*) from t;
--> 0
show partitions t;
--> p=__HIVE_DEFAULT_PARTITION__
--> p=a
--> p=b%2F%2520 c
