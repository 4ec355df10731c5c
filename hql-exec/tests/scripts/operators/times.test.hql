select date '2020-01-31' + 1, date '2020-01-31' + interval '1' month, date '2020-01-31' - interval '1' hour, interval '1' year + date '2020-02-29';
--> 2020-02-01	2020-02-29	2020-01-30 23:00:00	2021-02-28
select timestamp '9999-12-31 00:00:00' + interval '0 23:59:59.999999999' day to second, timestamp '1969-12-31 12:00:00' + interval '2' month;
--> 9999-12-31 23:59:59.999999999	1970-02-28 12:00:00
select date '2020-03-01' - date '2020-02-01', timestamp '2020-01-01 00:00:00.5' - date '2020-01-02', -interval '1-2' year to month;
--> 29 00:00:00.000000000	-0 23:59:59.500000000	-1-2
select interval '1' day + interval '1' month;
--> FAILED: no matching method for interval_day_time and interval_year_month

-- Months move the local clock; days are 24 hours.
set hive.local.time.zone=Europe/Paris;
select t + interval '1' month, t + interval '31' day from (select cast('2021-03-01 12:00:00' as timestamplocaltz) t) x;
--> 2021-04-01 12:00:00.0 Europe/Paris	2021-04-01 13:00:00.0 Europe/Paris
