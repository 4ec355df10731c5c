create table w (g string, d date, n int);
insert into w values ('a', '2026-01-01', 1), ('a', '2026-01-02', 2), ('a', '2026-01-05', 2), ('b', '2026-01-01', null);

-- With an order, the default frame ends at the row's last peer.
select n, sum(n) over (partition by g order by n), sum(n) over (partition by g) from w where g = 'a';
--> 1	1	5
--> 2	5	5
--> 2	5	5
select d, sum(n) over (order by d rows between 1 preceding and current row) from w where g = 'a';
--> 2026-01-01	1
--> 2026-01-02	3
--> 2026-01-05	4
-- A range of dates counts days.
select d, count(*) over (order by d range between 1 preceding and current row) from w where g = 'a';
--> 2026-01-01	1
--> 2026-01-02	2
--> 2026-01-05	1

select d, row_number() over by_date, lag(n, 1, 0) over by_date, sum(lag(n)) over (by_date rows unbounded preceding)
from w where g = 'a' window by_group as (partition by g), by_date as (by_group order by d);
--> 2026-01-01	1	0	NULL
--> 2026-01-02	2	1	1
--> 2026-01-05	3	2	3

select g, rank() over (order by count(*) desc), sum(count(*)) over () from w group by g;
--> a	1	4
--> b	2	4
select g, d from w qualify row_number() over (partition by g order by d desc) = 1;
--> a	2026-01-05
--> b	2026-01-01
select g, dense_rank() over (order by n) as place from w qualify place = 3;
--> b	3

select g from w where rank() over (order by n) = 1;
--> FAILED: cannot be used here
select rank() from w;
--> FAILED: Missing over clause
select sum(n) over missing from w;
--> FAILED: Window missing is not defined
select sum(n) over (order by n rows between 1 following and 1 preceding) from w;
--> FAILED: Window range invalid

-- Strings have no distance, so a range around one holds its peers.
select g, count(*) over (order by g range between 5 preceding and 5 following) from w;
--> a	3
--> a	3
--> a	3
--> b	1
