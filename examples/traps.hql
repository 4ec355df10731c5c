-- Slips and traps, for hql check to find. It needs the tables of daily/schema.hql.
USE shop;
SELECT sum(euro) FROM orders WHERE dy = '2024-03-01';
SELECT count(*) FROM orders;
INSERT INTO orders PARTITION (day = '2024-03-01') SELECT customer_id, order_id, status, amount / 3
FROM order_events WHERE day = '2024-03-01' AND customer_id NOT IN (SELECT customer_id FROM customers);
