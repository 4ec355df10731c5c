//! Where a file or a folder is. Touches no file system.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// An absolute path, local (`/data/t`) or remote (`s3a://bucket/t`), with no `.`, `..` or empty part.
///
/// The text is taken as it stands: `%2F` in a partition's folder is three characters of its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Location(String);

impl Location {
    /// Reads `/a/b`, `file:/a/b`, `file:///a/b` or `scheme://authority/a/b`.
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = |reason| Error::InvalidLocation { text: text.to_owned(), reason };
        let (scheme, rest) = split_scheme(text).unwrap_or(("file", text));
        let (authority, path) = match rest.strip_prefix("//") {
            Some(rest) if !text.starts_with('/') => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            _ if rest.starts_with('/') => ("", rest),
            _ => return Err(invalid("it is not an absolute path")),
        };
        let root = match scheme.to_ascii_lowercase().as_str() {
            "file" if matches!(authority, "" | "localhost") => "/".to_owned(),
            "file" => return Err(invalid("a local path is written file:/path or file:///path")),
            scheme if holds_credentials(scheme, authority, path) => {
                let reason =
                    "credentials do not belong in a path, which is stored and shown; use the fs.* settings";
                return Err(Error::InvalidLocation { text: format!("{scheme}://"), reason });
            }
            scheme => format!("{scheme}://{authority}/"),
        };
        Ok(Self(root).join(path))
    }

    /// A local path; a relative one starts at the current folder.
    pub fn local(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let absolute = std::path::absolute(path).map_err(|error| Error::io("find", path.display(), error))?;
        Self::parse(absolute.to_str().ok_or_else(|| Error::not_unicode(&absolute))?)
    }

    /// Whether `text` starts with a scheme and a slash, as `file:/a` and `hdfs://nn/a` do.
    pub fn has_scheme(text: &str) -> bool {
        split_scheme(text).is_some()
    }

    /// This location followed by `relative`, in which `..` goes up. Escape a name that a user chose with
    /// [`escape_path_name`](crate::escape_path_name) first.
    pub fn join(&self, relative: &str) -> Self {
        let root = self.root_length();
        let mut text = String::with_capacity(self.0.len() + relative.len() + 1);
        text.push_str(&self.0);
        for part in relative.split('/') {
            match part {
                "" | "." => {}
                ".." => text.truncate(text.rfind('/').unwrap_or(0).max(root)),
                _ => {
                    if text.len() > root {
                        text.push('/');
                    }
                    text.push_str(part);
                }
            }
        }
        Self(text)
    }

    /// The folder that holds this; `None` for a root.
    pub fn parent(&self) -> Option<Self> {
        (self.0.len() > self.root_length()).then(|| self.join(".."))
    }

    /// This location, its parent, and so on up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// The last part of the path; empty for a root.
    pub fn name(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }

    /// Whether Hive ignores a file or folder of this name, which starts with `.` or `_`.
    pub fn is_hidden(&self) -> bool {
        self.name().starts_with(['.', '_'])
    }

    /// The path from `base` to here: empty if they are equal, `None` if this is outside `base`.
    pub fn strip_prefix(&self, base: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(&base.0)?;
        if rest.is_empty() || base.0.ends_with('/') { Some(rest) } else { rest.strip_prefix('/') }
    }

    /// Whether this is `base` or inside it.
    pub fn starts_with(&self, base: &Self) -> bool {
        self.strip_prefix(base).is_some()
    }

    /// The scheme of a remote location; `None` for a local one.
    pub fn scheme(&self) -> Option<&str> {
        split_scheme(&self.0).map(|(scheme, _)| scheme)
    }

    /// Whether it is on another machine.
    pub fn is_remote(&self) -> bool {
        !self.0.starts_with('/')
    }

    /// `/`, or `scheme://authority/`.
    pub fn root(&self) -> Self {
        Self(self.0[..self.root_length()].to_owned())
    }

    /// The bucket or host of a remote location.
    pub(crate) fn authority(&self) -> &str {
        self.0.split('/').nth(2).unwrap_or_default()
    }

    /// What follows the authority, from its slash on.
    pub(crate) fn path(&self) -> &str {
        &self.0[self.root_length() - 1..]
    }

    pub(crate) fn with_root(&self, scheme: &str, authority: &str) -> Self {
        Self(format!("{scheme}://{authority}{}", self.path()))
    }

    /// The path of a local location.
    pub fn local_path(&self) -> Option<&Path> {
        self.0.starts_with('/').then(|| Path::new(&self.0))
    }

    /// The text, in which a local location has no scheme.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text as Hive prints it, in which a local location starts with `file:`.
    pub fn uri(&self) -> String {
        if self.local_path().is_some() { format!("file:{self}") } else { self.0.clone() }
    }

    /// The length of `/` or of `scheme://authority/`.
    fn root_length(&self) -> usize {
        if self.0.starts_with('/') { 1 } else { self.0.split_inclusive('/').take(3).map(str::len).sum() }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// `s3a://KEY:SECRET@bucket`, where the secret may hold a slash. Azure's `container@account` has no colon.
fn holds_credentials(scheme: &str, authority: &str, path: &str) -> bool {
    match authority.split_once('@') {
        Some((user, _)) => user.contains(':'),
        None => scheme.starts_with("s3") && authority.contains(':') && path.contains('@'),
    }
}

fn split_scheme(text: &str) -> Option<(&str, &str)> {
    if !text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return None;
    }
    let (scheme, rest) = text.split_once(':')?;
    let is_scheme = scheme.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.'));
    (is_scheme && rest.starts_with('/')).then_some((scheme, rest))
}
