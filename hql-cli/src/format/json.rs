//! Beeline's `json` and `jsonfile`: an object for each row.

use hql_exec::{Column, HiveType};

use super::{Layout, Page};

pub struct Json {
    /// Each column's `"name":`, and whether its values go without quotes.
    columns: Vec<(Vec<u8>, bool)>,
    is_document: bool,
    is_first: bool,
}

impl Json {
    /// `{"resultset":[{…},{…}]}`
    pub fn document(columns: &[Column], out: &mut Vec<u8>) -> Self {
        out.extend_from_slice(b"{\"resultset\":[");
        Self { is_document: true, ..Self::lines(columns) }
    }

    /// `{…}` on each line.
    pub fn lines(columns: &[Column]) -> Self {
        let describe = |column: &Column| {
            let mut key = Vec::new();
            write_string(column.name.as_bytes(), &mut key);
            key.push(b':');
            (key, column.data_type.is_numeric() || column.data_type == HiveType::Boolean)
        };
        Self { columns: columns.iter().map(describe).collect(), is_document: false, is_first: true }
    }
}

impl Layout for Json {
    fn rows(&mut self, page: &Page, out: &mut Vec<u8>) {
        let mut value = Vec::new();
        for row in 0..page.rows {
            if self.is_document && !std::mem::take(&mut self.is_first) {
                out.push(b',');
            }
            out.push(b'{');
            for (index, (column, (key, is_bare))) in page.columns.iter().zip(&self.columns).enumerate() {
                out.extend((index > 0).then_some(b','));
                out.extend_from_slice(key);
                value.clear();
                column.write(row, &mut value);
                match value.as_slice() {
                    _ if column.is_null(row) => out.extend_from_slice(b"null"),
                    // JSON has no such numbers.
                    b"NaN" | b"Infinity" | b"-Infinity" => write_string(&value, out),
                    _ if *is_bare => out.extend_from_slice(&value),
                    _ => write_string(&value, out),
                }
            }
            out.extend_from_slice(if self.is_document { b"}" } else { b"}\n" });
        }
    }

    fn end(&mut self, out: &mut Vec<u8>) {
        if self.is_document {
            out.extend_from_slice(b"]}\n");
        }
    }
}

fn write_string(text: &[u8], out: &mut Vec<u8>) {
    // Writing a string to memory cannot fail.
    let _ = serde_json::to_writer(out, &String::from_utf8_lossy(text));
}
