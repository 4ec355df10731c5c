//! Hive's files to and from Arrow.
