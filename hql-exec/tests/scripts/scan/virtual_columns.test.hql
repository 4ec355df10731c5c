create table notes (id int, note string);
insert into notes values (1, 'one'), (22, 'two');
insert into notes values (3, 'three');

select id, regexp_extract(input__file__name, '[^/]*$', 0), block__offset__inside__file from notes;
--> 1	000000_0	0
--> 22	000000_0	6
--> 3	000000_0_copy_1	0
select note from notes where input__file__name like 'file:/%copy_1';
--> three
select note from notes where block__offset__inside__file > 0 and id > 0;
--> two
