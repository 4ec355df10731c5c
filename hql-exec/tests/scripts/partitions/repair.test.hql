!sh -c 'cd ${tmp} && mkdir -p MONTH=03/city=a%2Fb month=4/city=x month=4/_temporary && echo 1 > MONTH=03/city=a%2Fb/data';
create external table t (id int) partitioned by (month int, city string) location '${tmp}';
msck table t;
--> Partitions not in metastore:	t:month=3/city=a%2Fb	t:month=4/city=x
show partitions t;
msck repair table t;
select * from t where month = 3;
--> 1	3	a/b

!sh -c 'cd ${tmp} && rm -r month=4 && mkdir -p month=5/city=y';
msck repair table t drop partitions;
show partitions t;
--> month=3/city=a%2Fb
alter table t recover partitions;
!sh -c 'cd ${tmp} && rm -r month=5 && mkdir -p month=6/city=z';
msck repair table t sync partitions;
show partitions t;
--> month=3/city=a%2Fb
--> month=6/city=z

-- Folders that will not be read are named.
!sh -c 'cd ${tmp} && mkdir -p month=3/city=a%2Fb month=june/city=z';
msck repair table t;
--> Warning: do not fit the layout month=<int>/city=<string> month=june
--> Warning: month=3/city=a%2Fb is not read
set hive.msck.path.validation=throw;
msck repair table t;
--> FAILED: do not fit the layout
