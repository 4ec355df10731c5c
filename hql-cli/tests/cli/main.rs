//! Tests of the `hql` program, run as a user runs it.

mod crowd;
mod dfs;
mod flags;
mod formats;
mod kills;
mod places;
mod sandbox;
mod scripts;
mod serve;
mod signals;
mod suite;
mod test_command;
mod tools;
mod walk_through;
