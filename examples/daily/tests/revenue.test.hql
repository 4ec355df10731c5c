SOURCE ${dir}/set_up.hql;
SOURCE ${dir}/../job.hql;

-- Order 1 counts once, at its last amount. The refund and the staff's order do not count. A stranger's does.
SELECT * FROM shop.revenue ORDER BY country;
--> DE	1	42.50	2024-03-02 06:00:00	2024-03-01
--> US	1	92.50	2024-03-02 06:00:00	2024-03-01
--> unknown	1	5.00	2024-03-02 06:00:00	2024-03-01

SELECT order_id, reason FROM shop.rejected_orders;
--> 6	no rate for CHF
--> 7	no amount
