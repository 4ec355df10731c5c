select array(), array(1, null), array(1, 'a'), map(), map(1, 'a', 2, 'b', 1, 'c'), struct(1, 'a'), named_struct('Id', 1, 'tags', array('a'));
--> []	[1,null]	["1","a"]	{}	{1:"c",2:"b"}	{"col1":1,"col2":"a"}	{"id":1,"tags":["a"]}
select map(null, 1, 'a', 2);
--> {"a":2}
select map(1);
--> FAILED: Arguments must be in key/value pairs
select map(array(1), 1);
--> FAILED: argument 1 of map must be of a primitive type, but is array<int>
select array(1, true);
--> FAILED: argument 2 of array must be compatible with int, but is boolean
select named_struct(uuid(), 2);
--> FAILED: argument 1 of named_struct must be a constant string, but is string
select create_union(1, 7, 'a'), create_union(0, 7, 'a');
--> {1:"a"}	{0:7}
select extract_union(create_union(1, 7, 'a')), extract_union(create_union(1, 7, 'a'), 1), extract_union(map('k', array(create_union(0, 7, 'a'))));
--> {"tag_0":null,"tag_1":"a"}	a	{"k":[{"tag_0":7,"tag_1":null}]}
select create_union(2, 7, 'a');
--> FAILED: create_union: the tag must be from 0 to 1

select size(array(1, 2)), size(map(1, 2)), size(null), map_keys(map('a', 1, 'b', 2)), map_values(map('a', 1, 'b', 2));
--> 2	1	-1	["a","b"]	[1,2]
select size('a');
--> FAILED: argument 1 of size must be a map or an array, but is string
select array_contains(array(1, null), 1), array_contains(array(1, null), 2), array_contains(array(array(1)), array(1));
--> true	false	true
select array_contains(array(1), '1');
--> FAILED: argument 2 of array_contains must be int, but is string
select sort_array(array(2, null, 1)), sort_array(array(struct(2, 'a'), struct(1, 'b'))), sort_array(array(map('b', 1, 'a', 2), map('b', 2, 'a', 1)));
--> [null,1,2]	[{"col1":1,"col2":"b"},{"col1":2,"col2":"a"}]	[{"b":2,"a":1},{"b":1,"a":2}]
-- A smaller map comes first.
select sort_array(array(array(map('a', 1, 'b', 1)), array(map('z', 1))));
--> [[{"z":1}],[{"a":1,"b":1}]]
select sort_array_by(array(named_struct('a', 1, 'b', 2), named_struct('a', 2, 'b', 2), named_struct('a', 3, 'b', 1)), 'b', 'a', 'desc');
--> [{"a":2,"b":2},{"a":1,"b":2},{"a":3,"b":1}]
select sort_array_by(array(named_struct('a', 1)), 'z');
--> FAILED: cannot find field z in array<struct<a:int>>

create table lists (id int, a array<int>, n int);
insert into lists select 1, array(3, null, 1, 3), 3 union all select 2, array(5), null union all select 3, if(false, array(1), null), 1;
select array_contains(a, n), array_position(a, 1), array_min(a), array_max(a), array_join(a, '-'), array_join(a, '-', '?'), size(a) from lists order by id;
--> true	3	1	3	3-1-3	3-?-1-3	4
--> false	0	5	5	5	5	1
--> false	NULL	NULL	NULL	NULL	NULL	-1
select array_distinct(a), array_compact(a), array_remove(a, n), array_append(a, n), array_slice(a, 1, 2) from lists order by id;
--> [3,null,1]	[3,1,3]	[null,1]	[3,null,1,3,3]	[null,1]
--> [5]	[5]	NULL	[5,null]	[]
--> NULL	NULL	NULL	NULL	NULL
select array_union(a, array(9, 1)), array_intersect(a, array(1, 3)), array_except(a, array(3)) from lists order by id;
--> [3,null,1,9]	[3,1]	[null,1]
--> [5,9,1]	[]	[5]
--> NULL	NULL	NULL
select array(id, n, 0), map(n, id, 3, 0), struct(id, a) from lists order by id;
--> [1,3,0]	{3:0}	{"col1":1,"col2":[3,null,1,3]}
--> [2,null,0]	{3:0}	{"col1":2,"col2":[5]}
--> [3,1,0]	{1:3,3:0}	{"col1":3,"col2":null}
