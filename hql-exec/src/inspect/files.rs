//! The folders that tables are in, and the start of a file.

use hql_catalog::{Claimant, TableName};
use hql_parser::Column;
use hql_storage::{FileFormat, Location, ScanSpec, Split, start_of_text};

use crate::{Result, Rows, Session};

/// The folder of a table, or of a partition that lies outside its table's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    /// Where it is.
    pub location: Location,
    /// Whose it is.
    pub table: TableName,
}

/// The start of a file.
#[derive(Debug)]
pub enum FilePreview {
    /// Of a binary format. The rows are read as they are asked for.
    Rows {
        /// The name of the format.
        format: &'static str,
        /// Its codec, if it has one.
        compression: Option<String>,
        /// The file's rows.
        rows: Rows,
    },
    /// Of any other file, expanded if it is compressed.
    Text {
        /// At most [`FilePreview::TEXT_BYTES`] of it.
        text: String,
        /// Whether that is all.
        is_whole: bool,
    },
}

impl FilePreview {
    /// How much of a text file is read.
    pub const TEXT_BYTES: usize = 32 << 10;
}

impl Session {
    /// The folder of every table, and of every partition that lies outside its table's, in order.
    pub fn table_folders_in_use(&self) -> Result<Vec<Folder>> {
        let mut folders = Vec::new();
        for claim in self.catalog().claims_within("")? {
            if let Claimant::Table(table) | Claimant::Partition(table, _) = claim.claimant {
                folders.push(Folder { location: self.located(&claim.location)?, table });
            }
        }
        folders.sort_by(|a, b| (&a.location, &a.table).cmp(&(&b.location, &b.table)));
        Ok(folders)
    }

    /// Opens a file to show it. A SequenceFile or an RCFile names no columns, and is read as `table` says.
    pub fn preview_file(&self, file: &Location, table: Option<&TableName>) -> Result<FilePreview> {
        self.reach()?.check(file)?;
        let source = self.store().open(file)?;
        let known = FileFormat::of_file(&source)?;
        let Some((format, columns)) =
            known.or_else(|| self.binary_format(table.filter(|_| !file.is_hidden())?))
        else {
            let most = FilePreview::TEXT_BYTES;
            let mut start = start_of_text(file.as_str(), self.store().reader(file)?, most as u64 + 1)?;
            let is_whole = start.len() <= most;
            start.truncate(most);
            return Ok(FilePreview::Text { text: String::from_utf8_lossy(&start).into_owned(), is_whole });
        };
        let spec = ScanSpec { zone: self.zone().clone(), ..ScanSpec::new(columns.clone()) };
        let batches = format.open(Split::whole(source.clone()), &spec)?.map(|batch| Ok(batch?));
        let rows = Rows::new(columns, batches).in_zone(self.zone().clone());
        Ok(FilePreview::Rows { format: format.name(), compression: format.compression(source)?, rows })
    }

    /// The format and columns of a table whose files are neither text nor able to describe themselves.
    fn binary_format(&self, name: &TableName) -> Option<(FileFormat, Vec<Column>)> {
        let table = self.table(name).ok()?;
        let format = self.file_format(&table, None).ok()?;
        matches!(&format, FileFormat::Records(records) if !records.is_text())
            .then(|| (format, table.columns.clone()))
    }
}
