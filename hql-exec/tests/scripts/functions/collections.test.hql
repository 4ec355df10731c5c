select array(), array(1, null), array(1, 'a'), map(), map(1, 'a', 2, 'b', 1, 'c'), struct(1, 'a'), named_struct('Id', 1, 'tags', array('a'));
select map(null, 1, 'a', 2);
select map(1);
select map(array(1), 1);
select array(1, true);
select named_struct(uuid(), 2);
select create_union(1, 7, 'a'), create_union(0, 7, 'a');
select extract_union(create_union(1, 7, 'a')), extract_union(create_union(1, 7, 'a'), 1), extract_union(map('k', array(create_union(0, 7, 'a'))));
select create_union(2, 7, 'a');

select size(array(1, 2)), size(map(1, 2)), size(null), map_keys(map('a', 1, 'b', 2)), map_values(map('a', 1, 'b', 2));
select size('a');
select array_contains(array(1, null), 1), array_contains(array(1, null), 2), array_contains(array(array(1)), array(1));
select array_contains(array(1), '1');
select sort_array(array(2, null, 1)), sort_array(array(struct(2, 'a'), struct(1, 'b'))), sort_array(array(map('b', 1, 'a', 2), map('b', 2, 'a', 1)));
select sort_array_by(array(named_struct('a', 1, 'b', 2), named_struct('a', 2, 'b', 2), named_struct('a', 3, 'b', 1)), 'b', 'a', 'desc');
select sort_array_by(array(named_struct('a', 1)), 'z');

create table lists (id int, a array<int>, n int);
insert into lists select 1, array(3, null, 1, 3), 3 union all select 2, array(5), null union all select 3, if(false, array(1), null), 1;
select array_contains(a, n), array_position(a, 1), array_min(a), array_max(a), array_join(a, '-'), array_join(a, '-', '?'), size(a) from lists order by id;
select array_distinct(a), array_compact(a), array_remove(a, n), array_append(a, n), array_slice(a, 1, 2) from lists order by id;
select array_union(a, array(9, 1)), array_intersect(a, array(1, 3)), array_except(a, array(3)) from lists order by id;
select array(id, n, 0), map(n, id, 3, 0), struct(id, a) from lists order by id;
