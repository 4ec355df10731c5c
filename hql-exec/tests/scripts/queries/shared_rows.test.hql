-- A CTE that runs once still gives each reader all the rows that it asks for.
create table sales (year int, amount int);
insert into sales values (2001, 1), (2001, 2), (2002, 4), (2003, 8);

with totals as (select year, sum(amount) total from sales group by year)
select a.total, b.total from totals a, totals b where a.year = 2001 and b.year = 2002 and b.total > 0;
--> 3	4

with totals as (select year, sum(amount) total from sales group by year)
select total from totals where year = 2001 union all select sum(total) from totals;
--> 3
--> 15

with totals as (select year, sum(amount) total from sales group by year)
select total from totals where rand() < 0 union all select sum(total) from totals;
--> 15

-- The readers of a multi-insert are planned one by one.
create table early (total bigint);
create table late (total bigint);
from (select year, sum(amount) total from sales group by year) totals
insert into early select total where year = 2001
insert into late select total where year = 2003;
select * from early union all select * from late;
--> 3
--> 8

-- A join is computed once for all clauses, with the rows and columns that any of them wants.
create table counts (n bigint);
from sales a join sales b on a.amount = b.amount
insert overwrite table early select a.amount where a.year = 2001 and b.amount > 1
insert overwrite table late select b.year where a.year = 2003
insert overwrite table counts select count(*) where a.year in (2001, 2002);
select * from early union all select * from late union all select * from counts;
--> 2
--> 2003
--> 3

from sales lateral view explode(array(1, 2)) t as copy
insert overwrite table early select count(*)
insert overwrite table late select count(*);
select * from early union all select * from late;
--> 8
--> 8

-- So is compressed text.
set hive.exec.compress.output=true;
create table zipped as select * from sales;
from zipped
insert overwrite table early select sum(amount) where year < 2003
insert overwrite table late select max(year);
select * from early union all select * from late;
--> 7
--> 2003
