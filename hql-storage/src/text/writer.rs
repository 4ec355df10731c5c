//! Writes batches as lines of delimited text.

use std::io::{self, Write};

use arrow::array::RecordBatch;
use bzip2::write::BzEncoder;
use flate2::write::{GzEncoder, ZlibEncoder};
use hql_parser::Column;

use super::field_writer::{FieldWriter, Spelling};
use crate::value::Formatter;
use crate::{BatchWriter, Error, Result, TextCodec, TextFormat, WriteSpec};

/// Lines are handed to the file in pieces of about this size.
const BUFFER: usize = 100 << 10;
/// Rows are spelt and checked this many at a time.
const STEP: usize = 64;

impl TextFormat {
    pub(crate) fn writer(
        &self,
        path: &str,
        out: Box<dyn Write + Send>,
        spec: &WriteSpec,
    ) -> Result<Box<dyn BatchWriter>> {
        self.check_nesting(&spec.columns)?;
        let spelling = Spelling::new(self, &spec.zone)?;
        // A table that skips lines would otherwise lose its first rows.
        let mut lines = Vec::new();
        if self.header_lines > 0 {
            for (index, column) in spec.columns.iter().enumerate() {
                lines.extend((index > 0).then_some(self.delimiter()));
                spelling.write_name(&column.name, &mut lines);
            }
        }
        let out = Output::new(out, spec.codec).map_err(|error| Error::io("write", path, error))?;
        let file = File { path: path.to_owned(), out, lines, written: 0 };
        let mut writer = TextWriter { file, spec: spec.clone(), spelling, footer_lines: self.footer_lines };
        writer.file.end_lines(self.header_lines)?;
        Ok(Box::new(writer))
    }
}

struct TextWriter {
    file: File,
    spec: WriteSpec,
    spelling: Spelling,
    footer_lines: usize,
}

struct File {
    path: String,
    out: Output,
    lines: Vec<u8>,
    written: u64,
}

enum Output {
    Plain(Out),
    Gzip(GzEncoder<Out>),
    Deflate(ZlibEncoder<Out>),
    Bzip2(BzEncoder<Out>),
    Zstd(zstd::Encoder<'static, Out>),
}

type Out = Box<dyn Write + Send>;

impl Output {
    fn new(out: Out, codec: Option<TextCodec>) -> io::Result<Self> {
        Ok(match codec {
            None => Self::Plain(out),
            Some(TextCodec::Gzip) => Self::Gzip(GzEncoder::new(out, Default::default())),
            Some(TextCodec::Deflate) => Self::Deflate(ZlibEncoder::new(out, Default::default())),
            Some(TextCodec::Bzip2) => Self::Bzip2(BzEncoder::new(out, Default::default())),
            Some(TextCodec::Zstd) => Self::Zstd(zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?),
        })
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(out) => out.write_all(bytes),
            Self::Gzip(out) => out.write_all(bytes),
            Self::Deflate(out) => out.write_all(bytes),
            Self::Bzip2(out) => out.write_all(bytes),
            Self::Zstd(out) => out.write_all(bytes),
        }
    }

    fn finish(self) -> io::Result<()> {
        let mut out = match self {
            Self::Plain(out) => out,
            Self::Gzip(out) => out.finish()?,
            Self::Deflate(out) => out.finish()?,
            Self::Bzip2(out) => out.finish()?,
            Self::Zstd(out) => out.finish()?,
        };
        out.flush()
    }
}

impl File {
    fn end_lines(&mut self, count: usize) -> Result<()> {
        (0..count).try_for_each(|_| {
            self.lines.push(b'\n');
            self.drain_if_full()
        })
    }

    fn drain_if_full(&mut self) -> Result<()> {
        if self.lines.len() >= BUFFER { self.drain() } else { Ok(()) }
    }

    fn drain(&mut self) -> Result<()> {
        let result = self.out.write_all(&self.lines);
        self.written += self.lines.len() as u64;
        self.lines.clear();
        result.map_err(|error| Error::io("write", &self.path, error))
    }
}

impl BatchWriter for TextWriter {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let columns = &self.spec.columns;
        let fields: Vec<_> = (batch.columns().iter().zip(columns.iter()).enumerate())
            .map(|(index, (array, column))| {
                FieldWriter::column(array, column, index + 1 == columns.len(), &self.spelling)
            })
            .collect();
        let delimiter = self.spelling.delimiter();
        let formatter =
            |(array, column): (_, &Column)| Formatter::new(array, &column.data_type, &self.spec.zone);
        let verbatim: Option<Vec<_>> = (self.spelling.is_verbatim(columns) && !fields.is_empty())
            .then(|| batch.columns().iter().map(AsRef::as_ref).zip(columns.iter()).map(formatter).collect());
        for first in (0..batch.num_rows()).step_by(STEP) {
            let (rows, lines) = (first..batch.num_rows().min(first + STEP), &mut self.file.lines);
            let start = lines.len();
            if !verbatim
                .as_ref()
                .is_some_and(|columns| self.spelling.write_verbatim(columns, rows.clone(), lines))
            {
                lines.truncate(start);
                for row in rows {
                    for (index, field) in fields.iter().enumerate() {
                        lines.extend((index > 0).then_some(delimiter));
                        field.write(row, lines)?;
                    }
                    lines.push(b'\n');
                }
            }
            self.file.drain_if_full()?;
        }
        Ok(())
    }

    fn size(&self) -> u64 {
        self.file.written + self.file.lines.len() as u64
    }

    fn buffered(&self) -> usize {
        self.file.lines.len()
    }

    fn flush(&mut self) -> Result<()> {
        self.file.drain()
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.file.end_lines(self.footer_lines)?;
        self.file.drain()?;
        let File { out, path, .. } = self.file;
        out.finish().map_err(|error| Error::io("write", path, error))
    }
}
