//! Writes an RCFile.

use std::io::Write;

use arrow::array::RecordBatch;

use super::hadoop::{HadoopOutput, Header};
use super::runs::RunWriter;
use crate::records::serdes::Serializer;
use crate::records::wire::{write_fixed_length, write_length, write_text};
use crate::{BatchWriter, Result, WriteSpec};

/// The bytes of values in a group of rows, as in Hive.
const GROUP_SIZE: usize = 4 << 20;
/// Rows of NULLs have no bytes, and their number must still fit a Java `int`.
const GROUP_ROWS: usize = 1 << 20;
/// A group's size is looked at after every so many rows.
const STEP: usize = 64;

pub(in crate::records) struct RcWriter {
    serializer: Serializer,
    group: Group,
}

struct Group {
    out: HadoopOutput,
    columns: Vec<(Vec<u8>, RunWriter)>,
    rows: usize,
}

impl RcWriter {
    pub fn new(
        path: &str,
        out: Box<dyn Write + Send>,
        spec: &WriteSpec,
        serializer: Serializer,
        mut metadata: Vec<[String; 2]>,
    ) -> Result<Self> {
        metadata.insert(0, ["hive.io.rcfile.column.number".into(), spec.columns.len().to_string()]);
        let out = HadoopOutput::new(path, out, Header { metadata, ..Header::default() }, spec.codec)?;
        let columns = spec.columns.iter().map(|_| Default::default()).collect();
        Ok(Self { serializer, group: Group { out, columns, rows: 0 } })
    }
}

impl Group {
    fn size(&self) -> usize {
        self.columns.iter().map(|(bytes, _)| bytes.len()).sum()
    }

    fn write(&mut self) -> Result<()> {
        if self.rows == 0 {
            return Ok(());
        }
        let (mut key, mut values) = (Vec::new(), Vec::new());
        write_length(std::mem::take(&mut self.rows), &mut key);
        for (bytes, lengths) in self.columns.iter_mut().map(std::mem::take) {
            let packed = self.out.pack(&bytes)?;
            write_length(packed.len(), &mut key);
            write_length(bytes.len(), &mut key);
            write_text(&lengths.finish(), &mut key);
            values.extend_from_slice(&packed);
        }
        self.out.check_size(values.len())?;
        self.out.sync_if_due();
        let packed_key = self.out.pack(&key)?;
        let out = &mut self.out.file.pending;
        for length in [key.len() + values.len(), key.len(), packed_key.len()] {
            write_fixed_length(length, out);
        }
        out.extend_from_slice(&packed_key);
        out.extend_from_slice(&values);
        self.out.file.drain()?;
        self.out.file.pending.shrink_to_fit();
        Ok(())
    }
}

impl BatchWriter for RcWriter {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let (mut encoders, group) = (self.serializer.columns(batch), &mut self.group);
        for first in (0..batch.num_rows()).step_by(STEP) {
            let rows = first..batch.num_rows().min(first + STEP);
            for (encode, (bytes, lengths)) in encoders.iter_mut().zip(&mut group.columns) {
                for row in rows.clone() {
                    let start = bytes.len();
                    encode(row, bytes)?;
                    lengths.push(bytes.len() - start);
                }
            }
            group.rows += rows.len();
            if group.size() >= GROUP_SIZE || group.rows >= GROUP_ROWS {
                group.write()?;
            }
        }
        Ok(())
    }

    fn size(&self) -> u64 {
        self.group.out.file.size() + self.group.size() as u64
    }

    fn buffered(&self) -> usize {
        self.group.size()
    }

    fn flush(&mut self) -> Result<()> {
        self.group.write()
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.group.write()?;
        self.group.out.file.finish()
    }
}
