//! Gathers one leaf's levels and values into compressed pages, until the row group ends.

use std::io::Write;

use bytes::Bytes;
use flate2::write::GzEncoder;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::bounds::Bounds;
use super::values::Values;
use crate::ParquetCodec;
use crate::parquet::hybrid;

/// Pages end at multiples of this many rows, in every column alike, so that a scan's batches are whole.
pub(super) const PAGE_ROWS: usize = 8192;
/// A page of keys is small, and waits for this many levels.
const KEY_PAGE_LEVELS: usize = 4 * PAGE_ROWS;
/// A page of long values ends early.
const PAGE_BYTES: usize = 1 << 20;

/// The levels of some whole rows.
pub(super) enum Levels<'a> {
    /// This many values of a flat column, none of them NULL.
    Present(usize),
    Given {
        repetitions: &'a [u16],
        definitions: &'a [u16],
    },
}

pub(super) struct ChunkWriter {
    leaf: ColumnDescPtr,
    codec: ParquetCodec,
    values: Values,
    repetitions: Vec<u16>,
    /// May be shorter than `page_levels`: those that it lacks at its end are 1.
    definitions: Vec<u16>,
    page_levels: usize,
    pages: Vec<CompressedPage>,
    page_bytes: usize,
    levels: usize,
    present: usize,
    bounds: Bounds,
}

impl ChunkWriter {
    pub(super) fn new(leaf: ColumnDescPtr, codec: ParquetCodec) -> Self {
        Self {
            leaf,
            codec,
            values: Values::new(),
            repetitions: Vec::new(),
            definitions: Vec::new(),
            page_levels: 0,
            pages: Vec::new(),
            page_bytes: 0,
            levels: 0,
            present: 0,
            bounds: Bounds::default(),
        }
    }

    /// Where to append the values of the next rows, before [`Self::end_rows`].
    pub(super) fn values(&mut self) -> &mut Values {
        &mut self.values
    }

    /// Takes the levels of the rows whose `present` values were just appended.
    pub(super) fn end_rows(&mut self, levels: Levels, present: usize) -> Result<()> {
        self.present += present;
        self.page_levels += match levels {
            Levels::Present(count) => count,
            Levels::Given { repetitions, definitions } => {
                self.repetitions.extend_from_slice(repetitions);
                self.definitions.resize(self.page_levels, 1);
                self.definitions.extend_from_slice(definitions);
                definitions.len()
            }
        };
        if self.values.plain().len() >= PAGE_BYTES { self.end_page() } else { Ok(()) }
    }

    /// Called after each [`PAGE_ROWS`] rows.
    pub(super) fn end_page_if_due(&mut self) -> Result<()> {
        let is_due = self.page_levels >= KEY_PAGE_LEVELS || !self.values.plain().is_empty();
        if is_due { self.end_page() } else { Ok(()) }
    }

    pub(super) fn buffered(&self) -> usize {
        self.page_bytes + self.values.buffered() + 2 * (self.repetitions.len() + self.definitions.len())
    }

    fn end_page(&mut self) -> Result<()> {
        let count = std::mem::take(&mut self.page_levels);
        let mut page = Vec::with_capacity(self.values.plain().len() + 64);
        for (levels, max) in [
            (&mut self.repetitions, self.leaf.max_rep_level()),
            (&mut self.definitions, self.leaf.max_def_level()),
        ] {
            if max > 0 {
                append_levels(levels, count, hybrid::width_of(max as u16), &mut page);
            }
            levels.clear();
        }
        self.bounds.include(self.values.plain(), &self.leaf);
        let encoding = self.values.end_page(&mut page);
        let data = Page::DataPage {
            buf: compress(&page, self.codec)?,
            num_values: count as u32,
            encoding,
            def_level_encoding: Encoding::RLE,
            rep_level_encoding: Encoding::RLE,
            statistics: None,
        };
        self.levels += count;
        self.page_bytes += data.buffer().len();
        self.pages.push(CompressedPage::new(data, page.len()));
        Ok(())
    }

