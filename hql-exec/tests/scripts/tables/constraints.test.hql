create table shops (id int, constraint pk primary key (id) disable novalidate);
create table sales (
  shop int,
  amount int constraint positive check (amount > 0),
  channel string default lower('WEB'),
  day date not null,
  constraint fk foreign key (shop) references shops (id) disable novalidate
);
insert into sales (shop, amount, day) values (1, 5, '2024-01-01');
select * from sales;
--> 1	5	web	2024-01-01

-- Constraints follow their columns and tables through renames.
alter table sales change amount cents int;
insert into sales values (1, 0, 'shop', '2024-01-01');
--> FAILED: CHECK
alter table sales drop constraint positive;
insert into sales values (1, 0, 'shop', '2024-01-01');
alter table sales drop constraint positive;
--> FAILED: constraint: positive does not exist
alter table shops rename to stores;
alter table sales add constraint fk unique (shop) disable;
--> FAILED: Constraint name already exists: fk
drop table stores;
alter table sales add constraint fk unique (shop) disable;

create table pair (a int, b int, constraint ordered check (a < b));
alter table pair replace columns (a int);
--> FAILED: constraint ordered drop it first

create table keyed (id int primary key);
--> Warning: not enforced
create table bad (a int primary key enable);
--> FAILED: ENABLE/ENFORCED is not supported
create table bad (a int primary key disable validate);
--> FAILED: VALIDATE
create table bad (a int primary key disable, b int primary key disable);
--> FAILED: more than one primary key
create table bad (a string references keyed (id) disable);
--> FAILED: number and types
create table bad (a int references pair (a) disable);
--> FAILED: not a primary or unique key
create table bad (a int default 'one');
--> FAILED: Invalid type: string for default value
create table bad (a date default 'soon');
--> FAILED: Invalid type: string for default value
create table bad (a int check (a + 1));
--> FAILED: Only boolean type
create table bad (a int check (sum(a) > 1));
--> FAILED: CHECK constraint cannot use sum
create table bad (a int check (b > 1));
--> FAILED: column reference 'b'
create table bad (a int) partitioned by (p int not null);
--> FAILED: not allowed with partition columns
