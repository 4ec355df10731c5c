//! Completes keywords, functions, settings, databases, tables, and the columns of the tables that a statement names.

use hql_catalog::TableName;
use hql_exec::Session;
use reedline::{Completer, CompletionResult, Span, Suggestion};

use super::Shared;

/// The words that a table's name follows.
const BEFORE_TABLE: &[&str] = &[
    "from",
    "join",
    "table",
    "into",
    "describe",
    "desc",
    "formatted",
    "extended",
    "partitions",
    "update",
    "view",
];

pub(super) struct Names(pub Shared);

impl Completer for Names {
    fn complete(&mut self, text: &str, cursor: usize) -> CompletionResult {
        let before = text.get(..cursor).unwrap_or(text);
        let earlier = before.trim_end_matches(is_name_part);
        let previous = earlier.split_whitespace().next_back().unwrap_or_default().to_lowercase();
        let word = &before[earlier.len()..];
        let session = self.0.session();

        let (typed, mut names) = match (previous.as_str(), word.rsplit_once('.')) {
            ("set" | "reset", _) if earlier.split_whitespace().count() == 1 => {
                (word, session.settings().all().into_keys().map(str::to_owned).collect())
            }
            ("use" | "database" | "schema", _) => (word, databases(&session)),
            (_, Some((qualifier, typed))) => match tables(&session, &qualifier.to_lowercase()) {
                tables if tables.is_empty() => (typed, columns(&session, text)),
                tables => (typed, tables),
            },
            (previous, None) if BEFORE_TABLE.contains(&previous) => {
                let names = [tables(&session, session.database()), databases(&session)].concat();
                let is_known = names.iter().any(|name| starts_with(name, word));
                (word, if is_known { names } else { keywords(word) })
            }
            _ => (
                word,
                [columns(&session, text), tables(&session, session.database()), functions(), keywords(word)]
                    .concat(),
            ),
        };
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| starts_with(name, typed) && seen.insert(name.to_lowercase()));
        let span = Span::new(before.len() - typed.len(), before.len());
        let suggestions = names.into_iter().map(|value| Suggestion { value, span, ..Suggestion::default() });
        CompletionResult::fresh(suggestions.collect::<Vec<_>>())
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.')
}

fn starts_with(name: &str, typed: &str) -> bool {
    name.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed))
}

/// Every keyword, in the letter case of what has been typed.
fn keywords(typed: &str) -> Vec<String> {
    let spell = if typed.starts_with(char::is_lowercase) { str::to_lowercase } else { str::to_uppercase };
    hql_parser::keywords().map(spell).collect()
}

fn functions() -> Vec<String> {
    let names = hql_functions::functions().flat_map(|function| function.names());
    names.filter(|name| name.starts_with(char::is_alphabetic)).map(str::to_owned).collect()
}

// A catalog that cannot be read offers nothing; the next statement will say why.

fn databases(session: &Session) -> Vec<String> {
    session.catalog().database_names().unwrap_or_default()
}

fn tables(session: &Session, database: &str) -> Vec<String> {
    session.catalog().tables(database).into_iter().flatten().map(|table| table.name).collect()
}

/// The columns of every table whose name is in `text`, before the cursor or after it.
fn columns(session: &Session, text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let words: std::collections::BTreeSet<_> = text.split(|c| !is_name_part(c)).collect();
    let table = |word: &str| {
        let (database, name) = word.split_once('.').unwrap_or((session.database(), word));
        session.catalog().table(&TableName::new(database, name)).ok().flatten()
    };
    let mut names = Vec::new();
    for table in words.into_iter().filter_map(table) {
        names.extend(table.columns.iter().chain(&table.partition_keys).map(|column| column.name.clone()));
    }
    names
}
