//! Times each layer of hql. `cargo bench -- WORD` times only what has the word in its name.

mod catalog;
mod formats;
mod functions;
mod lineitem;
mod parsing;
mod statements;
mod text_scan;

use criterion::{criterion_group, criterion_main};

criterion_group!(
    layers,
    parsing::run,
    catalog::run,
    text_scan::run,
    formats::run,
    functions::run,
    statements::run
);
criterion_main!(layers);
