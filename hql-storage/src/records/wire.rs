//! Java's and Hadoop's binary forms of numbers and strings.

/// Reads from the start of some bytes. Each method gives `None` if they end too soon or make no sense.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N)?.try_into().ok()
    }

    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// Four bytes, most significant first, that are not negative.
    #[inline]
    pub fn fixed_length(&mut self) -> Option<usize> {
        i32::from_be_bytes(self.array()?).try_into().ok()
    }

    /// Hadoop's `VLong`: a small number itself, or a sign and a count of the bytes that follow.
    #[inline]
    pub fn number(&mut self) -> Option<i64> {
        let (is_negative, length) = match self.byte()?.cast_signed() {
            small @ -112.. => return Some(small.into()),
            first @ -120.. => (false, -112 - first),
            first => (true, -120 - first),
        };
        let value = self.take(length as usize)?.iter().fold(0, |value, byte| value << 8 | i64::from(*byte));
        Some(if is_negative { !value } else { value })
    }

    /// A [number](Self::number) that Java could use as a length.
    #[inline]
    pub fn length(&mut self) -> Option<usize> {
        i32::try_from(self.number()?).ok()?.try_into().ok()
    }

    /// Hadoop's `Text`: a length, and that many bytes.
    #[inline]
    pub fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.take(length)
    }
}

/// See [`Cursor::number`].
#[inline]
pub(super) fn write_number(value: i64, out: &mut Vec<u8>) {
    if (-112..=127).contains(&value) {
        return out.push(value as u8);
    }
    let (base, magnitude) = if value < 0 { (-120, !value) } else { (-112, value) };
    let unused = magnitude.leading_zeros() as usize / 8;
    out.push((base - (8 - unused) as i64) as u8);
    out.extend_from_slice(&magnitude.to_be_bytes()[unused..]);
}

pub(super) fn write_length(length: usize, out: &mut Vec<u8>) {
    write_number(length as i64, out);
}

pub(super) fn write_fixed_length(length: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(&(length as u32).to_be_bytes());
}

pub(super) fn write_text(text: &[u8], out: &mut Vec<u8>) {
    write_length(text.len(), out);
    out.extend_from_slice(text);
}
