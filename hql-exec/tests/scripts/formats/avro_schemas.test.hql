create table cards (ignored int) partitioned by (p int) stored as avro tblproperties ('avro.schema.literal'='{
  "type": "record", "name": "Card", "namespace": "game", "fields": [
    {"name": "Suit", "type": {"type": "enum", "name": "Suit", "symbols": ["HEARTS", "SPADES"]}, "doc": "of the card"},
    {"name": "trumps", "type": ["game.Suit", "null"]},
    {"name": "code", "type": {"type": "fixed", "name": "Code", "size": 2}},
    {"name": "bet", "type": {"type": "fixed", "name": "Money", "size": 4, "logicalType": "decimal", "precision": "6", "scale": 2}},
    {"name": "dealt", "type": {"type": "long", "logicalType": "timestamp-micros"}},
    {"name": "owner", "type": {"type": "record", "name": "Owner", "fields": [{"name": "id", "type": "int"}]}}]}');
describe cards suit;
--> suit	string	of the card
describe cards bet;
--> bet	decimal(6,2)
insert into cards partition (p = 1) select 'SPADES', null, 'ab', -1.5, '2024-02-29 12:00:00.123456', named_struct('id', 7);
select * from cards;
--> SPADES	NULL	ab	-1.50	2024-02-29 12:00:00.123456	{"id":7}	1

-- What the schema does not allow is not written.
insert into cards partition (p = 1) select 'CUPS', trumps, code, bet, dealt, owner from cards;
--> FAILED: column suit "CUPS" is not one of
insert into cards partition (p = 1) select suit, trumps, 'abc', bet, dealt, owner from cards;
--> FAILED: column code 3 bytes
insert into cards partition (p = 1) select suit, trumps, code, null, dealt, owner from cards;
--> FAILED: column bet NULL
alter table cards add columns (more int);
--> FAILED: Not allowed to alter schema

-- Older files take the aliases and defaults of a new schema.
alter table cards set tblproperties ('avro.schema.literal'='{"type": "record", "name": "Card", "fields": [
  {"name": "colour", "aliases": ["Suit"], "type": "string"},
  {"name": "owner", "type": {"type": "record", "name": "Owner", "fields": [
    {"name": "id", "type": "long"}, {"name": "rank", "type": "string", "default": "novice"}]}},
  {"name": "marks", "type": {"type": "map", "values": {"type": "array", "items": "double"}}, "default": {"a": [1, 2.5]}},
  {"name": "note", "type": ["null", "string"], "default": null}]}');
insert into cards partition (p = 1) select 'red', owner, marks, 'new' from cards;
select * from cards;
--> SPADES	{"id":7,"rank":"novice"}	{"a":[1.0,2.5]}	NULL	1
--> red	{"id":7,"rank":"novice"}	{"a":[1.0,2.5]}	new	1

-- A table follows the file of its schema.
insert overwrite directory '${tmp}/schema' select '{"type":"record","name":"r","fields":[{"name":"a","type":"int"}]}';
create table by_url stored as avro tblproperties ('avro.schema.url'='${tmp}/schema/000000_0');
insert into by_url values (1);
insert overwrite directory '${tmp}/schema'
select '{"type":"record","name":"r","fields":[{"name":"a","type":"int"},{"name":"b","type":"int","default":5}]}';
create table alike like by_url;
insert into alike select * from by_url;
select * from alike;
--> 1	5
insert overwrite directory '${tmp}/schema' select 'nonsense';
select * from by_url;
--> FAILED: Avro schema not JSON
drop table by_url;

create table lost stored as avro tblproperties ('avro.schema.url'='${tmp}/nowhere.avsc');
--> FAILED: nowhere.avsc
create table endless stored as avro tblproperties ('avro.schema.literal'=
  '{"type": "record", "name": "List", "fields": [{"name": "next", "type": ["null", "List"]}]}');
--> FAILED: recursive
create table unfit stored as avro tblproperties ('avro.schema.literal'=
  '{"type": "record", "name": "r", "fields": [{"name": "a", "type": "int"}]}') as select 'text' a;
--> FAILED: it is string, and the schema has int
