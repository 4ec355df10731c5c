//! The bytes that a format reads. Formats open no files: the caller brings them.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

/// An open file that can be read at any offset, by several threads at once.
pub trait Source: Send + Sync {
    /// The file's path, for messages. Its suffix tells how a text file is compressed.
    fn path(&self) -> &str;

    /// The file's length in bytes.
    fn size(&self) -> u64;

    /// Reads from `offset` and returns how many bytes were read: 0 only at the end of the file.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
}

/// A file held in memory.
pub struct MemorySource {
    path: String,
    bytes: Bytes,
}

impl MemorySource {
    /// A file of this name and content.
    pub fn new(path: impl Into<String>, bytes: impl Into<Bytes>) -> Self {
        Self { path: path.into(), bytes: bytes.into() }
    }
}

impl Source for MemorySource {
    fn path(&self) -> &str {
        &self.path
    }

    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.bytes.get(offset..));
        io::Read::read(&mut rest.unwrap_or_default(), buffer)
    }
}

/// One thread's share of a file: the lines, or the row groups, that start in a range of its bytes.
///
/// Ranges that tile a file give each of its rows exactly once.
#[derive(Clone)]
pub struct Split {
    /// The file.
    pub source: Arc<dyn Source>,
    /// Offsets in the file.
    pub range: Range<u64>,
}

impl Split {
    /// All of a file.
    pub fn whole(source: Arc<dyn Source>) -> Self {
        Self { range: 0..source.size(), source }
    }
}
