//! Whatever is written reads back the same, for every type, format, codec and delimiter.

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::compute::{cast, concat_batches};
use hql_parser::{Column, HiveType};
use hql_storage::{
    Error, FileFormat, ParquetCodec, ParquetFormat, ScanSpec, TextCodec, TextFormat, WriteSpec,
};
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::random::{Random, assert_same, read, shown, write};

fn round_trip(format: &FileFormat, spec: &WriteSpec, batch: &RecordBatch, seed: u64) -> Result<(), Error> {
    let bytes = write(format, spec, batch)?;
    let name = format!("file{}", format.suffix(spec));
    let found = read(format, &name, bytes, &ScanSpec::new(spec.columns.clone())).unwrap();
    assert_same(&found, batch, &spec.columns, &format!("seed {seed}, {format:?}"));
    Ok(())
}

fn parquet(random: &mut Random) -> FileFormat {
    use ParquetCodec::*;
    FileFormat::Parquet(ParquetFormat {
        codec: Ok(*[Uncompressed, Snappy, Snappy, Gzip, Zstd, Lz4, Lz4Raw].choose(&mut random.rng).unwrap()),
        row_group_bytes: *[1, 1 << 27, 1 << 27].choose(&mut random.rng).unwrap(),
        ..ParquetFormat::default()
    })
}

#[test]
fn parquet_keeps_every_value() {
    for seed in 0..100 {
        let mut random = Random::new(seed);
        let columns = random.columns();
        let rows =
            if seed % 50 == 0 { 35_000 } else { *[0, 1, 9, 100, 700].choose(&mut random.rng).unwrap() };
        let batch = random.batch(&columns, rows);
        round_trip(&parquet(&mut random), &WriteSpec::new(columns), &batch, seed).unwrap();
    }
}

#[test]
fn the_parquet_crate_reads_the_same_values() {
    for seed in 0..50 {
        let mut random = Random::new(seed);
        let mut columns = random.columns();
        // Its reader cannot hold every timestamp.
        columns.retain(|column| !column.data_type.to_string().contains("timestamp"));
        columns.push(Column::new("text", HiveType::String));
        let batch = random.batch(&columns, if seed % 50 == 0 { 10_000 } else { 700 });
        let bytes = write(&parquet(&mut random), &WriteSpec::new(columns.clone()), &batch).unwrap();

        let batches: Vec<_> = ParquetRecordBatchReader::try_new(bytes::Bytes::from(bytes), 4096)
            .unwrap()
            .map(Result::unwrap)
            .collect();
        let found = concat_batches(&batches[0].schema(), &batches).unwrap();
        for ((found, expected), column) in found.columns().iter().zip(batch.columns()).zip(&columns) {
            let found = cast(found, expected.data_type()).unwrap();
            assert!(
                shown(&found, &column.data_type) == shown(expected, &column.data_type),
                "seed {seed}: {column:?}"
            );
        }
    }
}

#[test]
fn a_dictionary_that_is_outgrown_still_serves_its_pages() {
    let columns = [Column::new("n", HiveType::BigInt)];
    let values = (0..150_000).map(|row| if row < 70_000 { row % 7 } else { row });
    let array = std::sync::Arc::new(arrow::array::Int64Array::from_iter_values(values));
    let batch = RecordBatch::try_new(hql_storage::arrow_schema(&columns), vec![array]).unwrap();
    round_trip(&FileFormat::Parquet(ParquetFormat::default()), &WriteSpec::new(columns), &batch, 0).unwrap();
}

#[test]
fn text_keeps_every_value_or_refuses_it() {
    let (mut kept, mut refused) = (0, 0);
    for seed in 0..600 {
        let mut random = Random::new(seed);
        random.for_text = true;
        let columns = random.columns();
        let mut text = TextFormat::delimited(*b"\x01\x01,\t| -.:a5\xfe".choose(&mut random.rng).unwrap());
        text.escape = *[None, Some(b'\\')].choose(&mut random.rng).unwrap();
        text.escape_line_ends = text.escape.is_some() && random.rng.random_bool(0.8);
        (text.header_lines, text.footer_lines) =
            *[(0, 0), (0, 0), (2, 0), (1, 3)].choose(&mut random.rng).unwrap();
        if random.rng.random_bool(0.5) {
            random.alphabet = "abc é字".chars().collect();
        }
        let must_keep = text.escape_line_ends && b"\x01,\t|".contains(&text.delimiter());
        let codecs = [
            None,
            None,
            None,
            Some(TextCodec::Gzip),
            Some(TextCodec::Deflate),
            Some(TextCodec::Bzip2),
            Some(TextCodec::Zstd),
            Some(TextCodec::Snappy),
            Some(TextCodec::Lz4),
        ];
        let spec =
            WriteSpec { codec: *codecs.choose(&mut random.rng).unwrap(), ..WriteSpec::new(columns.clone()) };
        let rows = *[0, 1, 5, 60].choose(&mut random.rng).unwrap();

        match round_trip(&FileFormat::Text(text), &spec, &random.batch(&columns, rows), seed) {
            Ok(()) => kept += 1,
            Err(Error::Unwritable { .. }) if !must_keep => refused += 1,
            Err(error) => panic!("seed {seed}: {error}"),
        }
    }
    assert!(kept > 300 && refused > 30, "{kept} kept, {refused} refused");
}

#[test]
fn text_is_written_in_the_tables_character_set() {
    let columns = [Column::new("name", HiveType::String)];
    let format =
        FileFormat::Text(TextFormat { encoding: Some("windows-1252".into()), ..TextFormat::default() });
    let write_one = |name: &str| {
        let array = std::sync::Arc::new(arrow::array::StringViewArray::from(vec![name]));
        let batch = RecordBatch::try_new(hql_storage::arrow_schema(&columns), vec![array]).unwrap();
        write(&format, &WriteSpec::new(columns.clone()), &batch)
    };
    let bytes = write_one("Müller").unwrap();
    assert_eq!(bytes, b"M\xfcller\n");
    let found = read(&format, "file", bytes, &ScanSpec::new(columns.clone())).unwrap();
    assert_eq!((found.column(0).len(), found.column(0).as_string_view().value(0)), (1, "Müller"));
    assert!(write_one("字").unwrap_err().to_string().contains("a character that windows-1252 lacks"));
}
