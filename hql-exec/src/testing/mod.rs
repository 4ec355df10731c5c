//! Runs `*.test.hql` scripts, each in a throw-away warehouse. What a statement must print stands
//! under it as `-->` comments, so a test is still a valid script.
//!
//! ```
//! use hql_exec::{Options, Script, testing};
//!
//! let script = Script::new("halves", "select 7 / 2;\n--> 3.5\nselect * from nowhere;\n--> FAILED: Table not found\n");
//! let report = testing::run(&script, ".".as_ref(), &Options::default())?;
//! assert!(report.passed(), "{report}");
//! # Ok::<(), hql_exec::Error>(())
//! ```

mod compare;
mod transcript;

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use hql_parser::Piece;
use hql_storage::{Location, Store};

use self::transcript::Transcript;
use crate::script::Run;
use crate::{Ending, Error, Options, Place, Result, Script, Session};

const SUFFIX: &str = ".test.hql";
const ARROW: &str = "-->";

/// How a test script went. It displays as its mismatches.
#[derive(Debug, Default)]
pub struct Report {
    /// How many statements ran.
    pub statements: usize,
    /// The statements that did not do as expected.
    pub mismatches: Vec<Mismatch>,
}

/// A statement that did not do as expected.
#[derive(Debug)]
pub struct Mismatch {
    /// Where the statement starts.
    pub place: Place,
    /// Its text.
    pub statement: String,
    /// Lines that were expected and are missing start with `-`; those printed unexpectedly with `+`.
    pub difference: Vec<String>,
}

impl Report {
    /// Whether every statement did as expected.
    pub fn passed(&self) -> bool {
        self.mismatches.is_empty()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Mismatch { place, statement, difference } in &self.mismatches {
            writeln!(f, "{place}")?;
            statement.lines().take(8).try_for_each(|line| writeln!(f, "  {line:.200}"))?;
            difference.iter().try_for_each(|line| writeln!(f, "{line}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

/// The test scripts in a folder, at any depth and by name. A file is its own only one, whatever its name.
pub fn find(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path).map_err(|error| Error::io(path, error))?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let folder = Location::local(path)?;
    let entries = Store::default().walk(&folder)?;
    let files = entries
        .iter()
        .filter(|entry| !entry.is_folder)
        .filter_map(|entry| entry.location.strip_prefix(&folder));
    Ok(files.filter(|name| name.ends_with(SUFFIX)).map(|name| path.join(name)).collect())
}

/// Runs the test script in a file. See [`run`].
pub fn run_file(path: &Path, options: &Options) -> Result<Report> {
    run(&Script::read(path)?, &path.join(".."), options)
}

/// Runs a test script in a warehouse of its own, whatever warehouse `options` name.
///
/// `${dir}` is `folder`, `${tmp}` is an empty folder, and the time zone is UTC unless it is set.
pub fn run(script: &Script, folder: &Path, options: &Options) -> Result<Report> {
    let root = tempfile::Builder::new()
        .prefix("hql-test-")
        .tempdir()
        .map_err(|error| Error::io(std::env::temp_dir(), error))?;
    let mut session =
        open_session(&Location::local(root.path())?, &Location::local(folder)?, options.clone())?;
    let pieces: Vec<_> = hql_parser::split_script(script.text()).collect();
    let mut report = Report::default();
    for (index, piece) in pieces.iter().enumerate() {
        let end = pieces.get(index + 1).map_or(script.text().len(), |next| next.offset);
        let mut transcript = Transcript::listen(&session);
        let ending = Run::new(&mut session, &mut transcript).piece(script, *piece);
        let expand = |line| session.expand(line).map_or(line.to_owned(), |line| line.text.into_owned());
        let expected = expected_lines(piece, &script.text()[..end]).map(expand).collect();
        let difference = compare::difference(expected, &transcript);
        report.statements += 1;
        if !difference.is_empty() {
            let place = Place::find(script, piece.offset, piece.text, None);
            report.mismatches.push(Mismatch { place, statement: piece.text.to_owned(), difference });
        }
        if ending == Ending::Quit {
            break;
        }
    }
    Ok(report)
}

fn open_session(root: &Location, folder: &Location, mut options: Options) -> Result<Session> {
    let tmp = root.join("tmp");
    options.store.create_folder(&tmp)?;
    options.warehouse = Some(root.join("warehouse").uri());
    options.variables.extend([("dir".into(), folder.to_string()), ("tmp".into(), tmp.to_string())]);
    options.settings.set("hive.exec.scratchdir", root.join("scratch").as_str())?;
    if !options.settings.is_set("hive.local.time.zone") {
        options.settings.set("hive.local.time.zone", "UTC")?;
    }
    Session::with_options(options)
}

/// The text of the `-->` comments from a statement to the end of `script`.
fn expected_lines<'a>(piece: &Piece<'a>, script: &'a str) -> impl Iterator<Item = &'a str> {
    // With no semicolon, the comments are part of the statement.
    let start = if piece.terminated { piece.offset + piece.text.len() } else { piece.offset };
    let comments = script[start..]
        .lines()
        .filter_map(|line| line.trim_start_matches([' ', '\t', ';']).strip_prefix(ARROW));
    comments.map(|line| line.strip_prefix(' ').unwrap_or(line))
}
