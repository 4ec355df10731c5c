-- Integers wrap in the wider operand's type.
select 127Y + 1Y, 127Y + 1, 2147483647 + 1, 9223372036854775807L * 2, -(-2147483647 - 1);
--> -128	128	-2147483648	-2	-2147483648

-- Division is never an error, and never whole unless asked.
select 7 / 2, 7 div 2, -7 div 2, 7.5 div 2, 1 / 0, 1.0 / 0, 1d / 0, 1 % 0, 1 div 0;
--> 3.5	3	-3	3	NULL	NULL	NULL	NULL	NULL
select -7 % 3, pmod(-7, 3), pmod(7, -3), 7.5d % 2, pmod(-7.5, 2), (-2147483647 - 1) % -1;
--> -1	2	-2	1.5	0.5	0

-- Strings count as doubles.
select '1' + 2, 'x' + 2, -'3', null + 1;
--> 3.0	NULL	-3.0	NULL
select true + 1;
--> FAILED: Argument type mismatch argument 1 of + must be a number

-- The same on columns, with constants on either side.
select a / b, 6 / b, a - 1, 1 - a from (select inline(array(struct(1, 0), struct(3, 2), struct(null, 4))) as (a, b)) t;
--> NULL	NULL	0	0
--> 1.5	3.0	2	-2
--> NULL	1.5	NULL	NULL

select 6 & 3, 6 | 3, 6 ^ 3, ~6, shiftleft(1Y, 8), shiftleft(1, 33), shiftright(-8, 1), shiftrightunsigned(-8L, 60);
--> 2	7	5	-7	256	2	-4	15
select 1.5 & 1;
--> FAILED: must be an integer
