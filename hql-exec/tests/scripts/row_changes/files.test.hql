-- Only files that hold a changed row are replaced. Two of these three would merge if both were rewritten.
create transactional table t (id int, v string);
insert into t values (1, 'a'), (2, 'a');
insert into t values (3, 'a');
insert into t values (4, 'a');
create temporary macro base(path string) regexp_extract(path, '[^/]*$', 0);

update t set v = 'b' where id = 3;
merge into t using (values (1), (3), (4)) s (id) on t.id = s.id when matched and t.id = 3 then update set v = 'c';
delete from t where id = 99;
select id, v, base(input__file__name) from t order by id;
--> 1	a	000000_0
--> 2	a	000000_0
--> 3	c	000000_0_copy_1
--> 4	a	000000_0_copy_2

-- A row moves with its partition key, and with its bucket's.
create transactional table placed (id int) partitioned by (p int) clustered by (id) into 4 buckets;
insert into placed values (1, 1), (2, 1), (3, 2);
update placed set p = 7, id = id + 10 where id > 1;
select * from placed order by id;
--> 1	1
--> 12	7
--> 13	7
create table fresh like placed;
insert into fresh select * from placed;
select count(*) from (select id, base(input__file__name) from placed intersect select id, base(input__file__name) from fresh) same;
--> 3

-- Settings that guard dynamic partitions are for INSERT.
set hive.exec.dynamic.partition.mode=strict;
update placed set id = 0 where p = 1;
select id from placed where p = 1;
--> 0
