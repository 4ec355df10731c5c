//! `CREATE`, `ALTER` and `DROP INDEX`.

use super::Node;
use crate::Result;
use crate::ast::{CreateIndex, IndexAction, IndexStatement};
use crate::grammar::Rule;

pub(super) fn index_statement(node: Node) -> Result<IndexStatement> {
    let action = match node.rule() {
        Rule::create_index => IndexAction::Create(create_index(&node)?),
        Rule::drop_index => IndexAction::Drop { if_exists: node.has(Rule::if_exists) },
        _ if node.has(Rule::REBUILD) => IndexAction::Rebuild(node.partition()?),
        _ => IndexAction::SetProperties(node.properties()?),
    };
    Ok(IndexStatement { name: node.ident()?, table: node.object_name()?, action })
}

fn create_index(node: &Node) -> Result<CreateIndex> {
    Ok(CreateIndex {
        if_not_exists: node.has(Rule::if_not_exists),
        columns: node.ident_list()?,
        handler: node.string()?,
        handler_span: node.get(Rule::string)?.span(),
        deferred: node.has(Rule::DEFERRED),
        properties: node.properties()?,
        comment: node.clause_string(Rule::comment)?,
        table_clause: node.find(Rule::index_table).map(|clause| clause.span()),
    })
}
