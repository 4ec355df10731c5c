-- A statement reads its inputs twice or more, and must not mix two answers of rand().
create table numbers as select pos id from (select posexplode(split(space(199), ' '))) n;
create transactional table t (id int, a int, b int) partitioned by (p int);
insert into t select id, 0, 0, id from numbers;

-- Each row has its own file. Asking twice would change a quarter of them.
update t set a = 1, b = 1 where rand() < 0.5;
select count(*), sum(a) between 68 and 132, sum(if(a = b, 0, 1)) from t;
--> 200	true	0

-- Each source row either updates or inserts, whichever key it draws.
merge into t using (select id, if(rand() < 0.5, id, id + 1000) k from numbers) s on t.id = s.k
when matched then update set a = -1, b = s.id
when not matched then insert values (s.k, -1, s.id, 0);
select count(*), count(distinct b) from t where a = -1;
--> 200	200

merge into t using numbers s on t.id = s.id and rand() < 0.5 when matched then delete;
--> FAILED: ON condition can change
