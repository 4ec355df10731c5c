select array(1, 2)[1], array(1, 2)[2], array(1, 2)[-1], array(1, 2)[null], map('a', 1)['a'], map('a', 1)['b'], map(1Y, 'x')[257];
--> 2	NULL	NULL	NULL	1	NULL	NULL
select array(10, 20)[i], map(0, 'a', 1, 'b')[i] from (select explode(array(1, 0, null)) i) t;
--> 20	b
--> 10	a
--> NULL	NULL
select s.Name, array(s).name from (select explode(array(named_struct('name', 'a'), null)) s) t;
--> a	["a"]
--> NULL	[null]
select named_struct('name', 'a').nam;
--> FAILED: Cannot find field nam did you mean name
select 'abc'[0];
--> FAILED: must be an array or a map
