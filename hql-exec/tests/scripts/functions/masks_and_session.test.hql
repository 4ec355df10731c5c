select mask('Ab-12'), mask('Ab-12', 'U', 'l', '#', '*'), mask('Ab-12', -1), mask(-4072), mask(1.5D);
select mask_first_n('Abcd-1234', 2), mask_last_n('Abcd-1234'), mask_show_first_n('Abcd-1234'), mask_show_last_n('Abcd-1234', 20);
select mask_first_n(98765, 2), mask_last_n(98765, 2), mask_show_first_n(98765, 2), mask_show_last_n(98765, 2, -1, -1, -1, -1, 0);
select mask(date '2024-05-06'), mask(date '2024-05-06', -1, -1, -1, -1, -1, 1, -1, -1);
select mask_hash('a') = sha2('a', 256), mask_hash(1);

select current_database(), length(uuid()), uuid() = uuid(), uuid() rlike '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab]';
select count(distinct uuid()) from (select explode(array(1, 1, 1))) t;
select typeof(1Y), typeof(array(1, 1.5D)), typeof(concat(cast('a' as char(2)), cast('b' as varchar(3))));
select reflect('java.lang.Math', 'abs', -1);
