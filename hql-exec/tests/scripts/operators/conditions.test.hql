select true and null, false and null, true or null, not null, null is not true, false is false;
--> NULL	false	true	NULL	true	true
select if(null, 1, 2), if(true, 1, 2.5), if(false, 1, 'a'), case 2 when '1' then 'a' when 2.0 then 'b' end, case when false then 1 end;
--> 2	1.0	a	b	NULL
select coalesce(null, 2, 3L), nvl(null, 'a'), nullif(1, 1), nullif(1, 2), greatest(1, 2.5, 2), least('b', 'a'), greatest(1, null);
--> 2	a	NULL	1	2.5	a	NULL
select if(true, 1, array(1));
--> FAILED: Argument type mismatch
select case when 1 then 2 end;
--> FAILED: must be a boolean

-- A branch runs only on the rows that take it.
select if(x > 0, x, assert_true(false)), coalesce(x, assert_true(x is null)) from (select explode(array(1, 2)) x) t;
--> 1	1
--> 2	2
select assert_true(x < 2) from (select explode(array(1, 2)) x) t;
--> FAILED: assertion failed

select 'abc' like 'a%', 'abc' like '_b_', 'a%c' like 'a\%c', 'abc' like 'a\%c', 'é\n' like '__', 'abc' like any ('x%', '%c'), 'abc' like any ('a%', null);
--> true	true	true	false	true	true	NULL
