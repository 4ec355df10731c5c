create table docs (j string);
insert into docs values ('{"id": 7, "price": 1.50, "ok": true, "none": null, "zip code": "x", "tags": ["a", "b"], "one": [1], "items": [{"n": 1, "at": [1, 2]}, {"n": 2, "at": [3]}, {}], "grid": [[1, 2], [3]]}');
select get_json_object(j, '$.id'), get_json_object(j, '$.price'), get_json_object(j, '$.ok'), get_json_object(j, '$.none'), get_json_object(j, '$.zip code'), get_json_object(j, '$.missing') from docs;
--> 7	1.5	true	NULL	x	NULL
select get_json_object(j, '$.tags'), get_json_object(j, '$.tags[1]'), get_json_object(j, '$.tags[2]'), get_json_object(j, '$.items[0]'), get_json_object(j, '$.grid[*][0]') from docs;
--> ["a","b"]	b	NULL	{"n":1,"at":[1,2]}	[1,3]
-- A key of a list is taken from each element; a wildcard that finds one value gives it bare.
select get_json_object(j, '$.items.n'), get_json_object(j, '$.items[*].at'), get_json_object(j, '$.items.n[1]'), get_json_object(j, '$.one[*]') from docs;
--> [1,2]	[1,2,3]	2	1
select get_json_object(j, 'id'), get_json_object(j, '$id'), get_json_object(j, '$..id'), get_json_object(j, '$.id.x') from docs;
--> NULL	NULL	NULL	NULL
select get_json_object('[{"a": 1}]', '$[0].a'), get_json_object('[1, 2]', '$'), get_json_object('[{"a": 1}]', '$.a'), get_json_object('5', '$');
--> 1	[1,2]	NULL	NULL
select get_json_object('{"a": "\\u00e9\\ud83d\\ude00\\"\\/"}', '$.a'), get_json_object('{"a": ["\\u00e9\\n"]}', '$.a'), get_json_object('{"\\u0061": 1, "b": 1, "b": 2}', '$.a'), get_json_object('{"b": 1, "b": 2}', '$.b');
--> é😀"/	["é\n"]	1	2
-- A fault anywhere spoils the document, but text after it does not.
select get_json_object('{"a": 1, "b": }', '$.a'), get_json_object('{"a": 1,}', '$.a'), get_json_object('{"a": 01}', '$.a'), get_json_object('{"a": "', '$.a'), get_json_object('{"a": 1} x', '$.a');
--> NULL	NULL	NULL	NULL	1
select get_json_object(repeat('[', 100000), '$');
--> NULL

select t.* from docs lateral view json_tuple(j, 'id', 'tags', 'none', 'zip code') t as a, b, c, d;
--> 7	["a","b"]	NULL	x
select json_tuple('nonsense', 'a', 'b');
--> NULL	NULL
select json_tuple('{}', 1);
--> FAILED: argument 2 of json_tuple must be a string, but is int

select json_read('[{"Id": 1, "at": {"x": 1.25}}, null, {}]', 'array<struct<id:int,at:map<string,decimal(4,2)>>>');
--> [{"id":1,"at":{"x":1.25}},null,{"id":null,"at":null}]
select json_read('{"zip code": "2024-01-02"}', 'struct<zip code:date>');
--> {"zip code":"2024-01-02"}
select json_read('{"b": 1}', 'struct<a:int>');
--> FAILED: json_read: struct<a:int> has no field b
select json_read('[', 'array<int>');
--> FAILED: json_read: Error parsing json
