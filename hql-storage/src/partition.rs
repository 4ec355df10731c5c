//! The `key=value` folders of a partitioned table.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What stands for a NULL or empty value in a folder's name.
pub const DEFAULT_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// The keys of one partition and their values, in the table's order. Displays as its [`path`](Self::path).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PartitionSpec(Vec<(String, String)>);

impl PartitionSpec {
    /// Pairs keys with unescaped values. An empty value becomes [`DEFAULT_PARTITION`].
    pub fn new(
        keys: impl IntoIterator<Item = impl AsRef<str>>,
        values: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let pairs = keys.into_iter().zip(values).map(|(key, value)| {
            let value = if value.as_ref().is_empty() { DEFAULT_PARTITION } else { value.as_ref() };
            (key.as_ref().to_lowercase(), value.to_owned())
        });
        Self(pairs.collect())
    }

    /// Reads `year=2024/city=a%2Fb`; `None` if some part is not `key=value`.
    pub fn parse(path: &str) -> Option<Self> {
        let pairs = path.split('/').map(|part| {
            let (key, value) =
                part.split_once('=').filter(|(key, value)| !key.is_empty() && !value.is_empty())?;
            Some((unescape_path_name(key).to_lowercase(), unescape_path_name(value)))
        });
        pairs.collect::<Option<_>>().map(Self)
    }

    /// The folder's path from the table's folder, which is also the partition's name.
    pub fn path(&self) -> String {
        // After `key=`, `.` and `..` are plain names, which Hive leaves as they are.
        let escape = |value: &str| {
            if matches!(value, "." | "..") { value.to_owned() } else { escape_path_name(value) }
        };
        let parts = self.0.iter().map(|(key, value)| [escape_path_name(key), escape(value)].join("="));
        parts.collect::<Vec<_>>().join("/")
    }

    /// The keys, in lower case.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    /// The values, unescaped.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, value)| value.as_str())
    }
}

impl fmt::Display for PartitionSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path())
    }
}

/// Makes `name` one part of a path, writing as `%XX` the characters that Hive does.
pub fn escape_path_name(name: &str) -> String {
    // Hive leaves these two as they are, and so lets a name reach outside its folder.
    let is_special = matches!(name, "." | "..");
    let mut escaped = String::with_capacity(name.len());
    for character in name.chars() {
        if is_special || character.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(character) {
            escaped.push_str(&format!("%{:02X}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Reverses [`escape_path_name`]. A `%` without two hexadecimal digits stands for itself.
///
/// Tools other than Hive also escape the bytes of characters outside ASCII, and those are read as UTF-8.
pub fn unescape_path_name(name: &str) -> String {
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(name.len());
    let mut rest = name.as_bytes();
    while let [first, after @ ..] = rest {
        if let (b'%', [high, low, after @ ..]) = (first, after)
            && let (Some(high), Some(low)) = (digit(high), digit(low))
        {
            bytes.push(high << 4 | low);
            rest = after;
        } else {
            bytes.push(*first);
            rest = after;
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| name.to_owned())
}
