create database shop;
use shop;
create table items (id int, price double);
insert into items values (1, 2.5), (2, 10);
create view cheap (item comment 'its id', cost) comment 'Under five' as select * from items where price < 5;

-- A view keeps its database, and the columns that * meant when it was made.
alter table items add columns (note string);
use default;
select * from shop.cheap;
--> 1	2.5
describe shop.cheap;
--> item	int	its id
--> cost	double
show views in shop;
--> cheap

use shop;
create view cheap as select 1 as one;
--> FAILED: already exists
create view if not exists cheap as select 1 as one;
create or replace view cheap as select id from items where price < 50;
select * from cheap;
--> 1
--> 2
alter view cheap as select max(id) as last from items;
alter view cheap rename to newest;
select last from newest;
--> 2

create view outer_view as select * from newest;
alter view newest as select * from outer_view;
--> FAILED: Recursive view shop.newest detected
create or replace view items as select 1 as one;
--> FAILED: Existing table is not a view
create view bad (a) as select 1, 2;
--> FAILED: does not match the number of column names
create view bad as select missing from items;
--> FAILED: missing
drop table newest;
--> FAILED: Cannot drop a view with DROP TABLE
drop view items;
--> FAILED: Cannot drop a base table with DROP VIEW
alter table newest rename to other;
--> FAILED: ALTER VIEW
alter view items rename to other;
--> FAILED: ALTER TABLE

-- A view's partitions are only a list.
create view priced partitioned on (price) as select id, price from items;
alter view priced add partition (price = 2.5);
show partitions priced;
--> price=2.5
create or replace view priced as select id from items;
--> FAILED: has partitions
create view bad partitioned on (id) as select id, price from items;
--> FAILED: Rightmost columns

-- A view's text is always read under the quoting that it was written in.
set hive.support.quoted.identifiers=standard;
create view quoted as select "id" from items where id = 1;
set hive.support.quoted.identifiers=column;
select * from quoted;
--> 1
