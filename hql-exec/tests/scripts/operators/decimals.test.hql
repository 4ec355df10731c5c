-- A literal has the digits that it is written with, and so has an integer constant beside a decimal.
select 1.5 + 2.25, 1.5 * 2.25, 1.5 / 7, cast(1 as decimal(20,10)) / 27, 5.5 % 2;
--> 3.75	3.375	0.214286	0.0370370370370	1.5

-- Past 38 digits a result gives up places, down to six, and then overflows to NULL.
select cast(1.5 as decimal(38,18)) * cast(0.0000003 as decimal(38,18)), cast(2 as decimal(38,18)) / cast(3 as decimal(38,18));
--> 0.000000	0.666667
select 99999999999999999999999999999999999999BD + 1, 99999999999999999999999999999999999999BD - 1;
--> NULL	99999999999999999999999999999999999998

-- One value wider than 64 bits among narrow ones.
select d * d, d + d from (select explode(array(3BD, 9223372036854775808BD, 99999999999999999999BD)) d) t;
--> 9	6
--> 85070591730234615865843651857942052864	18446744073709551616
--> NULL	199999999999999999998

select 0.1 + 0.2, 0.1 + 0.2d, 0.1 + cast(0.2 as float);
--> 0.3	0.30000000000000004	0.3
