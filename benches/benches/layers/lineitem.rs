//! The data that the benchmarks share: 300,000 rows of TPC-H's `lineitem`.

use std::fmt::Write;
use std::sync::{Arc, LazyLock};

use hql_parser::{Column, HiveType};
use hql_storage::{FileFormat, MemorySource, Split, TextFormat};
use tpchgen::generators::LineItemGenerator;

const COLUMNS: [(&str, &str); 6] = [
    ("orderkey partkey suppkey", "bigint"),
    ("linenumber", "int"),
    ("quantity extendedprice discount tax", "decimal(15,2)"),
    ("returnflag linestatus", "string"),
    ("shipdate commitdate receiptdate", "date"),
    ("shipinstruct shipmode comment", "string"),
];

/// The rows, with `|` between the values.
pub static TEXT: LazyLock<String> = LazyLock::new(|| {
    let mut text = String::new();
    LineItemGenerator::new(0.05, 1, 1).iter().for_each(|row| writeln!(text, "{row}").unwrap());
    text
});

pub fn columns() -> Vec<Column> {
    let group = |(names, data_type): (&'static str, &str)| {
        let data_type: HiveType = data_type.parse().unwrap();
        names.split(' ').map(move |name| Column::new(format!("l_{name}"), data_type.clone()))
    };
    COLUMNS.into_iter().flat_map(group).collect()
}

pub fn text() -> Split {
    Split::whole(Arc::new(MemorySource::new("lineitem", TEXT.as_str())))
}

pub fn text_format() -> FileFormat {
    FileFormat::Text(TextFormat::delimited(b'|'))
}

/// A pricing summary, after TPC-H's first query.
pub const SUMMARY: &str = "
    select l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice * (1 - l_discount)),
           sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_discount), count(*)
    from lineitem
    where l_shipdate <= date '1998-12-01' - interval '90' day
    group by l_returnflag, l_linestatus
    order by l_returnflag, l_linestatus";
