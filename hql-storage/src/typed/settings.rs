//! Reads a format's properties, whose names may be in any letter case.

use crate::{Error, Properties, Result};

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a>(pub &'a Properties);

impl<'a> Settings<'a> {
    /// An empty value counts as none.
    pub(crate) fn get(self, name: &str) -> Option<&'a str> {
        let found = self.0.iter().rev().filter(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.trim()).find(|value| !value.is_empty())
    }

    pub(crate) fn flag(self, name: &str, default: bool) -> bool {
        self.get(name).map_or(default, |value| value.eq_ignore_ascii_case("true"))
    }

    /// A whole number of `units`.
    pub(crate) fn number(self, name: &str, units: &str) -> Result<Option<usize>> {
        let invalid = |value| Error::invalid_property(name, value, format!("it must be a number of {units}"));
        self.get(name).map(|value| value.parse().map_err(|_| invalid(value))).transpose()
    }
}
