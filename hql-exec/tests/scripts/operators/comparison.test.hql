select 1 = 1.0, 10 > '9', '10' > '9', 1 = 'x', null = null, null <=> null, 1 <=> null, true = 1;
--> true	true	false	NULL	NULL	true	false	true

-- Long integers and decimals meet strings exactly, where doubles would collide.
select id = text, id < text, id = '9007199254740993'
from (select 9007199254740992L id, s text from (select explode(array('9007199254740993', '9007199254740992.0', '9007199254740992.001', '1e40', '-1e40', 'x')) s) s) t;
--> false	true	false
--> true	false	false
--> false	true	false
--> false	true	false
--> false	false	false
--> NULL	NULL	false

-- So do decimals that no one type holds.
select a < b, a = b from (select explode(array(cast(1 as decimal(38,0)))) a) x, (select explode(array(cast(1.0001 as decimal(38,30)))) b) y;
--> true	false

-- A constant outside the column's type is not wrapped or rounded into it.
select t = 257, t < 1.5, t = '1.0', t in (257, 2) from (select explode(array(1Y)) t) x;
--> false	true	true	false

-- CHAR ignores its padding; VARCHAR does not.
select cast('a' as char(3)) = cast('a ' as char(5)), cast('a' as char(3)) = 'a  ', cast('a' as varchar(3)) = 'a ';
--> true	true	false

select date '2020-01-02' = '2020-1-2', date '2020-01-02' < timestamp '2020-01-02 00:00:01', interval '1' day = '1 0:0:0';
--> true	true	true

-- NaN equals itself and is above every number, however it arose; the zeros are equal.
select n = n, n > 1e308, z = 0d, z in (0d, 1d, 2d, 3d, 4d)
from (select x * 0 n, -1 / x z from (select explode(array(double('Infinity'))) x) i) t;
--> true	true	true	true

select array(1, 2) = array(1L, 2L), array(1) < array(1, 0), struct(1, 'a') < struct(1, 'b'), map(1, 'a', 2, 'b') = map(2, 'b', 1, 'a');
--> true	true	true	true
select array(1) = 1;
--> FAILED: cannot compare array<int> with int

select 2 between 1 and 3, 2 between null and 1, 2 between null and 3, 2 not between 3 and 1;
--> true	false	NULL	true
select 1 in (2, null), 1 in (1, null), 1 not in (2, 3), '1' in (1.0d, 'x');
--> NULL	true	true	true

-- In a row, a NULL field is unknown.
select (a, b) in ((1, 'x'), (2, null)) from (select inline(array(struct(1, 'x'), struct(2, null), struct(3, null))) as (a, b)) t;
--> true
--> NULL
--> false

-- The tested value is computed once: of java.util.Random(42)'s 0.727, 0.683, 0.308 and 0.277, one is in range.
select rand(42) between 0.3 and 0.5 from (select explode(array(1, 2, 3, 4))) t;
--> false
--> false
--> true
--> false
