SOURCE ${dir}/set_up.hql;
SOURCE ${dir}/../job.hql;

-- Once the missing rate has arrived, running the day again prices its order and counts nothing twice.
INSERT INTO shop.euro_rates VALUES ('2024-03-01', 'CHF', 1.05);
SOURCE ${dir}/../job.hql;

SELECT order_id FROM shop.rejected_orders;
--> 7

-- A day with no events leaves the others alone.
SET hivevar:day=2024-03-02;
SOURCE ${dir}/../job.hql;

SELECT day, sum(orders), sum(euros) FROM shop.revenue GROUP BY day;
--> 2024-03-01	4	161.00
