-- Loads a CSV file into a partitioned table, queries it, and lists the files that this made.
CREATE DATABASE IF NOT EXISTS example;
USE example;

CREATE TABLE IF NOT EXISTS orders (id int, day date, item string, price decimal(8,2))
PARTITIONED BY (country string)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';

-- With no PARTITION clause, the last field of each line chooses its partition.
LOAD DATA LOCAL INPATH '${system:script.dir}/orders.csv' OVERWRITE INTO TABLE orders;

SELECT country, count(*) AS orders, sum(price) AS revenue
FROM orders
GROUP BY country
ORDER BY revenue DESC;

dfs -ls -R -C '${hiveconf:hive.metastore.warehouse.dir}/example.db';
