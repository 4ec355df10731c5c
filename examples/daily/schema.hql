-- The tables of a web shop's daily revenue job. Safe to run again.
CREATE DATABASE IF NOT EXISTS shop;

-- The checkout service drops a folder of events here each day. An order may be sent more than once, as it changes.
CREATE EXTERNAL TABLE IF NOT EXISTS shop.order_events (
  order_id    bigint,
  customer_id bigint,
  status      string,
  currency    string,
  amount      decimal(10,2),
  sent_at     timestamp
)
PARTITIONED BY (day date)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
LOCATION 's3a://shop-landing/order_events'
TBLPROPERTIES ('skip.header.line.count' = '1');

CREATE EXTERNAL TABLE IF NOT EXISTS shop.customers (customer_id bigint, country string, is_staff boolean)
STORED AS PARQUET
LOCATION '/data/crm/customers';

CREATE EXTERNAL TABLE IF NOT EXISTS shop.euro_rates (day date, currency string, rate decimal(10,6))
STORED AS PARQUET
LOCATION '/data/finance/euro_rates';

CREATE TABLE IF NOT EXISTS shop.orders (order_id bigint, customer_id bigint, status string, euros decimal(12,2))
PARTITIONED BY (day date)
STORED AS PARQUET;

CREATE TABLE IF NOT EXISTS shop.rejected_orders (order_id bigint, reason string)
PARTITIONED BY (day date);

CREATE TABLE IF NOT EXISTS shop.revenue (country string, orders bigint, euros decimal(16,2), computed_at timestamp)
PARTITIONED BY (day date)
STORED AS PARQUET;
