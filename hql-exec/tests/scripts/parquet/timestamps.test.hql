create table t (n int, at_ timestamp) stored as parquet;
insert into t values (1, '0001-01-01 00:00:00.000000001'), (2, '1582-10-10 12:00:00'), (3, '9999-12-31 23:59:59.99999999999');

-- The wall clock is kept whatever the zone.
set hive.local.time.zone=Asia/Tokyo;
select * from t;
--> 1	0001-01-01 00:00:00.000000001
--> 2	1582-10-10 12:00:00
--> 3	9999-12-31 23:59:59.999999999

set hive.parquet.write.int64.timestamp=true;
insert into t select n + 10, at_ from t where n = 3;
set hive.parquet.timestamp.time.unit=millis;
insert into t select n + 20, at_ from t where n = 3;
select * from t where at_ > '9999-12-31';
--> 3	9999-12-31 23:59:59.999999999
--> 13	9999-12-31 23:59:59.999999
--> 23	9999-12-31 23:59:59.999

set hive.parquet.timestamp.time.unit=nanos;
insert into t select * from t;
--> FAILED: only the years 1677 to 2262
