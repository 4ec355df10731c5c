create table t (id int) partitioned by (hour int, zone string);
insert into t values (1, 9, 'eu'), (1, 10, 'eu'), (1, 11, 'us'), (1, null, 'us');
show partitions t where hour >= 10;
--> hour=10/zone=eu
--> hour=11/zone=us
show partitions t order by hour limit 1;
--> hour=9/zone=eu
show partitions t partition (zone = 'eu') order by hour desc limit 1;
--> hour=10/zone=eu
show partitions t where hour = '__HIVE_DEFAULT_PARTITION__' and upper(zone) = 'US';
--> hour=__HIVE_DEFAULT_PARTITION__/zone=us
show partitions t where id = 1;
--> FAILED: column reference 'id'
create table flat (id int);
show partitions flat;
--> FAILED: is not a partitioned table
