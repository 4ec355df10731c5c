create table t (n int, s string, b boolean);
insert into t values (1, 'a', true), (5, 'abc', false), (5, null, true);
analyze table t compute statistics for columns;
show tblproperties t ('numRows');
--> 3
describe formatted t n;
--> col_name	n
--> data_type	int
--> min	1
--> max	5
--> num_nulls	0
--> distinct_count	2
--> avg_col_len
--> max_col_len
--> num_trues
--> num_falses
--> comment

-- Files are counted when asked for, and a row count for other files is not shown.
insert into t values (7, 'x', null);
show tblproperties t ('numFiles');
--> 2
show tblproperties t ('numRows');
--> Table default.t does not have property: numRows

-- No answer comes from statistics.
alter table t update statistics set ('numRows' = '1000');
select count(*) from t;
--> 4

create table p (n int) partitioned by (k int);
insert into p values (1, 1), (2, 1), (3, null);
analyze table p partition (k) compute statistics for columns n;
describe formatted p partition (k = '__HIVE_DEFAULT_PARTITION__') n;
--> col_name	n
--> data_type	int
--> min	3
--> max	3
--> num_nulls	0
--> distinct_count	1
--> avg_col_len
--> max_col_len
--> num_trues
--> num_falses
--> comment
analyze table p partition (k = 2) compute statistics;
--> FAILED: Partition not found k=2
analyze table p compute statistics for columns missing;
--> FAILED: Invalid column reference 'missing'
