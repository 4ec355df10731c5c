-- A CSV with a header, a quoted comma and a date in another layout: each is pointed out once.
create table people (id int, full_name string, joined date) row format delimited fields terminated by ',';
load data local inpath '${dir}/data/people.csv' into table people;

select * from people;
--> 1	Ada	2024-01-05
--> 2	"Hopper	NULL
--> 3	Edsger	NULL
--> Warning: spells the column names of default.people, and was skipped
--> Warning: OpenCSVSerde
--> Warning: 2 values of default.people did not parse and became NULL
select count(*) from people;
--> 3
--> Warning: was skipped

alter table people set tblproperties ('skip.header.line.count' = '3');
set hql.text.strict=true;
select joined from people;
--> FAILED: people.csv, line 4: "07/01/2024" is not a valid date for column joined
