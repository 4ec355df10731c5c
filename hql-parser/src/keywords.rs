//! The words of the language.

/// Every keyword, in upper case and in order, for completion.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    ["SELECT"].into_iter()
}

/// Whether a word needs backticks to be a name.
pub fn is_reserved(word: &str) -> bool {
    word.eq_ignore_ascii_case("select")
}

/// A name in backticks, which parses back to the same name.
pub fn quote_name(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}
