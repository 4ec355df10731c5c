-- The production tables, with a few rows. Their locations lead into the test's own folder.
SOURCE ${dir}/../schema.hql;

INSERT INTO shop.customers VALUES (10, 'DE', false), (11, 'US', false), (12, 'DE', true);
INSERT INTO shop.euro_rates VALUES ('2024-03-01', 'EUR', 1), ('2024-03-01', 'USD', 0.925), ('2024-03-02', 'EUR', 1);
dfs -put ${dir}/data/events.csv s3a://shop-landing/order_events/day=2024-03-01/;

SET hive.test.currenttimestamp=2024-03-02 06:00:00;
SET hivevar:day=2024-03-01;
