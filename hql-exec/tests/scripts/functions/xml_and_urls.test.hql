select xpath('<a><b id="1">x &amp; y</b><b id="2">z</b></a>', 'a/b/text()'), xpath('<a><b id="1"/><b id="2"/></a>', '//@id'), xpath('<a><b>x</b></a>', 'a/b'), xpath(null, 'a');
--> ["x & y","z"]	["1","2"]	[]	NULL
select xpath_string('<a><b>x</b><b>y</b></a>', 'a/b[2]'), xpath_string('<a><b>x</b><b>y</b></a>', 'a'), xpath_string('', 'a'), xpath_boolean('<a><b/></a>', 'a/c');
--> y	xy	NULL	false
select xpath_int('<a><b>2</b><b>3</b></a>', 'sum(a/b)'), xpath_long('<a>x</a>', 'a'), xpath_double('<a>x</a>', 'a'), xpath_float('<a>1.5</a>', 'a * 2'), xpath_short('<a>65537</a>', 'a');
--> 5	0	NaN	3.0	1
-- Namespaces are ignored.
select xpath_string('<a xmlns="u" xmlns:p="v"><p:b>1</p:b></a>', 'a/b');
--> 1
select xpath_string('<a/>', 'p:a');
--> FAILED: namespaces are ignored, so leave the prefixes out of 'p:a'
select xpath_string('<a>', 'a');
--> FAILED: xpath_string: Error loading XML
select xpath_string('<a/>', 'a[');
--> FAILED: Invalid expression
select xpath_string(concat(repeat('<a>', 5000), repeat('</a>', 5000)), 'a');
--> FAILED: xpath_string: elements nest more than 200 deep

create table visits (url string);
insert into visits values ('https://ann:pw@example.org:8443/a/../b%20c?x=1&long_name=2#top'), ('HTTP://example.org'), ('example.org/a'), ('http://example.org:port/'), (null);
select parse_url(url, 'PROTOCOL'), parse_url(url, 'HOST'), parse_url(url, 'PATH'), parse_url(url, 'QUERY', 'long_name'), parse_url(url, 'QUERY', 'name'), parse_url(url, 'host') from visits;
--> https	example.org	/a/../b%20c	2	NULL	NULL
--> http	example.org		NULL	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL
select parse_url_tuple(url, 'AUTHORITY', 'USERINFO', 'FILE', 'QUERY', 'QUERY:x', 'REF') from visits;
--> ann:pw@example.org:8443	ann:pw	/a/../b%20c?x=1&long_name=2	x=1&long_name=2	1	top
--> example.org	NULL		NULL	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL
--> NULL	NULL	NULL	NULL	NULL	NULL
