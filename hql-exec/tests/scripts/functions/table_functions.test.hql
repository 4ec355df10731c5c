select explode(array(1, null));
--> 1
--> NULL
select explode(map('a', 1, 'b', 2));
--> a	1
--> b	2
select posexplode(array('x', 'y'));
--> 0	x
--> 1	y
select inline(array(struct(1, 'a'), struct(2, 'b')));
--> 1	a
--> 2	b
select inline(array(struct(1), struct(2)));
--> 1
--> 2
select stack(2, 1, 'a', 2);
--> 1	a
--> 2	NULL
select replicate_rows(2L, 'a');
--> 2	a
--> 2	a
select explode(1);
--> FAILED: argument 1 of explode must be an array or a map, but is int
select inline(array(1));
--> FAILED: argument 1 of inline must be an array of structs, but is array<int>
select stack(0, 1);
--> FAILED: the number of rows must be a constant from 1 to 100,000

create table posts (id int, tags string);
insert into posts values (1, 'a,b'), (2, null), (3, 'c');
select id, pos, tag from posts lateral view outer posexplode(split(tags, ',')) t as pos, tag;
--> 1	0	a
--> 1	1	b
--> 2	NULL	NULL
--> 3	0	c
select id, k, v from posts lateral view stack(2, 'id', cast(id as string), 'tags', tags) t as k, v where id < 3;
--> 1	id	1
--> 1	tags	a,b
--> 2	id	2
--> 2	tags	NULL
