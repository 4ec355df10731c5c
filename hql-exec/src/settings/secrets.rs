//! Tells which settings are credentials, and keeps them out of text that is shown or kept.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What is shown in a credential's place.
pub(super) const HIDDEN: &str = "<hidden>";

const SECRET_WORDS: [&str; 6] = ["secret", "accesskey", ".key", "token", "password", "connectionurl"];

/// Whether a setting of this name holds a credential.
pub(crate) fn is_secret(name: &str) -> bool {
    (super::is_of_a_store(name) || name.starts_with("javax.jdo."))
        && has_secret_word(&name.to_ascii_lowercase())
}

/// Whether a name, in lower case, has a word that credentials' names have.
pub(crate) fn has_secret_word(name: &str) -> bool {
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// `text` with the values of credentials, and the passwords of URLs, hidden.
///
/// ```
/// assert_eq!(hql_exec::hide_secrets("SET fs.s3a.secret.key=abc;"), "SET fs.s3a.secret.key=<hidden>;");
/// ```
pub fn hide_secrets(text: &str) -> Cow<'_, str> {
    static VALUES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let setting = r#"(?<name>[A-Za-z][A-Za-z0-9_.-]*)['"]?[ \t]*=[ \t]*['"]?"#;
        Regex::new(&format!(r#"(?<before>{setting})[^;'"\s]+|(?<scheme>://)[^/:@'"\s]+:[^@'"\s]+@"#)).ok()
    });
    // Most statements are spared even the making of the pattern.
    let may_hold_any = (text.contains("://") && text.contains('@'))
        || text.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c)).any(is_secret);
    let Some(values) = may_hold_any.then(|| VALUES.as_ref()).flatten() else { return text.into() };
    values.replace_all(text, |found: &Captures| match found.name("name") {
        Some(name) if is_secret(name.as_str()) => format!("{}{HIDDEN}", &found["before"]),
        Some(_) => format!("{}{}", &found["before"], hide_secrets(&found[0][found["before"].len()..])),
        None => format!("://{HIDDEN}@"),
    })
}
