select cast(date '2024-05-05' as string format 'Month|');
--> FAILED: no field starts at '|'
select cast(timestamp '2024-05-05 15:04:05.120' as string format 'YYYY-MM-DD" at "HH12:MI:SS.FF p.m.');
--> 2024-05-05 at 03:04:05.12 p.m.
select cast(date '2024-05-05' as string format 'Month,FMMONTH,dy,FMDD,DDD,D,Q,WW,W,YY'), cast(date '2021-01-03' as string format 'IYYY-IW-ID');
--> May      ,MAY,sun,5,126,1,2,18,1,24	2020-53-7
select cast('2024/5.5 3:04 PM' as timestamp format 'yyyy-mm-dd hh:mi am'), cast('20240505t101112.5z' as timestamp format 'YYYYMMDDTHH24MISS.FF3Z');
--> 2024-05-05 15:04:00	2024-05-05 10:11:12.5
select cast('2020-53-7' as date format 'iyyy-iw-id'), cast('2024 366' as date format 'yyyy ddd'), cast('5 MAY 2024' as date format 'dd mon yyyy');
--> 2021-01-03	2024-12-31	2024-05-05
-- Text that does not fit is NULL.
select cast('2023-02-29' as date format 'yyyy-mm-dd'), cast('2024-5-5' as date format 'FXyyyy-mm-dd'), cast('2024-05-05x' as date format 'yyyy-mm-dd'), cast('2021-53-1' as date format 'iyyy-iw-id');
--> NULL	NULL	NULL	NULL
select cast('2024-05' as date format 'yyyy-mm');
--> FAILED: it must give the year
select cast('x' as timestamp format 'yyyy-mm-dd hh24 am');
--> FAILED: two fields give the same part
select cast(1 as string format 'yyyy');
--> FAILED: FORMAT converts between strings and times
