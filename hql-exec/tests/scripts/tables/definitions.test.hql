-- Definitions that mean nothing are refused, and leave nothing behind.
create table t (a int, A string);
--> FAILED: Duplicate column name: a
create table t (a int) partitioned by (a string);
--> FAILED: Column repeated in partitioning columns
create table t (a int) partitioned by (p array<int>);
--> FAILED: Partition column must be of primitive type
create table t (input__file__name string);
--> FAILED: Invalid column name
create table t (a int) partitioned by (p int) clustered by (p) into 2 buckets;
--> FAILED: Invalid column reference 'p' in CLUSTERED BY
create table t (a int) clustered by (a) into 0 buckets;
--> FAILED: Bucket number
create table t (a int, b int) skewed by (a, b) on ((1));
--> FAILED: number of skewed column names
create table t (a int) row format delimited lines terminated by ',';
--> FAILED: line.delim
create table t (a int) stored as parqet;
--> FAILED: Unrecognized file format did you mean parquet
create table t (a int) row format serde 'com.example.MySerDe';
--> FAILED: Cannot find class 'com.example.MySerDe'
create table t (a int) tblproperties ('skip.header.line.count' = 'one');
--> FAILED: skip.header.line.count
create external table t (a int) tblproperties ('transactional' = 'true');
--> FAILED: external table
create table nowhere.t (a int);
--> FAILED: Database does not exist: nowhere
show tables;
!ls ${hiveconf:hive.metastore.warehouse.dir};

create table wide (a int) row format delimited fields terminated by '||';
--> Warning: only the first of "||" counts

-- A format that cannot be read may be declared, and is named when its rows are needed.
create table o (a int) row format serde 'org.apache.hadoop.hive.ql.io.orc.OrcSerde';
insert into o values (1);
--> FAILED: OrcSerde not supported
drop table o;
drop table wide;

-- No name reaches outside its folder.
create table `a/b` (id int);
create table default.`..` (id int);
--> FAILED: Invalid table or database name
create database `/`;
create table `/`.`/etc` (id int) partitioned by (`p/q` string);
alter table `/`.`/etc` add partition (`p/q` = '../../x');
!sh -c 'cd ${hiveconf:hive.metastore.warehouse.dir} && find . -mindepth 1 -name ".hql*" -prune -o -print';
--> ./a-47-b
--> ./-47-.db
--> ./-47-.db/-47-etc
--> ./-47-.db/-47-etc/p%2Fq=..%2F..%2Fx
