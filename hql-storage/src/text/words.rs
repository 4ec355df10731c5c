//! The usual spellings of numbers and dates, read eight bytes at a time.
//!
//! Each function takes a field's start and end in padded text. `None` means only "not the usual spelling":
//! the parsers of [`crate::value`] then decide, and they agree wherever these answer.

use std::sync::LazyLock;

use crate::value::{NANOS_PER_DAY, NANOS_PER_SECOND, days_from_civil};

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// `LAST[n]` keeps the last `n` bytes of a word.
const LAST: [u64; 9] = [0, !0 << 56, !0 << 48, !0 << 40, !0 << 32, !0 << 24, !0 << 16, !0 << 8, !0];

const POWERS_OF_TEN: [u32; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

#[inline(always)]
pub(super) fn word(bytes: &[u8], start: usize) -> u64 {
    let mut word = [0; 8];
    word.copy_from_slice(&bytes[start..start + 8]);
    u64::from_le_bytes(word)
}

/// The top bit of each byte that is over 9. Above the first such byte, others may be set too.
#[inline(always)]
fn non_digits(digits: u64) -> u64 {
    (digits.wrapping_add(u64::from_le_bytes([0x76; 8])) | digits) & u64::from_le_bytes([0x80; 8])
}

/// The number whose digits are a word's last `count` characters, up to 8.
#[inline(always)]
fn eight_digits(characters: u64, count: usize) -> Option<u64> {
    let digits = (characters ^ ZEROS) & LAST[count];
    let pairs = digits.wrapping_mul(1 + (10 << 8)) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(1 + (100 << 16)) >> 16 & 0x0000_ffff_0000_ffff;
    (non_digits(digits) == 0).then_some(fours.wrapping_mul(1 + (10_000 << 32)) >> 32)
}

/// A number of 1 to 16 digits: `last` holds the last eight, and any others end at `others_end`.
#[inline(always)]
fn digits(text: &[u8], last: u64, others_end: usize, count: usize) -> Option<u64> {
    match count {
        1..=8 => eight_digits(last, count),
        9..=16 => {
            Some(eight_digits(word(text, others_end - 8), count - 8)? * 100_000_000 + eight_digits(last, 8)?)
        }
        _ => None,
    }
}

/// Whether a field starts with a minus sign, and the length of the rest, if there is any.
#[inline(always)]
fn sign(text: &[u8], start: usize, end: usize) -> Option<(bool, usize)> {
    (start < end).then(|| text[start] == b'-').map(|negative| (negative, end - start - usize::from(negative)))
}

#[inline(always)]
fn signed(negative: bool, magnitude: u64) -> i64 {
    if negative { -magnitude.cast_signed() } else { magnitude.cast_signed() }
}

#[inline(always)]
pub(super) fn integer(text: &[u8], start: usize, end: usize) -> Option<i64> {
    let (negative, length) = sign(text, start, end)?;
    Some(signed(negative, digits(text, word(text, end - 8), end - 8, length)?))
}

/// The digits of the `length` bytes before `end`, less the point that has `places` of them, up to 7, after it.
#[inline(always)]
fn digits_around_point(text: &[u8], end: usize, length: usize, places: usize) -> Option<u64> {
    let nine = &text[end - 9..end];
    digits(text, word(nine, 1) & LAST[places] | word(nine, 0) & !LAST[places], end - 9, length - 1)
}

/// The digits of the `length` bytes before `end`, and how many of them follow a point.
#[inline(always)]
fn digits_and_places(text: &[u8], end: usize, length: usize) -> Option<(u64, usize)> {
    let last = word(text, end - 8);
    match non_digits((last ^ ZEROS) & LAST[length.min(8)]) {
        0 => Some((digits(text, last, end - 8, length)?, 0)),
        others => {
            let places = 7 - others.trailing_zeros() as usize / 8;
            let is_point = text[end - 1 - places] == b'.';
            Some((digits_around_point(text, end, length, places).filter(|_| is_point)?, places))
        }
    }
}

/// A decimal's unscaled value, if that needs no rounding and is under `limit`.
#[inline(always)]
pub(super) fn decimal(text: &[u8], start: usize, end: usize, scale: usize, limit: u64) -> Option<i128> {
    let (negative, length) = sign(text, start, end)?;
    let magnitude = if scale < length.min(8) && text[end - 1 - scale] == b'.' {
        digits_around_point(text, end, length, scale)?
    } else {
        let (digits, places) = digits_and_places(text, end, length)?;
        digits.checked_mul(u64::from(*POWERS_OF_TEN.get(scale.checked_sub(places)?)?))?
    };
    (magnitude < limit).then(|| signed(negative, magnitude).into())
}

/// One division of two exact doubles is correctly rounded.
#[inline(always)]
pub(super) fn double(text: &[u8], start: usize, end: usize) -> Option<f64> {
    let (negative, length) = sign(text, start, end)?;
    let (digits, places) = digits_and_places(text, end, length).filter(|(digits, _)| *digits < 1 << 53)?;
    let magnitude = digits.cast_signed() as f64 / f64::from(POWERS_OF_TEN[places]);
    Some(if negative { -magnitude } else { magnitude })
}

/// The first day of each month of the years that most data is in, and of the month after them.
pub(super) struct Months([i32; Self::YEARS * 12 + 1]);

impl Months {
    const FIRST_YEAR: usize = 1900;
    const YEARS: usize = 200;

    pub fn get() -> &'static Self {
        static MONTHS: LazyLock<Months> = LazyLock::new(|| {
            let first_day =
                |month| days_from_civil((Months::FIRST_YEAR + month / 12) as i32, month as u32 % 12 + 1, 1);
            Months(std::array::from_fn(|month| first_day(month).unwrap_or_default()))
        });
        &MONTHS
    }

    /// `yyyy-MM-dd`.
    #[inline(always)]
    pub fn date(&self, text: &[u8], start: usize, end: usize) -> Option<i32> {
        self.day(text.get(start..end)?.try_into().ok()?)
    }

    /// `yyyy-MM-dd HH:mm:ss`, and up to eight digits of a fraction.
    #[inline(always)]
    pub fn timestamp(&self, text: &[u8], start: usize, end: usize) -> Option<i128> {
        let (date, [b' ', time @ ..]) = text.get(start..end)?.split_first_chunk()? else { return None };
        let (time, fraction) = time.split_first_chunk()?;
        let [hour, minute, second] = three_pairs(u64::from_le_bytes(*time), b':')?;
        let nanos = match fraction {
            [] => 0,
            [b'.', places @ ..] if (1..=8).contains(&places.len()) => {
                eight_digits(word(text, end - 8), places.len())? * u64::from(POWERS_OF_TEN[9 - places.len()])
            }
            _ => return None,
        };
        let time = ((hour * 60 + minute) * 60 + second) as u64 * NANOS_PER_SECOND as u64 + nanos;
        let midnight = i128::from(self.day(date)?) * NANOS_PER_DAY;
        (hour < 24 && minute < 60 && second < 60).then_some(midnight + i128::from(time))
    }

    #[inline(always)]
    fn day(&self, date: &[u8; 10]) -> Option<i32> {
        let [year, month, day] = three_pairs(word(date, 2), b'-')?;
        let (tens, ones) = (usize::from(date[0] ^ b'0'), usize::from(date[1] ^ b'0'));
        if tens > 9 || ones > 9 || month.wrapping_sub(1) > 11 {
            return None;
        }
        let year = tens * 1000 + ones * 100 + year;
        match self.0.get((year * 12 + month - 1).wrapping_sub(Self::FIRST_YEAR * 12)..) {
            Some([first, next, ..]) => {
                (day.wrapping_sub(1) < (next - first) as usize).then_some(first + day as i32 - 1)
            }
            _ => days_from_civil(year as i32, month as u32, day as u32),
        }
    }
}

/// The numbers of `12-34-56`.
#[inline(always)]
fn three_pairs(characters: u64, separator: u8) -> Option<[usize; 3]> {
    const SEPARATORS: u64 = u64::from_le_bytes([0, 0, 0xff, 0, 0, 0xff, 0, 0]);
    let digits = characters ^ u64::from_le_bytes([b'0', b'0', separator, b'0', b'0', separator, b'0', b'0']);
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8).to_le_bytes();
    (non_digits(digits) | digits & SEPARATORS == 0).then_some([
        pairs[0].into(),
        pairs[3].into(),
        pairs[6].into(),
    ])
}
