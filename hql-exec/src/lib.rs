//! Runs HiveQL on Hive's tables.
