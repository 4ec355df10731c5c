//! What stands before a file's first row: a declared header, one that nobody declared, or the signs of
//! another format.

use hql_parser::Column;

use super::chunks::{Chunk, PADDING};
use super::input::Input;
use super::inspect;
use super::report::Reporter;
use crate::{Error, FindingKind, Result, TextFormat};

/// The default has nothing to skip or to check.
#[derive(Default)]
pub(crate) struct Preamble {
    /// How many are still to be skipped.
    header_lines: usize,
    at_start_of_file: bool,
}

impl Preamble {
    pub fn of(input: &Input, format: &TextFormat) -> Self {
        let header_lines = format.header_lines;
        if input.split.range.start == 0 {
            Self { header_lines, at_start_of_file: true }
        } else {
            Self::default()
        }
    }

    /// The rows of the next chunk. A first line that spells the names of `columns` is reported.
    pub fn skip<'a>(
        &mut self,
        mut chunk: Chunk<'a>,
        format: &TextFormat,
        columns: &[Column],
        reporter: &mut Reporter,
    ) -> Result<Chunk<'a>> {
        if std::mem::take(&mut self.at_start_of_file) {
            if let Some(reason) = inspect::other_format(chunk.text()) {
                return Err(Error::corrupt(reporter.path(), "text", reason));
            }
            let line = chunk.first_line();
            if self.header_lines == 0
                && !columns.is_empty()
                && let Some(kind) = inspect::header(line, format, columns)
            {
                self.header_lines = usize::from(kind == FindingKind::HeaderSkipped);
                reporter.report(kind, 1, chunk, (PADDING, PADDING + line.len()), None)?;
            }
        }
        while self.header_lines > 0 && !chunk.text().is_empty() {
            chunk = chunk.without_first_line();
            self.header_lines -= 1;
            reporter.pass_lines(1);
        }
        Ok(chunk)
    }
}
