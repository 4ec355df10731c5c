//! Labels, as people write them, to names of columns.

use std::collections::{HashMap, HashSet};

use hql_parser::Column;

/// A different name for each label: `Zip Code` becomes `zip_code`, and a second one `zip_code_2`.
pub(super) fn column_names<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let plain: Vec<_> =
        labels.into_iter().enumerate().map(|(index, label)| plain_name(label, index)).collect();
    let (mut taken, mut uses) = (plain.iter().cloned().collect::<HashSet<_>>(), HashMap::new());
    let distinct = |name: &String| {
        let count = uses.entry(name.clone()).or_insert(0);
        loop {
            *count += 1;
            let numbered = format!("{name}_{count}");
            match count {
                1 => return name.clone(),
                _ if taken.insert(numbered.clone()) => return numbered,
                _ => {}
            }
        }
    };
    plain.iter().map(distinct).collect()
}

/// The name for one label.
pub(super) fn column_name(label: &str) -> String {
    plain_name(label, 0)
}

/// The name of the column at `index`, if that has no label.
pub(super) fn unlabelled(index: usize) -> String {
    format!("col{}", index + 1)
}

fn plain_name(label: &str, index: usize) -> String {
    let is_accent = |c: char| ('\u{300}'..='\u{36f}').contains(&c);
    let label = label.to_lowercase().replace('%', " pct ");
    let words = label.split(|c: char| !(c.is_alphanumeric() || c == '_' || is_accent(c)));
    match words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_") {
        name if name.is_empty() => unlabelled(index),
        name if name.starts_with(|first: char| first.is_ascii_digit()) => format!("col_{name}"),
        name => name,
    }
}

/// Finds columns by name or else, since `userId` and `User ID` mean the same, by letters and digits alone.
pub(super) struct Matcher<'a>(HashMap<String, &'a Column>);

impl<'a> Matcher<'a> {
    pub fn new(columns: impl IntoIterator<Item = &'a Column>) -> Self {
        let columns: Vec<_> = columns.into_iter().collect();
        let loosely = columns.iter().rev().map(|column| (letters(&column.name), *column));
        Self(loosely.chain(columns.iter().map(|column| (column.name.to_lowercase(), *column))).collect())
    }

    pub fn find(&self, name: &str) -> Option<&'a Column> {
        self.0.get(&name.to_lowercase()).or_else(|| self.0.get(&letters(name))).copied()
    }
}

fn letters(name: &str) -> String {
    column_name(name).replace('_', "")
}
