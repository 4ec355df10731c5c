//! Encodes the values of one column chunk: through a dictionary for as long as that pays, then plainly.

use std::hash::BuildHasher;
use std::ops::Range;

use arrow::buffer::BooleanBuffer;
use foldhash::fast::FixedState;
use parquet::basic::Encoding;

use crate::parquet::hybrid;

/// The dictionary is judged after each this many values.
const TRIAL: usize = 512;
/// Past these it no longer fits the processor's cache, in a writer or in a reader.
const MOST_ENTRIES: usize = 16 << 10;
const MOST_BYTES: usize = 1 << 20;

/// A value of one of Parquet's physical types.
pub(super) trait Value: Copy {
    /// Equal for equal values, and for no others unless there are [`Self::hashed_bytes`].
    fn fingerprint(self) -> u128;

    /// Appends the value in the `PLAIN` encoding.
    fn put(self, out: &mut Vec<u8>);

    /// The bytes to compare, where the fingerprint is only a hash.
    fn hashed_bytes(&self) -> Option<&[u8]> {
        None
    }
}

impl<const N: usize> Value for [u8; N] {
    #[inline]
    fn fingerprint(self) -> u128 {
        let mut bytes = [0; 16];
        bytes[..N].copy_from_slice(&self);
        u128::from_le_bytes(bytes)
    }

    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Decimal {
    pub unscaled: i128,
    pub width: usize,
}

impl Value for Decimal {
    #[inline]
    fn fingerprint(self) -> u128 {
        self.unscaled as u128
    }

    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        out.extend_from_slice(&(self.unscaled << (128 - 8 * self.width)).to_be_bytes());
        out.truncate(out.len() - 16 + self.width);
    }
}

/// A string with its Arrow view, which holds the length and, up to 12 bytes, the whole text.
#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub view: u128,
    pub bytes: &'a [u8],
}

impl Value for Text<'_> {
    #[inline]
    fn fingerprint(self) -> u128 {
        let hashed =
            |bytes| u128::from(FixedState::default().hash_one(bytes)) << 64 | u128::from(self.view as u64);
        self.hashed_bytes().map_or(self.view, hashed)
    }

    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        out.extend_from_slice(&(self.bytes.len() as u32).to_le_bytes());
        out.extend_from_slice(self.bytes);
    }

    #[inline]
    fn hashed_bytes(&self) -> Option<&[u8]> {
        (self.bytes.len() > 12).then_some(self.bytes)
    }
}

/// The values of the open page, and the chunk's dictionary.
pub(super) struct Values {
    encoding: PageEncoding,
    dictionary: Dictionary,
    /// Whether a finished page refers to the dictionary.
    is_dictionary_used: bool,
    seen: usize,
    keys: Vec<u16>,
    plain: Vec<u8>,
}

#[derive(PartialEq)]
enum PageEncoding {
    Keys,
    Plain,
    /// Booleans, held in `keys` until the page ends.
    Bits,
}

impl Values {
    pub(super) fn new() -> Self {
        let (keys, plain) = Default::default();
        Self {
            encoding: PageEncoding::Keys,
            dictionary: Dictionary::new(),
            is_dictionary_used: false,
            seen: 0,
            keys,
            plain,
        }
    }

    /// Appends `count` values, which `slice` gives by position.
    pub(super) fn extend<V: Value, I: Iterator<Item = V>>(
        &mut self,
        count: usize,
        slice: impl Fn(Range<usize>) -> I,
    ) {
        let mut start = 0;
        while start < count && self.encoding == PageEncoding::Keys {
            let end = count.min(start + TRIAL);
            self.keys.extend(slice(start..end).map(|value| self.dictionary.key(value)));
            self.seen += end - start;
            start = end;
            let entries = self.dictionary.fingerprints.len();
            let hardly_repeats = self.seen >= TRIAL && entries > self.seen - self.seen / 32;
            if hardly_repeats || entries > MOST_ENTRIES || self.dictionary.plain.len() > MOST_BYTES {
                self.abandon_dictionary();
            }
        }
        slice(start..count).for_each(|value| value.put(&mut self.plain));
    }

    pub(super) fn extend_booleans(&mut self, booleans: &BooleanBuffer) {
        self.encoding = PageEncoding::Bits;
        self.keys.extend(booleans.iter().map(u16::from));
    }

