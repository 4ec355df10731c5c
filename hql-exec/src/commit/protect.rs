//! The folders that a change must leave alone: the warehouse, and those of what it does not drop.

use std::collections::{BTreeMap, HashSet};

use hql_catalog::{Claimant, Edit, TableName};
use hql_storage::Location;

use crate::{Result, Session};

/// Folders in use, by their real locations, so that no link disguises one.
pub(super) struct Protected {
    warehouse: Location,
    owners: BTreeMap<Location, String>,
}

impl Protected {
    /// What the catalog will still point to after `edits`, and the files of dropped tables that do not own them.
    pub fn after(session: &Session, edits: &[Edit]) -> Result<Self> {
        let (mut databases, mut tables, mut partitions) = (HashSet::new(), HashSet::new(), HashSet::new());
        for edit in edits {
            match edit {
                Edit::DropDatabase(name) => drop(databases.insert(name)),
                Edit::DropTable { name, temporary } => {
                    let catalog = session.catalog();
                    let table =
                        if *temporary { catalog.table(name)? } else { catalog.permanent_table(name)? };
                    tables.extend(table.is_some_and(|table| table.owns_files()).then_some(name));
                }
                Edit::DropPartitions { table, values } => {
                    partitions.extend(values.iter().map(|values| (table, values)))
                }
                _ => {}
            }
        }

        let store = session.store();
        let warehouse = store.real_location(session.warehouse())?;
        let real = |location: Location| match location.strip_prefix(session.warehouse()) {
            Some(inside) => warehouse.join(inside),
            None => store.real_location(&location).unwrap_or(location),
        };
        let (mut owners, mut kept_tables, mut above_dropped) = (BTreeMap::new(), Vec::new(), HashSet::new());
        for claim in session.catalog().claims_within("")? {
            // A folder that cannot be reached from here is in no danger from here.
            let Ok(folder) = session.located(&claim.location).map(real) else { continue };
            let owner = match claim.claimant {
                Claimant::Database(name) if !databases.contains(&name) => format!("database {name}"),
                Claimant::Table(name) if !tables.contains(&name) => {
                    kept_tables.push((name.clone(), folder.clone()));
                    format!("table {name}")
                }
                Claimant::Partition(name, values)
                    if !tables.contains(&name) && !partitions.contains(&(&name, &values)) =>
                {
                    partition_owner(&name, &values)
                }
                _ => {
                    above_dropped.extend(folder.ancestors());
                    continue;
                }
            };
            owners.insert(folder, owner);
        }
        // Partitions within their table's folder have no claim, and need one only if a dropped folder is there too.
        for (name, _) in kept_tables.into_iter().filter(|(_, folder)| above_dropped.contains(folder)) {
            let Some(table) = session.catalog().permanent_table(&name)? else { continue };
            for partition in session.partitions(&table, &[])? {
                if !partitions.contains(&(&name, &partition.values)) {
                    let folder = real(session.partition_location(&table, &partition)?);
                    owners.insert(folder, partition_owner(&name, &partition.values));
                }
            }
        }
        Ok(Self { warehouse, owners })
    }

    /// Whether the warehouse is this real location or inside it.
    pub fn holds_warehouse(&self, folder: &Location) -> bool {
        self.warehouse.starts_with(folder)
    }

    /// Whose folder this real location is.
    pub fn owner_of(&self, folder: &Location) -> Option<&str> {
        self.owners.get(folder).map(String::as_str)
    }

    /// Whether a protected folder lies inside this real location.
    pub fn holds_any(&self, folder: &Location) -> bool {
        let mut alike =
            self.owners.range(folder..).take_while(|(other, _)| other.as_str().starts_with(folder.as_str()));
        alike.any(|(other, _)| other != folder && other.starts_with(folder))
    }
}

fn partition_owner(table: &TableName, values: &[String]) -> String {
    format!("partition ({}) of table {table}", values.join(", "))
}
