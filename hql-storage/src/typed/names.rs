//! Finds a column in a file that was written before it was renamed.

use std::collections::HashMap;

/// The position of each of a file's fields, by the name that its column has after the renames.
///
/// `renames` has each former name of a column with the name that it was given, oldest first.
pub fn present_names<'a>(
    renames: &[(String, String)],
    fields: impl IntoIterator<Item = &'a str>,
) -> HashMap<String, usize> {
    let written: Vec<_> = fields.into_iter().map(str::to_lowercase).collect();
    let mut names: HashMap<_, _> = written.iter().cloned().zip(0..written.len()).rev().collect();
    for (from, to) in renames {
        let Some(index) = names.remove(from) else { continue };
        // A file that has the new name is newer than the rename, so the field is another column
        // that has since taken one of the old names.
        let name = if names.contains_key(to) { &written[index] } else { to };
        names.entry(name.clone()).or_insert(index);
    }
    names
}
