create transactional table stock (id int, n int, note string default 'new') partitioned by (shop string) stored as parquet;
insert into stock values (1, 10, 'old', 'a'), (2, 20, 'old', 'a'), (2, 20, 'old', 'a'), (3, 30, 'old', 'b'), (null, 0, 'old', 'b');
create table moves (id int, n int, shop string);
insert into moves values (1, -10, 'a'), (2, 5, 'a'), (4, 40, 'c'), (5, -1, 'c'), (null, 7, 'b');

-- The first clause that holds is the one that acts. Equal rows of the target are each changed once.
merge into stock s using moves m on s.id = m.id
when matched and s.n + m.n = 0 then delete
when matched then update set n = s.n + m.n
when not matched and n > 10 then insert (shop, id, n) values (shop, id, n)
when not matched and n > 0 then insert values (m.id, s.n, 'odd', m.shop);
select * from stock order by id, note;
--> 2	25	old	a
--> 2	25	old	a
--> 3	30	old	b
--> 4	40	new	c
--> NULL	NULL	odd	b
--> NULL	0	old	b

-- A row that matches twice fails the statement, even if no clause would change it.
merge into stock using (values (3, 1), (3, 2), (9, 9)) m (id, n) on stock.id = m.id
when matched and m.n > 5 then delete
when not matched then insert values (m.id, m.n, default, 'a');
--> FAILED: Cardinality Violation
select count(*) from stock;
--> 6

-- An insert alone minds no duplicates.
with m as (select explode(array(3, 3, 9, 9)) id)
merge into stock using m on stock.id = m.id when not matched then insert values (m.id, 0, default, 'a');
select id, count(*) from stock where id in (3, 9) group by id order by id;
--> 3	1
--> 9	2

-- The source may read the target, and a condition on the target alone decides what matches.
merge into stock using (select id, max(n) n from stock where id < 4 group by id) top on stock.id = top.id and shop = 'b'
when matched then update set note = 'top'
when not matched then insert values (top.id, top.n, 'copy', 'b');
select id, note from stock where shop = 'b' and id is not null order by id;
--> 2	copy
--> 3	top

merge into stock using moves m on stock.id = m.id when matched then delete when matched and m.n > 0 then update set n = 1;
--> FAILED: all but the last need AND
merge into stock using moves m on stock.id = m.id when not matched then insert values (1);
--> FAILED: takes 4 columns
