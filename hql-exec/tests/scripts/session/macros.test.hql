create temporary macro double_it(x int) x * 2;
create temporary macro quadruple(x int) double_it(double_it(x));
select double_it(2), QUADRUPLE(3);
--> 4	12

-- A mistake is refused when the macro is made.
create temporary macro bad(x int) y;
--> FAILED: y
create temporary macro bad(x int, x int) x;
--> FAILED: parameter x twice
create temporary macro bad(x int) no_such_function(x);
--> FAILED: Invalid function
create temporary macro bad(x int) sum(x);
--> FAILED: sum

drop temporary macro double_it;
select double_it(2);
--> FAILED: Invalid function
drop temporary macro double_it;
set hive.exec.drop.ignorenonexistent=false;
drop temporary macro if exists double_it;
drop temporary macro double_it;
--> FAILED: Invalid function double_it
