//! Writing and reading every column of `lineitem` in each format, in memory and on one thread.

use std::io::{self, Write};
use std::sync::Arc;

use arrow::array::RecordBatch;
use criterion::{Criterion, Throughput};
use hql_storage::{
    AvroFormat, FileFormat, MemorySource, OrcFormat, ParquetFormat, ScanSpec, Split, WriteSpec,
};

use crate::lineitem;

pub fn run(criterion: &mut Criterion) {
    let spec = ScanSpec::new(lineitem::columns());
    let batches: Vec<_> =
        lineitem::text_format().open(lineitem::text(), &spec).unwrap().map(Result::unwrap).collect();
    let rows = batches.iter().map(RecordBatch::num_rows).sum::<usize>();

    let of_hive = |serde, input| FileFormat::resolve(serde, input, &Default::default()).unwrap();
    let formats = [
        ("text", lineitem::text_format()),
        ("csv", of_hive("OpenCSVSerde", "TextInputFormat")),
        ("json", of_hive("JsonSerDe", "TextInputFormat")),
        ("sequencefile", of_hive("LazySimpleSerDe", "SequenceFileInputFormat")),
        ("rcfile", of_hive("LazyBinaryColumnarSerDe", "RCFileInputFormat")),
        ("parquet", FileFormat::Parquet(ParquetFormat::default())),
        ("orc", FileFormat::Orc(OrcFormat::default())),
        ("avro", FileFormat::Avro(AvroFormat::default())),
    ];
    for (name, format) in formats {
        let write = |out: Box<dyn Write + Send>| {
            let mut writer = format.writer(name, out, &WriteSpec::new(lineitem::columns())).unwrap();
            batches.iter().for_each(|batch| writer.write(batch).unwrap());
            writer.finish().unwrap();
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        write(Box::new(file.reopen().unwrap()));
        let file = Split::whole(Arc::new(MemorySource::new(name, std::fs::read(file).unwrap())));
        let read = || {
            format.open(file.clone(), &spec).unwrap().map(|batch| batch.unwrap().num_rows()).sum::<usize>()
        };

        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(rows as u64)).sample_size(20);
        group.bench_function("write", |bencher| bencher.iter(|| write(Box::new(io::sink()))));
        group.bench_function("read", |bencher| bencher.iter(read));
    }
}