    fn abandon_dictionary(&mut self) {
        self.encoding = PageEncoding::Plain;
        for key in std::mem::take(&mut self.keys) {
            self.plain.extend_from_slice(self.dictionary.entry(key.into()));
        }
        if !self.is_dictionary_used {
            self.dictionary = Dictionary::new();
        }
    }

    /// The open page's values, if they are in the `PLAIN` encoding.
    pub(super) fn plain(&self) -> &[u8] {
        &self.plain
    }

    /// The dictionary's entries in the `PLAIN` encoding and their number, if any page needs them.
    pub(super) fn dictionary(&self) -> Option<(&[u8], usize)> {
        self.is_dictionary_used.then_some((&self.dictionary.plain, self.dictionary.fingerprints.len()))
    }

    pub(super) fn buffered(&self) -> usize {
        let dictionary = &self.dictionary;
        2 * self.keys.len() + self.plain.len() + dictionary.plain.len() + 32 * dictionary.fingerprints.len()
    }

    /// Appends the open page's values, and starts another page.
    pub(super) fn end_page(&mut self, out: &mut Vec<u8>) -> Encoding {
        let mut encoding = Encoding::PLAIN;
        match self.encoding {
            PageEncoding::Keys if !self.keys.is_empty() => {
                let width = hybrid::width_of(self.dictionary.fingerprints.len() as u16 - 1).max(1);
                out.push(width as u8);
                hybrid::encode(&self.keys, width, out);
                self.is_dictionary_used = true;
                // The name that readers of the format's first version know.
                encoding = Encoding::PLAIN_DICTIONARY;
            }
            PageEncoding::Bits => hybrid::pack(&self.keys, 1, out),
            _ => out.append(&mut self.plain),
        }
        self.keys.clear();
        encoding
    }
}

/// A hash table with open addressing, kept sparse so that nearly every search ends at its first slot.
struct Dictionary {
    /// A key, or [`EMPTY`].
    slots: Vec<u16>,
    fingerprints: Vec<u128>,
    /// Where each entry starts in `plain`, and where the last one ends.
    starts: Vec<usize>,
    plain: Vec<u8>,
}

const EMPTY: u16 = u16::MAX;

impl Dictionary {
    fn new() -> Self {
        Self { slots: vec![EMPTY; 256], fingerprints: Vec::new(), starts: vec![0], plain: Vec::new() }
    }

    fn entry(&self, key: usize) -> &[u8] {
        &self.plain[self.starts[key]..self.starts[key + 1]]
    }

    #[inline]
    fn first_slot(&self, fingerprint: u128) -> usize {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let folded = fingerprint as u64 ^ ((fingerprint >> 64) as u64).wrapping_mul(GOLDEN).rotate_left(29);
        (folded.wrapping_mul(GOLDEN) >> (self.slots.len().leading_zeros() + 1 + 64 - usize::BITS)) as usize
    }

    #[inline]
    fn key<V: Value>(&mut self, value: V) -> u16 {
        let fingerprint = value.fingerprint();
        let mut slot = self.first_slot(fingerprint);
        loop {
            let key = self.slots[slot];
            let Some(&found) = self.fingerprints.get(usize::from(key)) else {
                return self.insert(slot, fingerprint, value);
            };
            if found == fingerprint
                && value.hashed_bytes().is_none_or(|bytes| *bytes == self.entry(key.into())[4..])
            {
                return key;
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }

    #[inline(never)]
    fn insert(&mut self, slot: usize, fingerprint: u128, value: impl Value) -> u16 {
        let key = self.fingerprints.len() as u16;
        self.slots[slot] = key;
        self.fingerprints.push(fingerprint);
        value.put(&mut self.plain);
        self.starts.push(self.plain.len());
        if self.fingerprints.len() * 4 > self.slots.len() {
            self.grow();
        }
        key
    }

    fn grow(&mut self) {
        self.slots = vec![EMPTY; self.slots.len() * 4];
        for key in 0..self.fingerprints.len() {
            let mut slot = self.first_slot(self.fingerprints[key]);
            while self.slots[slot] != EMPTY {
                slot = (slot + 1) & (self.slots.len() - 1);
            }
            self.slots[slot] = key as u16;
        }
    }
}
