create database shop;
create table shop.items (id int, `size` struct<w:int, h:int>, tag string);
insert into shop.items select 1, named_struct('w', 2, 'h', 3), 'x';

select shop.items.id, items.size.w, size.h, ITEMS.* from shop.items;
--> 1	2	3	1	{"w":2,"h":3}	x
select size.w, count(*) from shop.items group by size.w;
--> 2	1
-- Output names may repeat, and unnamed columns are named for their place.
select id, id, `_c1` from (select id, id + 1 from shop.items) t;
--> 1	1	2
select x from (select id as x, tag as x from shop.items) t;
--> FAILED: Ambiguous column reference x
select i.nope from shop.items i;
--> FAILED: Invalid column reference 'nope'
select input__file__name like '%/shop.db/items/000000_0', block__offset__inside__file from shop.items;
--> true	0

select * from (values (1, 'a'), (2.5, null)) t (n, s);
--> 1.0	a
--> 2.5	NULL

-- CTEs see each other in any order, and inside itself a CTE's name is the table's.
use shop;
with twice (n) as (select id * 2 from items), items as (select id + 10 as id from items) select n from twice;
--> 22
-- Every reader of a CTE sees the same rows.
with r as (select rand() as x from items) select count(*) from r a join r b on a.x = b.x;
--> 1

create temporary macro area(s struct<w:int, h:int>) s.w * s.h;
select area(size) from items;
--> 6
select area() from items;
--> FAILED: accepts exactly 1 arguments

set hive.support.quoted.identifiers=none;
select `(size)?+.+` from items;
--> 1	x

-- A view keeps its columns when its table gains more, and is not fooled by a temporary table.
create view labelled as select *, id + 1 from items;
alter table items add columns (added int);
create temporary table items (other int);
select * from labelled;
--> 1	{"w":2,"h":3}	x	2
