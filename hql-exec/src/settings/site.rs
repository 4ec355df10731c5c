//! Reads `hive-site.xml` and `core-site.xml`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::Settings;
use crate::{Error, Result};

impl Settings {
    /// The settings in `hive-site.xml` of `$HIVE_CONF_DIR`, else of `$HIVE_HOME/conf`, if there is one,
    /// over those for cloud stores in `core-site.xml` of `$HADOOP_CONF_DIR`, else of `$HADOOP_HOME/etc/hadoop`.
    pub fn from_environment() -> Result<Self> {
        let read = |name: &str, own: &str, home: &str, inside: &str| {
            let folders = [
                env::var_os(own).map(PathBuf::from),
                env::var_os(home).map(|home| Path::new(&home).join(inside)),
            ];
            let mut files = folders.into_iter().flatten().map(|folder| folder.join(name));
            files.find(|file| file.exists()).map_or(Ok(Self::default()), |file| Self::from_site_file(&file))
        };
        let mut settings = read("core-site.xml", "HADOOP_CONF_DIR", "HADOOP_HOME", "etc/hadoop")?;
        let clouds = ["fs.s3a.", "fs.gs.", "google.cloud.", "fs.azure."];
        settings.values.retain(|name, _| clouds.iter().any(|start| name.starts_with(start)));
        settings.values.extend(read("hive-site.xml", "HIVE_CONF_DIR", "HIVE_HOME", "conf")?.values);
        Ok(settings)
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
