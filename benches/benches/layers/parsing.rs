//! Text to a syntax tree, from a small statement to a very long one.

use criterion::{Criterion, Throughput};

use crate::lineitem;

pub fn run(criterion: &mut Criterion) {
    let rows: Vec<_> = (0..10_000).map(|n| format!("({n}, 'name {n}', {n}.5)")).collect();
    let terms: Vec<_> = (0..1_000).map(|n| format!("id = {n}")).collect();
    let mut group = criterion.benchmark_group("parse");
    for (name, text) in [
        ("select 1", "select 1".to_owned()),
        ("a report", lineitem::SUMMARY.to_owned()),
        ("1,000 ORs", format!("select * from t where {}", terms.join(" or "))),
        ("10,000 rows of VALUES", format!("insert into t values {}", rows.join(", "))),
    ] {
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| hql_parser::parse_statement(&text).unwrap()));
    }
}
