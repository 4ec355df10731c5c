//! A line for each row, with one character between the values.

use hql_exec::Column;

use super::{Layout, Page};

/// What is done about values that would break the line up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    None,
    /// Line ends become `\n` and `\r`.
    EscapeLineEnds,
    /// A value with a separator, a quote or a line end goes in quotes, its own quotes doubled.
    Quote,
}

pub struct Delimited {
    pub separator: u8,
    pub protection: Protection,
}

impl Delimited {
    pub fn header(&self, columns: &[Column], out: &mut Vec<u8>) {
        self.line(columns, out, |column, out| out.extend_from_slice(column.name.as_bytes()));
    }

    fn line<T>(&self, values: &[T], out: &mut Vec<u8>, write: impl Fn(&T, &mut Vec<u8>)) {
        for value in values {
            let start = out.len();
            write(value, out);
            if self.protection != Protection::None {
                self.protect(out, start);
            }
            out.push(self.separator);
        }
        if !values.is_empty() {
            out.pop();
        }
        out.push(b'\n');
    }

    /// Rewrites the value at the end of `out`, in the rare case that it needs it.
    fn protect(&self, out: &mut Vec<u8>, start: usize) {
        let quotes = self.protection == Protection::Quote;
        let is_unsafe =
            |byte: &u8| matches!(byte, b'\n' | b'\r') || (quotes && [b'"', self.separator].contains(byte));
        if !out[start..].iter().any(is_unsafe) {
            return;
        }
        let value = out.split_off(start);
        out.extend(quotes.then_some(b'"'));
        for byte in value {
            match (byte, quotes) {
                (b'"', true) => out.extend_from_slice(b"\"\""),
                (b'\n', false) => out.extend_from_slice(b"\\n"),
                (b'\r', false) => out.extend_from_slice(b"\\r"),
                _ => out.push(byte),
            }
        }
        out.extend(quotes.then_some(b'"'));
    }
}

impl Layout for Delimited {
    fn rows(&mut self, page: &Page, out: &mut Vec<u8>) {
        for row in 0..page.rows {
            self.line(&page.columns, out, |column, out| column.write(row, out));
        }
    }
}
