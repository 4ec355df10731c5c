//! Hive's casts, operators and built-in functions as Arrow kernels.
