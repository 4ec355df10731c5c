//! `ALTER TABLE` and `ALTER VIEW`.

mod columns;
mod concatenate;
mod definition;
mod partition_keys;
mod partitions;
mod rename;

use hql_catalog::{Index, Table};
use hql_parser::ast::{AlterAction, AlterTable};

use crate::commit::Change;
use crate::{Error, Result, Session};

impl Session {
    pub(super) fn alter_table(&self, alter: &AlterTable) -> Result<()> {
        let table = self.named_table(&alter.name)?;
        check_kind(&table, alter).map_err(|error| error.at(alter.name.span()))?;
        if let Some(term) = alter.partition.first().filter(|_| !applies_to_partitions(&alter.action)) {
            return Err(Error::semantic("This change applies to a whole table, and takes no PARTITION")
                .at(term.key.span));
        }
        if alter.action == AlterAction::Concatenate {
            return self.concatenate(table, &alter.partition);
        }
        let mut change = Change::new(if alter.view { "ALTER VIEW" } else { "ALTER TABLE" });
        match &alter.action {
            AlterAction::Rename(name) => self.rename_table(&mut change, &table, name),
            AlterAction::ChangePartitionKey(key) => self.change_partition_key(&mut change, &table, key),
            AlterAction::AddPartitions { partitions, if_not_exists } => {
                self.add_partitions(&mut change, &table, partitions, *if_not_exists)
            }
            AlterAction::DropPartitions { filters, if_exists, purge } => {
                self.drop_partitions(&mut change, &table, filters, *if_exists, *purge)
            }
            AlterAction::RenamePartition(new) => {
                self.rename_partition(&mut change, &table, &alter.partition, new)
            }
            AlterAction::ExchangePartition { partition, source } => {
                self.exchange_partitions(&mut change, &table, partition, source)
            }
            action if alter.partition.is_empty() => self.redefine_table(&mut change, &table, action),
            action => self.redefine_partitions(&mut change, &table, &alter.partition, action),
        }?;
        self.commit(change)?;
        if !table.indexes.is_empty()
            && let Some(altered) = self.catalog().table(&table.name)?
        {
            let is_gone = |old: &&Index| altered.indexes.iter().all(|index| index.id != old.id);
            self.remove_index_entries(table.indexes.iter().filter(is_gone));
        }
        Ok(())
    }
}

fn check_kind(table: &Table, alter: &AlterTable) -> Result<()> {
    use AlterAction::*;
    let suits_a_view = matches!(
        alter.action,
        Rename(_)
            | SetProperties(_)
            | UnsetProperties { .. }
            | SetOwner(_)
            | SetQuery(_)
            | AddPartitions { .. }
            | DropPartitions { .. }
    );
    match (table.view().is_some(), alter.view) {
        (true, false) => Err(Error::semantic("To alter a view you need to use the ALTER VIEW command")),
        (false, true) => {
            Err(Error::semantic("To alter a base table you need to use the ALTER TABLE command"))
        }
        (true, true) if !suits_a_view => Err(Error::semantic("Cannot use this form of ALTER on a view")),
        _ => Ok(()),
    }
}

fn applies_to_partitions(action: &AlterAction) -> bool {
    use AlterAction::*;
    !matches!(
        action,
        Rename(_)
            | SetOwner(_)
            | SetQuery(_)
            | ChangePartitionKey(_)
            | AddConstraint(_)
            | DropConstraint(_)
            | AddPartitions { .. }
            | DropPartitions { .. }
            | ExchangePartition { .. }
    )
}
