//! A damaged file is an error that names it, or else gives sound arrays: never a panic, in any format.

use hql_storage::{
    AvroCodec, AvroFormat, FileFormat, OrcCodec, OrcFormat, ParquetCodec, ParquetFormat, ScanSpec, WriteSpec,
};
use rand::RngExt;

use crate::random::{Random, read, shown, write};

/// Reads many damaged copies of some files. `may_panic_inside` allows a panic that the reader catches.
fn check(format: impl Fn(u64) -> FileFormat, may_panic_inside: bool) {
    let mut failures = 0;
    for file in 0..24 {
        let (mut random, format) = (Random::new(file), format(file));
        let columns = random.columns_for(&format);
        let whole = write(&format, &WriteSpec::new(columns.clone()), &random.batch(&columns, 30)).unwrap();
        for copy in 0..50 {
            let (mut bytes, at) = (whole.clone(), random.rng.random_range(1..whole.len()));
            let is_cut = copy % 10 == 0;
            match copy % 10 {
                0 => bytes.truncate(at),
                // The largest numbers, in the encodings of every length and count.
                1 => bytes[at..].iter_mut().take(random.rng.random_range(2..9)).for_each(|byte| *byte = 0xfe),
                _ => bytes[at] = random.rng.random(),
            }
            match read(&format, "hurt.bin", bytes, &ScanSpec::new(columns.clone())) {
                Ok(batch) => {
                    // An Avro file that is cut between two blocks is a whole file of fewer rows.
                    let is_avro = matches!(format, FileFormat::Avro(_));
                    assert!(!is_cut || is_avro && batch.num_rows() == 0, "a truncated file was read");
                    batch
                        .columns()
                        .iter()
                        .zip(&columns)
                        .for_each(|(array, column)| drop(shown(array, &column.data_type)));
                }
                Err(error) => {
                    let message = error.to_string();
                    assert!(message.contains("hurt.bin"), "file {file}, copy {copy}: {message}");
                    assert!(
                        may_panic_inside || !message.contains("cannot be decoded"),
                        "file {file}, copy {copy}"
                    );
                    failures += 1;
                }
            }
        }
    }
    assert!(failures > 240, "{failures}");
}

#[test]
fn parquet() {
    let format = ParquetFormat { codec: Ok(ParquetCodec::Uncompressed), ..ParquetFormat::default() };
    check(|_| FileFormat::Parquet(format.clone()), true);
}

#[test]
fn orc() {
    use OrcCodec::*;
    let codec = |file| Ok([None, None, None, None, Zlib, Snappy, Lz4, Zstd][file as usize % 8]);
    check(|file| FileFormat::Orc(OrcFormat { codec: codec(file), ..OrcFormat::default() }), false);
}

#[test]
fn avro() {
    use AvroCodec::*;
    let codec = |file| Ok([Null, Null, Null, Null, Deflate, Snappy, Zstandard, Bzip2][file as usize % 8]);
    check(|file| FileFormat::Avro(AvroFormat { codec: codec(file), ..AvroFormat::default() }), false);
}
