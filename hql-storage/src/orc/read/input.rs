//! The bytes of one stream, expanded a chunk at a time into one buffer, which stays in the cache.

use bytes::Bytes;

use crate::orc::Compression;
use crate::typed::Fault;

/// The numbers of an index entry. Each stream of a column takes its own off the front.
pub(super) struct Positions<'a>(pub &'a [u64]);

impl Positions<'_> {
    pub(super) fn take(&mut self) -> Result<usize, Fault> {
        let position = self.0.split_off_first().ok_or_else(|| Fault::damaged("a row index is cut short"))?;
        Ok(*position as usize)
    }
}

pub(super) struct Input {
    stored: Bytes,
    compression: Option<Compression>,
    /// What has been expanded and not yet dropped.
    plain: Vec<u8>,
    /// The next byte: in `plain`, or in `stored` if that is not compressed.
    at: usize,
    next_chunk: usize,
    /// Where the chunk that was expanded last starts, in `stored` and in `plain`.
    last_chunk: Option<(usize, usize)>,
}

impl Input {
    pub(super) fn new(stored: Bytes, compression: Option<Compression>) -> Self {
        Self { stored, compression, plain: Vec::new(), at: 0, next_chunk: 0, last_chunk: None }
    }

    /// The next bytes: at least `wanted`, unless the stream ends first.
    pub(super) fn peek(&mut self, wanted: usize) -> Result<&[u8], Fault> {
        let Some(compression) = self.compression else { return Ok(&self.stored[self.at..]) };
        while self.plain.len() - self.at < wanted && self.next_chunk < self.stored.len() {
            self.expand_chunk(compression)?;
        }
        Ok(&self.plain[self.at..])
    }

    /// Lets `parse` take up to `longest` bytes off the front. Its `None` means that they are invalid.
    #[inline]
    pub(super) fn parse<T>(
        &mut self,
        longest: usize,
        parse: impl FnOnce(&mut &[u8]) -> Option<T>,
    ) -> Result<T, Fault> {
        let mut bytes = self.peek(longest)?;
        let before = bytes.len();
        let parsed = parse(&mut bytes).ok_or_else(|| Fault::damaged("a stream is cut short or invalid"))?;
        self.at += before - bytes.len();
        Ok(parsed)
    }

    /// The next `length` bytes, to keep.
    pub(super) fn take(&mut self, length: usize) -> Result<Bytes, Fault> {
        let start = self.skip(length)?;
        Ok(match self.compression {
            Some(_) => Bytes::copy_from_slice(&self.plain[start..self.at]),
            None => self.stored.slice(start..self.at),
        })
    }

    /// Passes over bytes, and says where they start.
    fn skip(&mut self, length: usize) -> Result<usize, Fault> {
        self.parse(length, |bytes| bytes.split_off(..length).map(drop))?;
        Ok(self.at - length)
    }

    pub(super) fn seek(&mut self, positions: &mut Positions) -> Result<(), Fault> {
        self.at = 0;
        if self.compression.is_some() {
            match (positions.take()?, self.last_chunk) {
                (chunk, Some((last, start))) if chunk == last => self.at = start,
                (chunk, _) => {
                    (self.next_chunk, self.last_chunk) = (chunk, None);
                    self.plain.clear();
                }
            }
        }
        self.skip(positions.take()?).map(drop)
    }

    fn expand_chunk(&mut self, compression: Compression) -> Result<(), Fault> {
        let cut_short = || Fault::damaged("a compressed chunk is cut short");
        let (&[a, b, c], rest) = self.stored[self.next_chunk..].split_first_chunk().ok_or_else(cut_short)?;
        let header = u32::from_le_bytes([a, b, c, 0]) as usize;
        let chunk = rest.get(..header >> 1).ok_or_else(cut_short)?;
        self.plain.drain(..std::mem::take(&mut self.at));
        self.last_chunk = Some((self.next_chunk, self.plain.len()));
        self.next_chunk += 3 + chunk.len();
        if header & 1 == 1 {
            self.plain.extend_from_slice(chunk);
            return Ok(());
        }
        let expanded = compression.codec.expand(chunk, compression.chunk_bytes, &mut self.plain);
        expanded.map_err(|error| Fault::Damaged(format!("a compressed chunk is invalid: {error}")))
    }
}
