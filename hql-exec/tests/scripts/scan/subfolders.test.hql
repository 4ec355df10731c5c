-- Files in subfolders are rows of the table or partition, unless a name on the way is hidden.
create external table t (n int) location '${tmp}/t';
insert overwrite directory '${tmp}/t/a' select 1;
insert overwrite directory '${tmp}/t/b/c' select 2;
insert overwrite directory '${tmp}/t/_work' select 3;
select n from t;
--> 1
--> 2

create external table p (n int) partitioned by (k int);
alter table p add partition (k = 7) location '${tmp}/t/b';
select * from p;
--> 2	7
