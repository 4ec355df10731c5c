//! The pest grammar. Upper-case rules are keywords.

#[derive(pest_derive::Parser)]
#[grammar = "grammar/keywords.pest"]
#[grammar = "grammar/tokens.pest"]
#[grammar = "grammar/expr.pest"]
#[grammar = "grammar/query.pest"]
#[grammar = "grammar/statement.pest"]
#[grammar = "grammar/ddl.pest"]
pub(crate) struct Grammar;

impl Rule {
    /// The word that this rule matches, if it is a keyword's.
    pub(crate) fn keyword(self) -> Option<String> {
        let name = format!("{self:?}");
        let is_keyword = !matches!(self, Rule::EOI | Rule::WHITESPACE) && !name.contains(char::is_lowercase);
        is_keyword.then(|| name.trim_end_matches('_').to_owned())
    }
}