    /// The chunk's bytes, and what the footer says of them.
    pub(super) fn finish(mut self, rows: usize) -> Result<(Bytes, ColumnCloseResult)> {
        if self.page_levels > 0 {
            self.end_page()?;
        }
        if let Some((entries, count)) = self.values.dictionary() {
            self.bounds.include(entries, &self.leaf);
            let (buf, encoding) = (compress(entries, self.codec)?, Encoding::PLAIN_DICTIONARY);
            let page = Page::DictionaryPage { buf, num_values: count as u32, encoding, is_sorted: false };
            self.pages.insert(0, CompressedPage::new(page, entries.len()));
        }

        let encodings = self.pages.iter().map(CompressedPage::encoding).chain([Encoding::RLE]).collect();
        let mut metadata = ColumnChunkMetaData::builder(self.leaf.clone())
            .set_compression(compression(self.codec))
            .set_encodings(encodings)
            .set_num_values(self.levels as i64);
        let mut bytes =
            TrackedWrite::new(Vec::with_capacity(self.pages.iter().map(|page| page.data().len() + 32).sum()));
        let mut uncompressed = 0;
        for page in self.pages {
            let is_dictionary = page.compressed_page().is_dictionary_page();
            let written = SerializedPageWriter::new(&mut bytes).write_page(page)?;
            uncompressed += written.uncompressed_size;
            if is_dictionary {
                metadata = metadata
                    .set_dictionary_page_offset(Some(0))
                    .set_data_page_offset(written.bytes_written as i64);
            }
        }
        if let Some(statistics) = self.bounds.statistics(&self.leaf, (self.levels - self.present) as u64) {
            metadata = metadata.set_statistics(statistics);
        }
        let bytes = Bytes::from(bytes.into_inner()?);
        let metadata = metadata
            .set_total_compressed_size(bytes.len() as i64)
            .set_total_uncompressed_size(uncompressed as i64);
        let summary = ColumnCloseResult {
            bytes_written: bytes.len() as u64,
            rows_written: rows as u64,
            metadata: metadata.build()?,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        Ok((bytes, summary))
    }
}

/// Appends the length of the encoded levels, and then those.
fn append_levels(levels: &mut Vec<u16>, count: usize, width: usize, page: &mut Vec<u8>) {
    let start = page.len() + 4;
    page.resize(start, 0);
    if levels.is_empty() {
        hybrid::encode_run(1, count, width, page);
    } else {
        levels.resize(count, 1);
        hybrid::encode(levels, width, page);
    }
    let length = (page.len() - start) as u32;
    page[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

fn compression(codec: ParquetCodec) -> Compression {
    match codec {
        ParquetCodec::Uncompressed => Compression::UNCOMPRESSED,
        ParquetCodec::Snappy => Compression::SNAPPY,
        ParquetCodec::Gzip => Compression::GZIP(Default::default()),
        ParquetCodec::Zstd => Compression::ZSTD(Default::default()),
        ParquetCodec::Lz4 => Compression::LZ4,
        ParquetCodec::Lz4Raw => Compression::LZ4_RAW,
    }
}

fn compress(page: &[u8], codec: ParquetCodec) -> Result<Bytes> {
    let compressed = match codec {
        ParquetCodec::Uncompressed => return Ok(Bytes::copy_from_slice(page)),
        ParquetCodec::Snappy => snap::raw::Encoder::new().compress_vec(page)?,
        ParquetCodec::Gzip => {
            let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
            encoder.write_all(page)?;
            encoder.finish()?
        }
        ParquetCodec::Zstd => zstd::bulk::compress(page, zstd::DEFAULT_COMPRESSION_LEVEL)?,
        ParquetCodec::Lz4Raw => lz4_flex::block::compress(page),
        ParquetCodec::Lz4 => {
            let block = lz4_flex::block::compress(page);
            [&(page.len() as u32).to_be_bytes()[..], &(block.len() as u32).to_be_bytes(), &block].concat()
        }
    };
    // Pages are held until the row group ends, so they give back the room that the codec reserved.
    Ok(Bytes::copy_from_slice(&compressed))
}
