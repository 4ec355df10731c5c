//! The entry points: text in, a tree out.

use crate::ast::{Expr, Query, Span, Statement};
use crate::{Error, HiveType, Result};

/// How names are quoted: Hive's `hive.support.quoted.identifiers`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quoting {
    /// Backticks quote any name.
    #[default]
    Column,
    /// Backticks hold a name or a regular expression over column names.
    None,
    /// Double quotes quote names too, and no longer strings.
    Standard,
}

/// The settings that change how text is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub quoting: Quoting,
}

/// Parses one statement or command, with or without its semicolon.
pub fn parse_statement(text: &str) -> Result<Statement> {
    parse_statement_with(text, Options::default())
}

/// [`parse_statement`] under other settings.
pub fn parse_statement_with(text: &str, _options: Options) -> Result<Statement> {
    Err(pending(text))
}

/// Parses a query, such as the text of a view.
pub fn parse_query(text: &str) -> Result<Query> {
    Err(pending(text))
}

/// Parses an expression, such as the text of a constraint.
pub fn parse_expr(text: &str) -> Result<Expr> {
    Err(pending(text))
}

pub(crate) fn parse_type(text: &str) -> Result<HiveType> {
    Err(pending(text))
}

fn pending(text: &str) -> Error {
    Error::invalid("not supported", Span::new(0, text.len())).with_help("")
}
