//! The rows that are computed and not yet fetched: a few in memory, and more in a file that has no name.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, RecordBatch};
use arrow::datatypes::DataType;
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Error, Result};

/// Past this, which one batch may exceed, rows wait on disk.
const MEMORY_BYTES: usize = 1 << 20;

/// The most that one result puts on disk.
const SPOOL_BYTES: u64 = 256 << 20;

/// How many results may have rows on disk at once.
pub(super) const MOST_SPOOLS: usize = 16;

/// A page takes no further batch once it is this large.
const PAGE_BYTES: usize = 4 << 20;

/// A queue of batches.
#[derive(Default)]
pub(super) struct Backlog {
    waiting: VecDeque<Waiting>,
    rows: usize,
    memory: usize,
}

pub(super) struct Waiting {
    place: Place,
    rows: usize,
    /// What it counts against the backlog's memory.
    memory: usize,
}

enum Place {
    Memory(RecordBatch),
    Disk { file: Arc<SpoolFile>, offset: u64, length: usize },
}

impl From<RecordBatch> for Waiting {
    fn from(batch: RecordBatch) -> Self {
        Self { rows: batch.num_rows(), memory: batch.get_array_memory_size(), place: Place::Memory(batch) }
    }
}

impl Backlog {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Whether memory has no room for another batch.
    pub fn is_full(&self) -> bool {
        self.memory >= MEMORY_BYTES
    }

    pub fn push(&mut self, batch: Waiting) {
        self.rows += batch.rows;
        self.memory += batch.memory;
        self.waiting.push_back(batch);
    }

    /// Takes up to `wanted` rows from the front.
    pub fn take(&mut self, mut wanted: usize) -> Result<Vec<RecordBatch>> {
        let (mut page, mut bytes) = (Vec::new(), 0);
        while let Some(first) = self.waiting.pop_front_if(|_| wanted > 0 && bytes < PAGE_BYTES) {
            let batch = first.place.read().map_err(Error::system("read a result's rows back from disk"))?;
            let taken = wanted.min(first.rows);
            if taken < first.rows {
                let rows = first.rows - taken;
                self.waiting.push_front(Waiting {
                    place: Place::Memory(batch.slice(taken, rows)),
                    rows,
                    ..first
                });
            } else {
                self.memory -= first.memory;
            }
            self.rows -= taken;
            wanted -= taken;
            bytes += batch.get_array_memory_size();
            page.push(batch.slice(0, taken));
        }
        Ok(page)
    }
}

impl Place {
    fn read(&self) -> io::Result<RecordBatch> {
        match self {
            Self::Memory(batch) => Ok(batch.clone()),
            Self::Disk { file, offset, length } => {
                let mut bytes = vec![0; *length];
                file.file.read_exact_at(&mut bytes, *offset)?;
                let mut batches = StreamReader::try_new(bytes.as_slice(), None).map_err(io::Error::other)?;
                batches.next().ok_or(io::ErrorKind::UnexpectedEof)?.map_err(io::Error::other)
            }
        }
    }
}

/// Writes one result's batches to disk.
pub(super) struct Spool {
    allowance: Arc<Semaphore>,
    file: Option<Arc<SpoolFile>>,
    length: u64,
}

struct SpoolFile {
    file: File,
    _permit: OwnedSemaphorePermit,
}

impl Spool {
    pub fn new(allowance: Arc<Semaphore>) -> Self {
        Self { allowance, file: None, length: 0 }
    }

    /// `None` if the disk will not take it, for whatever reason: the query can as well wait for its client.
    pub fn write(&mut self, batch: &RecordBatch) -> Option<Waiting> {
        if self.length >= SPOOL_BYTES {
            return None;
        }
        if self.file.is_none() {
            let _permit = self.allowance.clone().try_acquire_owned().ok()?;
            self.file = Some(SpoolFile { file: tempfile::tempfile().ok()?, _permit }.into());
        }
        let (file, offset, bytes) = (self.file.clone()?, self.length, encode(batch).ok()?);
        file.file.write_all_at(&bytes, offset).ok()?;
        self.length += bytes.len() as u64;
        Some(Waiting {
            place: Place::Disk { file, offset, length: bytes.len() },
            rows: batch.num_rows(),
            memory: 0,
        })
    }
}

fn encode(batch: &RecordBatch) -> Result<Vec<u8>, ArrowError> {
    // A few strings may point into a large buffer, all of which would be written.
    let compact = |array: &ArrayRef| match array.data_type() {
        DataType::Utf8View => Arc::new(array.as_string_view().gc()) as ArrayRef,
        DataType::BinaryView => Arc::new(array.as_binary_view().gc()),
        _ => array.clone(),
    };
    let mut writer = StreamWriter::try_new(Vec::new(), batch.schema_ref())?;
    writer.write(&RecordBatch::try_new(batch.schema(), batch.columns().iter().map(compact).collect())?)?;
    writer.into_inner()
}
