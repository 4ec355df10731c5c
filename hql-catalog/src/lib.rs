//! Hive's databases, tables, partitions and views, kept in SQLite.
