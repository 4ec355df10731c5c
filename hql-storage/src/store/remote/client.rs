//! What the clients of all remote stores share: keys, patience, and errors that give no credential away.

use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, io};

use object_store::path::Path;
use object_store::{ClientConfigKey, ObjectMeta, RetryConfig};
use regex::Regex;

use crate::{Entry, Location};

/// Time enough for one request to carry 64 MB over a slow line, or to copy 5 GB.
pub(super) const TIMEOUT: (ClientConfigKey, &str) = (ClientConfigKey::Timeout, "10m");

/// Retries broken connections, time-outs, throttling and server errors, with growing pauses.
pub(super) fn retries(limit: Option<&str>) -> io::Result<RetryConfig> {
    let limit =
        limit.map_or(Ok(7), str::parse).map_err(|_| io::Error::other("a retry limit is a whole number"))?;
    Ok(RetryConfig {
        max_retries: limit,
        retry_timeout: Duration::from_secs(15 * 60),
        ..RetryConfig::default()
    })
}

/// The variables that start with `prefix` and mean something to a client.
pub(super) fn environment<K: std::str::FromStr>(prefix: &str) -> Vec<(K, String)> {
    let known = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        let name = name.to_str().filter(|name| name.starts_with(prefix))?;
        Some((
            name.to_ascii_lowercase().parse().ok()?,
            value.into_string().ok().filter(|value| !value.is_empty())?,
        ))
    };
    env::vars_os().filter_map(known).collect()
}

/// Whether this machine is one of a cloud's. Anywhere else, to ask for the machine's role is only to wait.
pub(super) fn runs_at(vendor: &str) -> bool {
    let files =
        ["sys_vendor", "bios_version"].map(|file| fs::read_to_string(format!("/sys/class/dmi/id/{file}")));
    files.into_iter().flatten().any(|text| text.to_lowercase().contains(vendor))
}

/// A location's key in its bucket.
pub(super) fn key(location: &Location) -> io::Result<Path> {
    // Hive escaped this name already; `Path::from` would escape it twice.
    Path::parse(location.path()).map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))
}

pub(super) fn file_entry(root: &Location, object: &ObjectMeta) -> Entry {
    Entry {
        location: root.join(object.location.as_ref()),
        size: object.size,
        modified: object.last_modified.into(),
        is_folder: false,
        is_link: false,
    }
}

pub(super) fn failure(error: object_store::Error) -> io::Error {
    use object_store::Error;
    let kind = match &error {
        Error::NotFound { .. } => io::ErrorKind::NotFound,
        Error::AlreadyExists { .. } => io::ErrorKind::AlreadyExists,
        Error::PermissionDenied { .. } | Error::Unauthenticated { .. } => io::ErrorKind::PermissionDenied,
        _ => io::ErrorKind::Other,
    };
    io::Error::new(kind, explain(&error))
}

/// The server's verdict, or else the failure with its first cause.
///
/// A refusal's body repeats the key and the token that it refuses, and a URL's query may be a signature.
pub(super) fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    static VERDICT: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"<Code>([^<]*)</Code>\s*<Message>([^<\n]*)").ok());
    static QUERY_OR_BODY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?s)<.*|\?[^\s)]*").ok());

    let mut text = error.to_string();
    if let Some(verdict) = VERDICT.as_ref().and_then(|pattern| pattern.captures(&text)) {
        return format!("{} ({})", verdict[2].trim_end_matches('.'), &verdict[1]);
    }
    let cause = std::iter::successors(error.source(), |cause| cause.source()).last().map(ToString::to_string);
    text.extend(cause.filter(|cause| !text.contains(cause)).map(|cause| format!(": {cause}")));
    QUERY_OR_BODY
        .as_ref()
        .map(|pattern| pattern.replace_all(&text, "").trim_end_matches([':', ' ']).into())
        .unwrap_or_default()
}
