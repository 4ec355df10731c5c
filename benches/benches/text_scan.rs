//! The text scanner on one thread, over TPC-H `lineitem` in memory.

use std::fmt::Write;
use std::sync::Arc;

use arrow::array::{BooleanArray, Int64Array, RecordBatch};
use arrow::compute::kernels::cmp::eq;
use arrow::error::ArrowError;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use hql_parser::Column;
use hql_storage::{FileFormat, InstructionSet, MemorySource, RowFilter, ScanSpec, Split, TextFormat};
use tpchgen::generators::LineItemGenerator;

const TYPES: [(&str, usize); 6] =
    [("bigint", 3), ("int", 1), ("decimal(15,2)", 4), ("string", 2), ("date", 3), ("string", 3)];

/// `l_partkey = 4242`
struct Needle;

impl RowFilter for Needle {
    fn columns(&self) -> &[usize] {
        &[1]
    }

    fn evaluate(&self, batch: &RecordBatch) -> Result<BooleanArray, ArrowError> {
        eq(batch.column(0), &Int64Array::new_scalar(4242))
    }
}

fn text_scan(criterion: &mut Criterion) {
    let mut text = String::new();
    LineItemGenerator::new(0.05, 1, 1).iter().for_each(|row| writeln!(text, "{row}").unwrap());
    let file = Split::whole(Arc::new(MemorySource::new("lineitem", text)));
    let types = TYPES.iter().flat_map(|&(name, count)| std::iter::repeat_n(name, count));
    let columns = types.enumerate().map(|(i, name)| Column::new(format!("c{i}"), name.parse().unwrap()));
    let all = ScanSpec::new(Vec::from_iter(columns));
    let only = |projection: &[usize]| ScanSpec { projection: projection.to_vec(), ..all.clone() };

    let mut group = criterion.benchmark_group("text_scan");
    group.throughput(Throughput::Bytes(file.source.size()));
    for (name, spec) in [
        ("count", only(&[])),
        ("integers", only(&[0, 1, 2, 3])),
        ("decimals", only(&[4, 5, 6, 7])),
        ("dates", only(&[10, 11, 12])),
        ("strings", only(&[8, 9, 13, 14, 15])),
        ("needle", ScanSpec { filters: vec![Arc::new(Needle)], ..all.clone() }),
        ("all_columns", all.clone()),
        ("all_columns_portable", ScanSpec { instructions: InstructionSet::PORTABLE, ..all.clone() }),
    ] {
        let format = FileFormat::Text(TextFormat::delimited(b'|'));
        let rows = || {
            format.open(file.clone(), &spec).unwrap().map(|batch| batch.unwrap().num_rows()).sum::<usize>()
        };
        group.bench_function(name, |bencher| bencher.iter(rows));
    }
}

criterion_group!(benches, text_scan);
criterion_main!(benches);
