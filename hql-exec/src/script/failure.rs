//! A failed statement of a script, shown with its place.

use std::fmt;

use hql_parser::Span;

use super::Script;
use crate::Error;

/// How many characters of a long line are shown on each side of the fault.
const CONTEXT: usize = 70;

/// An error and where it is in a script. It displays as the command line prints it:
///
/// ```text
/// FAILED: SemanticException Table not found visit
///  --> report.hql:2:22
///   |
/// 2 | select count(*) from visit
///   |                      ^^^^^
/// help: did you mean visits?
/// ```
#[derive(Debug)]
pub struct Failure {
    /// What went wrong.
    pub error: Error,
    /// The fault itself, or else the start of its statement.
    pub place: Place,
}

/// A place in a script. It displays as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The script's name.
    pub script: String,
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1, with the statement's variables filled in.
    pub column: usize,
    excerpt: Option<Excerpt>,
}

/// The line of a fault, in two parts: before the fault, and from it on.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    before: String,
    after: String,
    /// The characters of `after` that are at fault.
    marked: usize,
}

impl Place {
    pub(crate) fn at(script: &Script, line: usize, column: usize) -> Self {
        Self { script: script.name.clone(), line, column, excerpt: None }
    }

    /// Where the span of an error is in a statement that is no part of a script.
    pub fn in_statement(statement: &str, span: Span) -> Self {
        Self::find(&Script::new("", ""), 0, statement, Some(span))
    }

    /// Finds `span` of `statement`, which stands at byte `offset` of `script`.
    pub(crate) fn find(script: &Script, offset: usize, statement: &str, span: Option<Span>) -> Self {
        let span = span.filter(|span| statement.is_char_boundary(span.start));
        let (head, tail) = statement.split_at(span.map_or(0, |span| span.start));
        let earlier = &script.text[..offset];
        let before = match head.rsplit_once('\n') {
            Some((_, line)) => line.to_owned(),
            None => format!("{}{head}", earlier.rsplit('\n').next().unwrap_or_default()),
        };
        let column = before.chars().count() + 1;
        let whole_line = format!("{before}{}", tail.lines().next().unwrap_or_default());
        let excerpt = span.filter(|_| crate::hide_secrets(&whole_line) == whole_line).map(|span| {
            let after = tail.lines().next().unwrap_or_default();
            let marked = after.char_indices().take_while(|(at, _)| span.start + at < span.end).count();
            let cut = column.saturating_sub(CONTEXT + 1);
            Excerpt {
                before: format!("{}{}", ellipsis(cut > 0), printable(before.chars().skip(cut))),
                after: printable(after.chars().take(CONTEXT)) + ellipsis(after.chars().count() > CONTEXT),
                marked: marked.clamp(1, CONTEXT),
            }
        });
        let line = script.first_line + earlier.matches('\n').count() + head.matches('\n').count();
        Self { script: script.name.clone(), line, column, excerpt }
    }
}

fn ellipsis(is_cut: bool) -> &'static str {
    if is_cut { "..." } else { "" }
}

/// Tabs and other control characters would move the text away from its caret.
fn printable(text: impl Iterator<Item = char>) -> String {
    text.map(|c| if c.is_control() { ' ' } else { c }).collect()
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.script, self.line, self.column)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.place.line.to_string();
        let margin = " ".repeat(line.len());
        write!(f, "FAILED: {}\n{margin}--> {}", self.error, self.place)?;
        if let Some(Excerpt { before, after, marked }) = &self.place.excerpt {
            let indent = " ".repeat(unicode_width::UnicodeWidthStr::width(before.as_str()));
            write!(f, "\n{margin} |\n{line} | {before}{after}\n{margin} | {indent}{}", "^".repeat(*marked))?;
        }
        self.error.help().map_or(Ok(()), |help| write!(f, "\nhelp: {help}"))
    }
}

impl std::error::Error for Failure {}
