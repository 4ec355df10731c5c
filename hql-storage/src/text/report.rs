//! Gives what a scan notices a file and a line.

use std::sync::Arc;

use hql_parser::Column;

use super::chunks::{Chunk, Chunks, PADDING};
use super::index::count_lines;
use super::input::Input;
use crate::{Error, Finding, FindingKind, Findings, InstructionSet, Result, ScanSpec, Split, TextFormat};

/// How much of a value a message shows, in bytes.
const SHOWN: usize = 80;

pub(super) struct Reporter {
    split: Split,
    findings: Arc<Findings>,
    is_strict: bool,
    /// The lines of the split before the current chunk.
    lines_passed: u64,
}

impl Reporter {
    pub fn new(split: Split, spec: &ScanSpec) -> Self {
        Self { split, findings: spec.findings.clone(), is_strict: spec.strict, lines_passed: 0 }
    }

    pub fn path(&self) -> &str {
        self.split.source.path()
    }

    pub fn pass_lines(&mut self, lines: usize) {
        self.lines_passed += lines as u64;
    }

    /// Records `count` occurrences, of which the first is at `start..end` of the chunk.
    pub fn report(
        &self,
        kind: FindingKind,
        count: u64,
        chunk: Chunk,
        (start, end): (usize, usize),
        column: Option<&Column>,
    ) -> Result<()> {
        let line =
            || self.lines_passed + count_lines(InstructionSet::detect(), chunk, start - PADDING) as u64 + 1;
        let value = || {
            let shown = String::from_utf8_lossy(&chunk.padded[start..end.min(start + SHOWN)]);
            format!("{shown}{}", if end - start > SHOWN { "…" } else { "" })
        };
        let before = || Split { source: self.split.source.clone(), range: 0..self.split.range.start };

        if let (true, FindingKind::Unparsable, Some(column)) = (self.is_strict, kind, column) {
            let (path, line) = (self.path().to_owned(), lines_in(before())? + line());
            let (column, data_type) = (column.name.clone(), column.data_type.to_string());
            return Err(Error::Unparsable { path, line, column, data_type, value: value() });
        }
        self.findings.add(kind, count, self.path(), chunk.offset + start as u64, || {
            let (path, column, before) = (self.path().to_owned(), column.cloned(), before());
            let finding = Finding { kind, count, path, line: line(), column, value: value() };
            // Other threads read the lines before this split. They are counted only if this stays the first.
            Box::new(move || Finding { line: lines_in(before).unwrap_or(0) + finding.line, ..finding })
        });
        Ok(())
    }
}

/// Counts the lines of a part of a plain file.
fn lines_in(split: Split) -> Result<u64> {
    let mut chunks = Chunks::new(Input::open(&TextFormat::default(), split)?, ScanSpec::READ_SIZE, 0);
    let mut lines = 0;
    while let Some(chunk) = chunks.next()? {
        lines += count_lines(InstructionSet::detect(), chunk, chunk.text().len()) as u64;
    }
    Ok(lines)
}
