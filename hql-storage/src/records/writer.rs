//! Writes batches as a SerDe's records, into a container.

use std::io::Write;

use arrow::array::RecordBatch;
use encoding_rs::Encoding;

use super::RecordFormat;
use super::containers::{LineSink, RcWriter, SequenceSink};
use super::options::{Container, SerDe};
use super::serdes::Serializer;
use crate::text::shared::CHARSET_WAYS_OUT;
use crate::{BatchWriter, Error, Result, WriteSpec};

/// A file of records that is being written. The methods mean what those of [`BatchWriter`] do.
pub(super) trait Sink: Send {
    fn push(&mut self, record: &[u8]) -> Result<()>;
    fn size(&self) -> u64;
    fn buffered(&self) -> usize;
    fn flush(&mut self) -> Result<()>;
    fn finish(self: Box<Self>) -> Result<()>;
}

impl RecordFormat {
    pub(crate) fn writer(
        &self,
        path: &str,
        out: Box<dyn Write + Send>,
        spec: &WriteSpec,
    ) -> Result<Box<dyn BatchWriter>> {
        self.check_columns(&spec.columns)?;
        let (serializer, charset) = (Serializer::new(self, spec)?, self.text.writable_charset()?);
        let sink: Box<dyn Sink> = match self.container {
            Container::RcFile => {
                return Ok(Box::new(RcWriter::new(
                    path,
                    out,
                    spec,
                    serializer,
                    self.metadata(&spec.columns),
                )?));
            }
            Container::SequenceFile(unit) => Box::new(SequenceSink::new(
                path,
                out,
                spec,
                unit,
                self.serde != SerDe::LazyBinary,
                self.metadata(&spec.columns),
            )?),
            Container::Lines => {
                let header = serializer.header();
                let header = charset.unwrap_or(encoding_rs::UTF_8).encode(&header).0;
                Box::new(LineSink::new(path, out, spec, &self.text, &header)?)
            }
        };
        Ok(Box::new(RecordWriter { serializer, charset, sink }))
    }
}

struct RecordWriter {
    serializer: Serializer,
    charset: Option<&'static Encoding>,
    sink: Box<dyn Sink>,
}

impl BatchWriter for RecordWriter {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let (mut encode, mut record) = (self.serializer.records(batch), Vec::new());
        for row in 0..batch.num_rows() {
            record.clear();
            encode(row, &mut record)?;
            let Some(charset) = self.charset.filter(|_| !record.is_ascii()) else {
                self.sink.push(&record)?;
                continue;
            };
            let text = String::from_utf8_lossy(&record);
            let (encoded, _, is_lossy) = charset.encode(&text);
            if is_lossy {
                let lacks = |text: &str| charset.encode(text).2;
                return Err(Error::Inexpressible {
                    column: self.serializer.column_where(batch, row, &lacks),
                    what: "one of its characters".into(),
                    format: charset.name(),
                    ways_out: CHARSET_WAYS_OUT,
                });
            }
            self.sink.push(&encoded)?;
        }
        Ok(())
    }

    fn size(&self) -> u64 {
        self.sink.size()
    }

    fn buffered(&self) -> usize {
        self.sink.buffered()
    }

    fn flush(&mut self) -> Result<()> {
        self.sink.flush()
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.sink.finish()
    }
}
