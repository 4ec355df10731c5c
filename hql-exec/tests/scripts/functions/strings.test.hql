-- Positions count characters from 1. Position 0 is 1, and a negative one counts from the end.
select substr('warehouse', 5), substr('warehouse', 0, 4), substr('warehouse', -5, 3), substr('añejo', 2, 2);
--> house	ware	hou	ñe
select concat('[', substr('abc', 4), substr('abc', -4), substr('abc', 1, -1), ']'), substr('abc', 2, 2147483647);
--> []	bc
select substr(cast('abcd' as binary), -3, 2), substr(null, 1), substr('abc', null), substr(12345, 2, 2);
--> bc	NULL	NULL	23
select substring_index('a.b.c', '.', 2), substring_index('a.b.c', '.', -2), substring_index('a::b', '::', 5);
--> a.b	b.c	a::b
select concat('[', trim('  a b  '), '|', ltrim('  a '), '|', rtrim(' a  '), '|', length(trim('\ta')), ']');
--> [a b|a | a|2]
select trim('xyaxy', 'xy'), ltrim('0012', '0'), rtrim('1.500', '0'), trim(both '*' from '**a*');
--> a	12	1.5	a

select length('añejo'), octet_length('añejo'), char_length('añejo'), length(cast('añejo' as binary));
--> 5	6	5	6
select ascii('A'), ascii(''), ascii('é'), chr(65), chr(321), length(chr(-1));
--> 65	0	-61	A	A	0
select instr('añejo', 'j'), instr('abc', 'x'), instr('abc', ''), locate('b', 'abcb', 3), locate('a', 'abc', 0), locate('a', 'abc', null);
--> 4	0	1	4	0	0
select find_in_set('b', 'a,b'), find_in_set('a,b', 'a,b'), find_in_set('', 'a,,b');
--> 2	0	2
-- field converts nothing.
select field('b', 'a', null, 'b'), field(1, '1', 1), field(null, 'a');
--> 3	2	0
select elt(2, 'a', 7), elt(0, 'a'), elt(2, 'a');
--> 7	NULL	NULL

select concat('a', 1, true), concat('a', null), concat(cast('a' as char(3)), 'b');
--> a1true	NULL	ab
-- A NULL argument is left out, but a NULL element is spelt out.
select concat_ws('-', 'a', null, array('b', null), 'c'), concat_ws(null, 'a');
--> a-b-null-c	NULL
select concat_ws('-', array(1, 2));
--> FAILED: argument 2 of concat_ws must be string or array<string>, but is array<int>
select upper('añb'), lower('AÑB'), initcap('hELLO big-wORLD'), reverse('añb');
--> AÑB	añb	Hello Big-world	bña
select concat('[', upper(cast('a' as char(3))), ']');
--> [A]
select repeat('ab', 3), length(repeat('ab', -1)), concat('[', space(2), ']');
--> ababab	0	[  ]
select lpad('7', 4, '0'), rpad('a', 4, 'ñx'), lpad('abcd', 2, '0'), lpad('a', 3, '');
--> 0007	añxñ	ab	NULL
select replace('a.b.c', '.', '::'), replace('añ', '', '-'), translate('abcab', 'aba', 'x');
--> a::b::c	-a-ñ-	xcx
select quote('it\'s');
--> 'it\'s'
select levenshtein('kitten', 'sitting'), soundex('Ashcraft'), soundex('Tymczak'), soundex('Pfister'), soundex('é');
--> 3	A261	T522	P236	NULL
select sentences('It costs 3.50, e.g. today. Isn\'t that well-known? yes');
--> [["It","costs","3.50","e.g","today"],["Isn't","that","well-known"],["yes"]]

-- A result that would be huge is refused before it is made.
select repeat('abc', 2000000000);
--> FAILED: repeat: a result would be over 64 MB
select lpad('a', 2000000000, 'b');
--> FAILED: lpad: a result would be over 64 MB
select length(replace(space(100000), ' ', space(100000)));
--> FAILED: replace: a result would be over 64 MB

-- Columns take other paths than constants: long and short values, NULLs, and arguments that vary.
create table notes (id int, body string, n int, part string);
insert into notes values (1, ' a text that is too long for a view ', 20, 'too'), (2, 'señor', 2, 'o'), (3, null, 1, 'x'), (4, 'b', null, null);
select substr(body, 2, n), length(trim(body)), instr(body, part), replace(body, part, '_'), lpad(part, n, '.'), concat_ws('/', part, split(body, 'o')), id from notes;
--> a text that is too l	34	17	 a text that is _ long for a view 	.................too	too/ a text that is t// l/ng f/r a view 	1
--> eñ	5	4	señ_r	.o	o/señ/r	2
--> NULL	NULL	NULL	NULL	x	x	3
--> NULL	1	NULL	NULL	NULL	b	4
select substr('a constant that is too long for a view', n) from notes;
--> too long for a view
-->  constant that is too long for a view
--> a constant that is too long for a view
--> NULL
