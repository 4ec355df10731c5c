-- LIKE searches all of a batch's strings at once. A match that straddles two of them is none, and hides none.
create table texts (id int, text string);
insert into texts values
  (1, 'a long string that ends in ab'), (2, 'ababa starts this long string'), (3, 'a follows the ab of the last one'),
  (4, 'aba'), (5, 'ab'), (6, null), (7, concat(repeat('x', 200), 'aba')), (8, 'this long string ends in aba');
select id from texts where text like '%aba%';
--> 2
--> 4
--> 7
--> 8
select id from texts where text not like '%long%aba%';
--> 1
--> 2
--> 3
--> 4
--> 5
--> 7

-- min and max look past the first four bytes only where those tie.
select min(text), max(text) from texts where id between 1 and 5;
--> a follows the ab of the last one	ababa starts this long string
select min(text), max(text) from (select concat('same', id) as text from texts) t;
--> same1	same8
