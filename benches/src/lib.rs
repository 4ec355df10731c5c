//! Benchmarks of each layer of hql.
