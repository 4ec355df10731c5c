-- Integers keep their low bits, doubles saturate, and a decimal or a string that does not fit is NULL.
select cast(300 as tinyint), cast(1e20 as int), cast(-3.9d as int), cast(300.5 as tinyint), cast('300' as tinyint), cast(' 5.7 ' as int);
--> 44	2147483647	-3	NULL	NULL	5
select cast(1.005d as decimal(5,2)), cast(cast(0.1 as float) as decimal(20,10)), cast(999.995 as decimal(5,2)), cast(2.5 as decimal), cast(double('NaN') as decimal);
--> 1.01	0.1000000000	NULL	3	NULL
select cast(12345678901234567890.123456789 as double), cast(true as decimal(3,1)), cast(0.5 as boolean), cast('off' as boolean);
--> 1.2345678901234567E19	1.0	true	false
select cast(true as string), cast(1e7 as string), cast(12345 as varchar(3)), concat(cast('a' as char(3)), 'b'), string(binary('é'));
--> TRUE	1.0E7	123	ab	é

-- An integer counts milliseconds on its way to a timestamp, and seconds on its way back.
select cast(1500 as timestamp), cast(1.5d as timestamp), cast(-0.25 as timestamp), cast(timestamp '1969-12-31 23:59:58.5' as bigint), cast(timestamp '1970-01-01 00:00:01.5' as double);
--> 1970-01-01 00:00:01.5	1970-01-01 00:00:01.5	1969-12-31 23:59:59.75	-2	1.5
select cast(1.1234567896 as timestamp), cast(timestamp '2020-01-01 00:00:00.123456789' as decimal(20,9));
--> 1970-01-01 00:00:01.123456789	1577836800.123456700
select cast('1969-12-31 23:59:59.99999999999999999' as timestamp);
--> 1969-12-31 23:59:59.999999999
set hive.int.timestamp.conversion.in.seconds=true;
select cast(1500 as timestamp), cast(9223372036854775807L as timestamp);
--> 1970-01-01 00:25:00	NULL
select cast(timestamp '1969-12-31 23:00:00' as date), cast('2021-02-30' as date), cast(date '2020-01-01' as int);
--> 1969-12-31	NULL	NULL

select cast(array('1', 'x') as array<int>), cast(named_struct('a', 1) as struct<b:string>), cast(map(1, 2) as map<string,double>);
--> [1,null]	{"b":"1"}	{"1":2.0}
select cast(1 as binary);
--> FAILED: Cannot cast int to binary
select cast(1 as date);
--> FAILED: Cannot cast int to date
select cast(array(1) as string);
--> FAILED: Cannot cast array<int> to string
set hive.strict.timestamp.conversion=true;
select cast(1 as timestamp);
--> FAILED: Cannot cast int to timestamp
