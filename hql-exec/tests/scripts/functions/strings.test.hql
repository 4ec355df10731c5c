-- Positions count characters from 1. Position 0 is 1, and a negative one counts from the end.
select substr('warehouse', 5), substr('warehouse', 0, 4), substr('warehouse', -5, 3), substr('añejo', 2, 2);
select concat('[', substr('abc', 4), substr('abc', -4), substr('abc', 1, -1), ']'), substr('abc', 2, 2147483647);
select substr(cast('abcd' as binary), -3, 2), substr(null, 1), substr('abc', null), substr(12345, 2, 2);
select substring_index('a.b.c', '.', 2), substring_index('a.b.c', '.', -2), substring_index('a::b', '::', 5);
select concat('[', trim('  a b  '), '|', ltrim('  a '), '|', rtrim(' a  '), '|', length(trim('\ta')), ']');
select trim('xyaxy', 'xy'), ltrim('0012', '0'), rtrim('1.500', '0'), trim(both '*' from '**a*');

select length('añejo'), octet_length('añejo'), char_length('añejo'), length(cast('añejo' as binary));
select ascii('A'), ascii(''), ascii('é'), chr(65), chr(321), length(chr(-1));
select instr('añejo', 'j'), instr('abc', 'x'), instr('abc', ''), locate('b', 'abcb', 3), locate('a', 'abc', 0), locate('a', 'abc', null);
select find_in_set('b', 'a,b'), find_in_set('a,b', 'a,b'), find_in_set('', 'a,,b');
-- field converts nothing.
select field('b', 'a', null, 'b'), field(1, '1', 1), field(null, 'a');
select elt(2, 'a', 7), elt(0, 'a'), elt(2, 'a');

select concat('a', 1, true), concat('a', null), concat(cast('a' as char(3)), 'b');
-- A NULL argument is left out, but a NULL element is spelt out.
select concat_ws('-', 'a', null, array('b', null), 'c'), concat_ws(null, 'a');
select concat_ws('-', array(1, 2));
select upper('añb'), lower('AÑB'), initcap('hELLO big-wORLD'), reverse('añb');
select concat('[', upper(cast('a' as char(3))), ']');
select repeat('ab', 3), length(repeat('ab', -1)), concat('[', space(2), ']');
select lpad('7', 4, '0'), rpad('a', 4, 'ñx'), lpad('abcd', 2, '0'), lpad('a', 3, '');
select replace('a.b.c', '.', '::'), replace('añ', '', '-'), translate('abcab', 'aba', 'x');
select quote('it\'s');
select levenshtein('kitten', 'sitting'), soundex('Ashcraft'), soundex('Tymczak'), soundex('Pfister'), soundex('é');
select sentences('It costs 3.50, e.g. today. Isn\'t that well-known? yes');

-- A result that would be huge is refused before it is made.
select repeat('abc', 2000000000);
select lpad('a', 2000000000, 'b');
select length(replace(space(100000), ' ', space(100000)));

-- Columns take other paths than constants: long and short values, NULLs, and arguments that vary.
create table notes (id int, body string, n int, part string);
insert into notes values (1, ' a text that is too long for a view ', 20, 'too'), (2, 'señor', 2, 'o'), (3, null, 1, 'x'), (4, 'b', null, null);
select substr(body, 2, n), length(trim(body)), instr(body, part), replace(body, part, '_'), lpad(part, n, '.'), concat_ws('/', part, split(body, 'o')), id from notes;
select substr('a constant that is too long for a view', n) from notes;
