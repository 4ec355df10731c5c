//! Reads `hive-site.xml`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::Settings;
use crate::{Error, Result};

impl Settings {
    /// The settings in `hive-site.xml` of `$HIVE_CONF_DIR`, else of `$HIVE_HOME/conf`, if there is one.
    pub fn from_environment() -> Result<Self> {
        let folders = [
            env::var_os("HIVE_CONF_DIR").map(PathBuf::from),
            env::var_os("HIVE_HOME").map(|home| Path::new(&home).join("conf")),
        ];
        let mut files = folders.into_iter().flatten().map(|folder| folder.join("hive-site.xml"));
        files.find(|file| file.exists()).map_or(Ok(Self::default()), |file| Self::from_site_file(&file))
    }

    /// The settings in a file of Hadoop's `<configuration>` format.
    pub fn from_site_file(file: &Path) -> Result<Self> {
        let text = fs::read_to_string(file).map_err(|error| Error::io(file, error))?;
        let document = roxmltree::Document::parse(&text)
            .map_err(|error| Error::io(file, std::io::Error::other(error)))?;
        let mut settings = Self::default();
        for property in document.descendants().filter(|node| node.has_tag_name("property")) {
            let part = |tag| property.children().find(|node| node.has_tag_name(tag))?.text().map(str::trim);
            if let (Some(name), Some(value)) = (part("name"), part("value")) {
                let advise = |error: Error| error.with_help(format!("it is set in {}", file.display()));
                settings.set(name, value).map_err(advise)?;
            }
        }
        Ok(settings)
    }
}
