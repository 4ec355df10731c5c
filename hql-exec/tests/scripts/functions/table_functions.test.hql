select explode(array(1, null));
select explode(map('a', 1, 'b', 2));
select posexplode(array('x', 'y'));
select inline(array(struct(1, 'a'), struct(2, 'b')));
select inline(array(struct(1), struct(2)));
select stack(2, 1, 'a', 2);
select replicate_rows(2L, 'a');
select explode(1);
select inline(array(1));
select stack(0, 1);

create table posts (id int, tags string);
insert into posts values (1, 'a,b'), (2, null), (3, 'c');
select id, pos, tag from posts lateral view outer posexplode(split(tags, ',')) t as pos, tag;
select id, k, v from posts lateral view stack(2, 'id', cast(id as string), 'tags', tags) t as k, v where id < 3;
