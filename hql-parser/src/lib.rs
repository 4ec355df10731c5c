//! HiveQL text to a typed syntax tree.

pub mod ast;
mod error;
mod keywords;
mod lexical;
mod parse;
mod script;
mod types;
mod variables;

pub use ast::Span;
pub use error::{Error, ErrorKind, Result};
pub use keywords::{is_reserved, keywords, quote_name};
pub use parse::{Options, Quoting, parse_expr, parse_query, parse_statement, parse_statement_with};
pub use script::{Piece, is_complete, split_script};
pub use types::{Column, HiveType};
pub use variables::{Substituted, substitute};
