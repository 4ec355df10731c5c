//! Whole statements through a session, from text to rows or to committed files, on all cores.

use criterion::Criterion;
use hql_exec::Session;

use crate::lineitem;

pub fn run(criterion: &mut Criterion) {
    let warehouse = tempfile::tempdir().unwrap();
    let mut session = Session::open(warehouse.path()).unwrap();
    let mut execute = |sql: &str| session.execute(sql).unwrap().discard().unwrap();

    let columns: Vec<_> =
        lineitem::columns().iter().map(|column| format!("{} {}", column.name, column.data_type)).collect();
    execute(&format!(
        "create table lineitem ({}) row format delimited fields terminated by '|'",
        columns.join(", ")
    ));
    std::fs::write(warehouse.path().join("lineitem/rows"), &*lineitem::TEXT).unwrap();
    execute("create table packed stored as parquet as select * from lineitem");
    // With no trash, repeating the overwrite does not fill the disk.
    execute(
        "create table by_year (k bigint, c string) partitioned by (y int) tblproperties ('auto.purge'='true')",
    );

    let mut group = criterion.benchmark_group("statement");
    group.sample_size(20);
    for (name, sql) in [
        ("select 1", "select 1"),
        ("a report on text", lineitem::SUMMARY),
        ("a report on parquet", &lineitem::SUMMARY.replace("lineitem", "packed")),
        (
            "a join",
            "select count(*) from lineitem a join packed b on a.l_orderkey = b.l_orderkey where b.l_quantity < 3",
        ),
        (
            "a partitioned write",
            "insert overwrite table by_year select l_orderkey, l_comment, year(l_shipdate) from lineitem",
        ),
    ] {
        group.bench_function(name, |bencher| bencher.iter(|| execute(sql)));
    }
}
