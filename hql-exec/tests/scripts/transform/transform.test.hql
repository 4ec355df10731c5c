create table sales (shop string, amount int, tags array<string>);
insert into sales values ('b', 1, array('x')), ('a', 2, array('y', 'z')), ('b', null, array('x')), ('b', 4, array('x'));

-- With no AS there are a key and a value. Nested values go as JSON, and NULL as \N.
select transform(shop, amount, tags) using 'cat' from sales where amount = 2;
--> a	2	["y","z"]
select transform(amount) using 'cat' as (n int, missing) from sales order by n desc limit 2;
--> NULL	NULL
--> 4	NULL
select count(*) from (select transform(*) using 'cat' as (a, b) from sales) t where b > 1;
--> 2
select transform(shop, sum(amount)) using 'tr a-z A-Z' as (shop, total int) from sales group by shop;
--> A	2
--> B	5
select transform(shop, amount) row format delimited fields terminated by ',' using 'cat' as line from sales where shop = 'a';
--> a,2
select transform('{"n": [1]}') using 'cat' as (n array<int>) row format serde 'org.apache.hadoop.hive.serde2.JsonSerDe';
--> [1]
select transform(shop) using 'cat' as (n int) from sales where amount = 2;
--> NULL
--> Warning: did not parse

add file ${dir}/total.sh;
list files;
--> ${dir}/total.sh
from (from sales map shop, nvl(amount, 0) using 'cat' as shop, amount cluster by shop) mapped
reduce shop, amount using 'total.sh' as (shop, total int);
--> a	2
--> b	5
select transform('a', 1) using 'sh total.sh';
--> a	1
delete file ${dir}/total.sh;
select transform('a', 1) using 'total.sh';
--> FAILED: Cannot run total.sh
add file ${dir};
select transform('a', 1) using 'transform/total.sh';
--> a	1
add file ${dir}/missing.py;
--> FAILED: missing.py does not exist

-- More rows than a pipe holds, to a program that reads them all and to one that does not.
create view many as select n from (select posexplode(split(space(49999), ' ')) as (n, s)) t;
select sum(n) from (select transform(n) using 'cat' as (n int) from many) t;
--> 1249975000
select transform(n) using 'head -n 1' as n from many;
--> 0
select n from (select transform(n) using 'grep -c .' as (n int) from many) t where rand(1) < 0.999;
--> 50000
select transform(1) using 'yes' as y limit 1;
--> y
select transform(n) using 'wc -l' as n from many where n < 0;

-- A program that fails adds no row.
insert into sales select transform(shop) using 'sh -c "cat; exit 3"' as (a, b int, c array<string>) from sales;
--> FAILED: failed with exit status: 3
select count(*) from sales;
--> 4
select transform('a\tb', 1) using 'cat';
--> FAILED: Cannot give it holds the delimiter
select transform(1) using 'cat' as (a, a);
--> FAILED: Column alias already exists
