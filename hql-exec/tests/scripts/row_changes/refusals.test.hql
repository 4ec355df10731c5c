create table plain (id int);
update plain set id = 1;
--> FAILED: Attempt to do update or delete on table default.plain that is not transactional
alter table plain set tblproperties ('transactional' = 'true', 'transactional_properties' = 'insert_only');
delete from plain;
--> FAILED: insert-only
create view v as select * from plain;
merge into v using plain p on true when matched then delete;
--> FAILED: that is a view

-- A constraint binds the rows that change, and a statement that breaks one changes nothing.
create transactional table t (id int not null, n int);
insert into t values (1, -1), (2, 2), (3, 3);
alter table t add constraint positive check (n > 0) enable novalidate;
update t set n = n - 1 where id = 2;
update t set n = n - 1 where id > 1;
--> FAILED: CHECK or NOT NULL constraint violated
merge into t using (select 3 id union all select 4) s on t.id = s.id
when matched then delete when not matched then insert (n) values (1);
--> FAILED: id is NULL
select * from t;
--> 1	-1
--> 2	1
--> 3	3
