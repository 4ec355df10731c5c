//! What a session starts with.

use std::env;
use std::path::Path;
use std::sync::Arc;

use hql_catalog::{Catalog, CatalogUrl};
use hql_storage::{Location, Store};

use super::{Scratch, Variables, warehouse};
use crate::cluster::Cluster;
use crate::paths::Resolver;
use crate::{Confinement, Error, Mount, PathKind, Result, Settings};

/// What [`Session::with_options`](crate::Session::with_options) starts a session with.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A folder, which may be remote if the catalog is shared. With none, `hive.metastore.warehouse.dir` is
    /// used, else the shared catalog's own, else a folder in the user's data directory.
    pub warehouse: Option<String>,
    /// A catalog in PostgreSQL, in place of the one in the warehouse.
    pub catalog: Option<CatalogUrl>,
    /// The configuration, which `RESET` also goes back to.
    pub settings: Settings,
    /// Values for `${name}` and `${hivevar:name}`.
    pub variables: Vec<(String, String)>,
    /// Production prefixes, and the local folders that stand for them.
    pub mounts: Vec<Mount>,
    /// The way to the files.
    pub store: Store,
    /// Whom the session works for, if not this process's user: the name in `current_user()`, locks and owners.
    pub user: Option<String>,
    /// Limits on what the session may do.
    pub confinement: Option<Confinement>,
    /// Where queries and writes run, if not in this process.
    pub cluster: Option<Arc<dyn Cluster>>,
}

impl Options {
    /// The defaults, with the warehouse in a local folder.
    pub fn new(warehouse: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { warehouse: Some(Location::local(warehouse)?.uri()), ..Self::default() })
    }

    /// The folders that a confined session may use, besides those in the catalog.
    pub(super) fn named_folders(&self, warehouse: &Location, user: &str) -> Result<Vec<Location>> {
        let resolver = Resolver { default_fs: "file:///", mounts: &self.mounts, user };
        let named = self.confinement.iter().flat_map(|confinement| &confinement.folders);
        let mounted = self.mounts.iter().map(Mount::folder);
        let named = named.map(|folder| resolver.resolve(folder, PathKind::Default));
        named.chain(mounted.chain([warehouse]).cloned().map(Ok)).collect()
    }

    /// The store and the scratch folder of a process that runs tasks without a session.
    pub(crate) fn store_and_scratch(&self) -> Result<(Store, Scratch)> {
        let (user, mut store) = (user_name(), self.store.clone());
        let settings = Variables::new(&self.variables, &user).expand_places(self.settings.clone())?;
        store.configure(settings.of_stores());
        Ok((store, Scratch::new(&settings, &user)))
    }

    /// The catalog, and where its warehouse is.
    pub(super) fn open_catalog(&self, settings: &Settings, user: &str) -> Result<(Catalog, Location)> {
        let find = || self.find_warehouse(settings, user);
        let Some(url) = &self.catalog else {
            let warehouse = find()?;
            return Ok((warehouse::open_embedded(&warehouse, &self.store)?, warehouse));
        };
        let is_chosen = self.warehouse.is_some() || settings.is_set("hive.metastore.warehouse.dir");
        warehouse::open_shared(url, is_chosen.then(find).transpose()?, find, &self.store)
    }

    /// As [`Self::open_catalog`], but gives no catalog rather than set a warehouse up.
    pub(crate) fn open_existing_catalog(
        &self,
        settings: &Settings,
        user: &str,
    ) -> Result<(Option<Catalog>, Location)> {
        let usual = self.find_warehouse(settings, user);
        let is_set_up = match (&self.catalog, &usual) {
            (Some(url), _) => warehouse::is_paired(url)?,
            (None, Ok(folder)) => warehouse::has_catalog(folder, &self.store)?,
            (None, Err(_)) => false,
        };
        if !is_set_up {
            return Ok((None, usual?));
        }
        self.open_catalog(settings, user).map(|(catalog, warehouse)| (Some(catalog), warehouse))
    }

    pub(super) fn find_warehouse(&self, settings: &Settings, user: &str) -> Result<Location> {
        let default_fs = settings.get("fs.defaultFS").unwrap_or_default();
        let resolver = Resolver { default_fs, mounts: &self.mounts, user };
        if let Some(chosen) = &self.warehouse {
            return Resolver { default_fs: "file:///", ..resolver }.resolve(chosen, PathKind::Default);
        }
        if let Some(configured) = settings.get("hive.metastore.warehouse.dir") {
            return resolver.resolve(configured, PathKind::Default);
        }
        if Location::parse(default_fs)?.is_remote() {
            return resolver.resolve("/user/hive/warehouse", PathKind::Default);
        }
        let data = dirs::data_dir().ok_or_else(|| {
            Error::execution("This user has no data directory to keep a warehouse in")
                .with_help("pass --warehouse DIR")
        })?;
        Ok(Location::local(data.join("hql").join("warehouse"))?)
    }
}

/// The user's name, as Hadoop finds it where there is no Kerberos.
pub(super) fn user_name() -> String {
    let mut names =
        ["HADOOP_USER_NAME", "USER", "LOGNAME"].into_iter().filter_map(|name| env::var(name).ok());
    let user = rustix::process::geteuid();
    names
        .find(|name| !name.is_empty() && !name.contains('/') && !name.starts_with('.'))
        .unwrap_or_else(|| if user.is_root() { "root".into() } else { user.as_raw().to_string() })
}
