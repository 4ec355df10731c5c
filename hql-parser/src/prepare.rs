//! One quick pass before the grammar: blanks comments, and finds what is unclosed or nested too deep.

use crate::ast::Span;
use crate::lexical::{Kind, Token, tokens};
use crate::{Error, ErrorKind, MAX_NESTING, Quoting, Result};

/// The text that the grammar reads. Every token keeps its place, so spans hold in the original.
pub(crate) struct Prepared {
    pub text: String,
    /// How deep its brackets and `CASE`s go.
    pub nesting: usize,
    /// The innermost bracket that is never closed.
    pub unclosed: Option<Span>,
}

pub(crate) fn prepare(source: &str, quoting: Quoting) -> Result<Prepared> {
    let mut text = String::with_capacity(source.len());
    let mut open: Vec<Token> = Vec::new();
    let mut nesting = 0;
    let mut previous = "";
    for token in tokens(source, 0) {
        check_closed(&token)?;
        pad(&mut text, ' ', token.span.start);
        match token.kind {
            Kind::Comment => continue,
            Kind::String if quoting == Quoting::Standard && token.text.starts_with('"') => {
                text.push('`');
                pad(&mut text, '_', token.span.end - 1);
                text.push('`');
            }
            _ => text.push_str(token.text),
        }
        let is_keyword = |word: &str| previous != "." && token.text.eq_ignore_ascii_case(word);
        if matches!(token.text, "(" | "[") || is_keyword("case") {
            open.push(token);
            nesting = nesting.max(open.len());
        } else if matches!(token.text, ")" | "]") || is_keyword("end") {
            open.pop();
        }
        if nesting > MAX_NESTING {
            return Err(Error::nested_too_deep(token.span));
        }
        previous = token.text;
    }
    let unclosed = open.iter().rfind(|token| token.kind == Kind::Symbol).map(|token| token.span);
    Ok(Prepared { text, nesting, unclosed })
}

fn pad(text: &mut String, filler: char, length: usize) {
    text.extend(std::iter::repeat_n(filler, length - text.len()));
}

fn check_closed(token: &Token) -> Result<()> {
    let what = match token.kind {
        _ if token.closed => return Ok(()),
        Kind::String => "string",
        Kind::QuotedName => "quoted name",
        _ => "comment",
    };
    Err(Error::new(ErrorKind::Unclosed(what), Span::new(token.span.start, token.span.start + 1)))
}
