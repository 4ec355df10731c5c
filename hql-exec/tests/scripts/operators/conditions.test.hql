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

-- The first true test wins, in results of every width.
select case when x > 2 then x when x > 1 then null when x > 0 then 0 end, if(x > 1, x * 0.5, -1), if(x > 1, s, 'a long enough default'),
  coalesce(s, null, 'none'), nvl(x, 9), greatest(x, 2), least(s, 'b')
from (select inline(array(struct(1, 'a'), struct(2, null), struct(3, 'a value that is long'), struct(null, 'c'))) as (x, s)) t;
--> 0	-1.0	a long enough default	a	1	2	a
--> NULL	1.0	NULL	none	2	2	NULL
--> 3	1.5	a value that is long	a value that is long	3	3	a value that is long
--> NULL	-1.0	a long enough default	c	9	NULL	b
