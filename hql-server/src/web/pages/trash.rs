//! What statements have removed, and bringing it back.

use axum::extract::{Path, Query};
use axum::response::{Redirect, Response};
use hql_exec::Session;
use hql_exec::inspect::Trashed;
use maud::{Markup, html};
use serde::Deserialize;

use super::drop::question;
use crate::web::Refusal;
use crate::web::layout::{Page, Section};
use crate::web::visit::{Visit, blocking};
use crate::web::widgets::{Icon, Paging, empty, heading, size, time};

#[derive(Deserialize)]
pub(in crate::web) struct After {
    /// What the visitor has just done.
    done: Option<Deed>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Deed {
    Drop,
    Restore,
}

pub(in crate::web) async fn page(
    visit: Visit,
    Query(after): Query<After>,
    Query(paging): Query<Paging>,
) -> Response {
    visit.page(move |visit, session| draw(visit, session, after.done, paging)).await
}

/// Restoring anything but a drop replaces rows, and so is confirmed first.
pub(in crate::web) async fn ask(visit: Visit, Path(id): Path<u64>) -> Response {
    let draw = move |visit: &Visit, session: &mut Session| {
        visit.check_may_write()?;
        let entry = session.trash()?.into_iter().find(|entry| entry.id == id);
        let entry = entry.ok_or_else(|| Refusal::not_found(format!("Entry {id} is not in the trash")))?;
        let explanation = html! {
            p {
                "This brings back what the statement removed. Files that have taken its place go to the trash."
            }
            pre.hiveql { (entry.statement) }
        };
        let title = format!("Restore {}?", entry.name);
        let content = question(&title, explanation, "/trash", html! { button.primary { "Restore" } });
        Ok(Page::new(Section::Trash, title, content))
    };
    visit.page(draw).await
}

pub(in crate::web) async fn restore(visit: Visit, Path(id): Path<u64>) -> Result<Redirect, Refusal> {
    visit.check_may_write()?;
    blocking(move || visit.change(format!("RESTORE TRASH {id}"))).await?;
    Ok(Redirect::to("/trash?done=restore"))
}

fn draw(visit: &Visit, session: &Session, done: Option<Deed>, paging: Paging) -> Result<Page, Refusal> {
    let mut entries = session.trash()?;
    entries.reverse();
    let about = "What statements have dropped, overwritten or deleted, until it expires.";
    let content = html! {
        (heading(&[], "Trash", Some(about), html! {}))
        @match done {
            Some(Deed::Drop) => p.notice.good role="status" { "Dropped. If that was a mistake, restore it here." },
            Some(Deed::Restore) => p.notice.good role="status" { "Restored. " a href="/" { "Go to the tables" } },
            None => {}
        }
        section.card {
            @if entries.is_empty() {
                (empty(Icon::Trash, "The trash is empty", html! {
                    p { "After a DROP, a TRUNCATE, an overwrite, an UPDATE or a DELETE, you can undo it here." }
                }))
            } @else {
                .scroll { table {
                    thead {
                        tr {
                            th { "Name" } th { "Statement" } th.number { "Size" }
                            th { "Removed" } th { "Expires" } th {}
                        }
                    }
                    tbody { @for entry in paging.of(&entries, Paging::LENGTH) { (row(visit, session, entry)) } }
                } }
                (paging.pager("/trash", entries.len(), Paging::LENGTH))
            }
        }
    };
    Ok(Page::new(Section::Trash, "Trash", content))
}

fn row(visit: &Visit, session: &Session, entry: &Trashed) -> Markup {
    let url = format!("/trash/{}", entry.id);
    html! {
        tr {
            td.name { (entry.name) }
            td { code.hiveql { (entry.statement) } }
            td.number { (size(entry.bytes)) }
            td.faint { (time(entry.removed, session.zone())) }
            td.faint { (time(entry.expires, session.zone())) }
            td.number {
                @if visit.may_write() && entry.is_drop {
                    form method="post" action=(url) { button.small { "Restore" } }
                } @else if visit.may_write() {
                    a.button.small href=(url) { "Restore…" }
                }
            }
        }
    }
}
