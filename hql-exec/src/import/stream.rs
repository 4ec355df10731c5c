//! A file's bytes as UTF-8: decompressed, decoded, and checked. No character is ever replaced.

use std::io::{self, BufReader, Read};
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use hql_storage::{HadoopCodec, Location, Source, Store};

use super::place::Place;
use super::text::blocks::place_in;
use crate::{Error, Progress, Result};

/// How much is read at a time for a decompressor or a decoder.
const SMALL_READ: u64 = 64 << 10;

/// What a file is written in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Encoding(pub &'static encoding_rs::Encoding);

/// A file, from start to end.
pub(super) struct Text {
    bytes: Box<dyn Read + Send>,
    location: Location,
    pub encoding: Encoding,
    pub has_ended: bool,
}

impl Text {
    /// Undoes `codec`, and leaves the bytes in the encoding that they have.
    pub fn open(
        store: &Store,
        location: &Location,
        codec: Option<HadoopCodec>,
        progress: Progress,
    ) -> Result<Self> {
        let source = store.open(location)?;
        let buffer = source.size().clamp(1, SMALL_READ);
        let stored = BufReader::with_capacity(buffer as usize, Counted { source, offset: 0, progress });
        let bytes = match codec {
            Some(codec) => {
                codec.decoder(stored).map_err(|error| hql_storage::Error::io("read", location, error))?
            }
            None => Box::new(stored),
        };
        Ok(Self {
            bytes,
            location: location.clone(),
            encoding: Encoding(encoding_rs::UTF_8),
            has_ended: false,
        })
    }

    /// Drops a byte order mark, and converts what is not UTF-8.
    pub fn decoded(self, encoding: Encoding) -> Self {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding.other_than_utf8()).utf8_passthru(true).strip_bom(true);
        // Asked for only a few bytes at the end of its input, the decoder drops the rest of a character.
        Self { bytes: Box::new(BufReader::new(decoder.build(self.bytes))), encoding, ..self }
    }

    /// Appends `count` bytes, or all that are left.
    pub fn read(&mut self, count: usize, out: &mut Vec<u8>) -> Result<()> {
        out.reserve(count);
        let read = self.bytes.by_ref().take(count as u64).read_to_end(out);
        self.has_ended = read.map_err(|error| hql_storage::Error::io("read", &self.location, error))? < count;
        Ok(())
    }

    pub fn into_reader(self) -> impl Read {
        self.bytes
    }
}

impl Encoding {
    /// With no label, UTF-8.
    pub fn named(label: Option<&str>) -> Result<Self> {
        // As Python spells it.
        let label = label.unwrap_or("utf-8").replace("latin-1", "latin1");
        let unknown =
            || Error::semantic(format!("Unknown encoding {label}")).with_help("a usual one is windows-1252");
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).map(Self).ok_or_else(unknown)
    }

    pub fn other_than_utf8(self) -> Option<&'static encoding_rs::Encoding> {
        Some(self.0).filter(|encoding| *encoding != encoding_rs::UTF_8)
    }

    /// Fails if some decoded bytes, which start at `first`, were not in this encoding.
    pub fn check(self, bytes: Vec<u8>, first: &Place) -> Result<String> {
        let text = String::from_utf8(bytes).map_err(|error| {
            let (bytes, position) = (error.as_bytes(), error.utf8_error().valid_up_to());
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, false);
            let guess = detector.guess(None, Utf8Detection::Deny).name().to_lowercase();
            let error = place_in(bytes, position, first).error("the text is not UTF-8");
            error.with_help(format!("name its encoding, which may be: --encoding {guess}"))
        })?;
        match self.other_than_utf8().and_then(|_| text.find(char::REPLACEMENT_CHARACTER)) {
            Some(position) => {
                let error = place_in(text.as_bytes(), position, first)
                    .error(format!("the text is not {}", self.0.name()));
                Err(error.with_help("name its encoding with --encoding"))
            }
            None => Ok(text),
        }
    }
}

struct Counted {
    source: Arc<dyn Source>,
    offset: u64,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read_at(self.offset, buffer)?;
        self.offset += count as u64;
        self.progress.advance(count as u64);
        Ok(count)
    }
}
