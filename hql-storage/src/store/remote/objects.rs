//! A bucket of objects as a file system.
//!
//! A folder exists while any key starts with its name and a slash. As under Hadoop, an empty one is kept
//! by a marker: an empty object with just that for its key. Nothing can be renamed.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, ErrorKind, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use futures::{StreamExt, TryStreamExt};
use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::path::Path;
use object_store::{Attribute, GetOptions, GetResult, ObjectMeta, ObjectStore, ObjectStoreExt, PutPayload};

use super::client::{explain, failure, file_entry, key};
use super::download::RemoteFile;
use super::upload::Upload;
use super::waiting::{concurrently, wait};
use crate::store::{FileSystem, Sequential, unless_missing};
use crate::{Entry, Location, Source, Version};

/// S3 copies no more than this by itself.
const LARGEST_COPY: u64 = 5_000_000_000;

const LONGEST_COPY: Duration = Duration::from_mins(10);

/// How a store behaves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Google's too.
    S3,
    /// An account may have true folders, and then takes no key that ends in a slash. So there are no markers.
    Azure,
}

trait Bucket: ObjectStore + PaginatedListStore {}
impl<T: ObjectStore + PaginatedListStore> Bucket for T {}

pub(super) struct Objects {
    bucket: Arc<dyn Bucket>,
    kind: Kind,
    /// Only an attempt tells whether a folder can be written to.
    writable: Mutex<HashSet<Location>>,
}

impl Objects {
    pub fn new(kind: Kind, bucket: impl ObjectStore + PaginatedListStore) -> Self {
        Self { bucket: Arc::new(bucket), kind, writable: Mutex::default() }
    }

    fn marker(&self, folder: &Location) -> io::Result<Option<Path>> {
        let key = key(folder)?;
        Ok((self.kind == Kind::S3 && !key.is_root()).then(|| key.join("")))
    }

    /// The object with exactly this key.
    fn head(&self, location: &Location) -> io::Result<Entry> {
        let reply = self.headers(location)?;
        let is_folder = reply.attributes.get(&Attribute::Metadata("hdi_isfolder".into())).is_some();
        Ok(Entry { is_folder, ..file_entry(&location.root(), &reply.meta) })
    }

    fn headers(&self, location: &Location) -> io::Result<GetResult> {
        let (key, options) = (key(location)?, GetOptions { head: true, ..GetOptions::default() });
        if key.is_root() {
            return Err(ErrorKind::NotFound.into());
        }
        wait(async { self.bucket.get_opts(&key, options).await.map_err(failure) })
    }

    fn is_folder(&self, location: &Location) -> io::Result<bool> {
        let key = key(location)?;
        let prefix = (!key.is_root()).then(|| format!("{key}/"));
        let mut page_token = None;
        // A page may be empty and yet not the last.
        loop {
            let options =
                PaginatedListOptions { max_keys: Some(1), page_token, ..PaginatedListOptions::default() };
            let page = wait(async {
                self.bucket.list_paginated(prefix.as_deref(), options).await.map_err(unlisted)
            })?;
            let is_found = key.is_root() || !page.result.objects.is_empty();
            if is_found || page.page_token.is_none() {
                return Ok(is_found);
            }
            page_token = page.page_token;
        }
    }

    /// Up to `most` of the objects under a folder. A marker is listed without its slash, like an empty file.
    fn objects(&self, folder: &Location, most: usize) -> io::Result<Vec<ObjectMeta>> {
        wait(self.bucket.list(Some(&key(folder)?)).take(most).map_err(unlisted).try_collect())
    }

    fn put_nothing(&self, key: &Path) -> io::Result<()> {
        wait(async { self.bucket.put(key, PutPayload::new()).await.map(drop).map_err(failure) })
    }

    /// Some servers garble their reply to a key that is given twice.
    fn delete(&self, keys: BTreeSet<Path>) -> io::Result<()> {
        let outcomes = || self.bucket.delete_stream(futures::stream::iter(keys).map(Ok).boxed());
        let check = |outcome: Result<Path, _>| async { unless_missing(outcome.map_err(failure)).map(drop) };
        wait(async { outcomes().then(check).try_collect().await })
    }
}

impl FileSystem for Objects {
    fn stat(&self, location: &Location) -> io::Result<Entry> {
        // The refusal of a listing says why, and that of a HEAD has no body.
        match unless_missing(self.head(location))
            .map_err(|error| self.is_folder(location).err().unwrap_or(error))?
        {
            Some(entry) => Ok(entry),
            None if self.is_folder(location)? => Ok(Entry::folder(location.clone())),
            None => Err(ErrorKind::NotFound.into()),
        }
    }

    fn version(&self, file: &Location) -> io::Result<Option<Version>> {
        let ObjectMeta { size, e_tag, .. } = self.headers(file)?.meta;
        Ok(e_tag.map(|tag| Version { size, tag, settles_in: Duration::ZERO }))
    }

    fn list(&self, folder: &Location) -> io::Result<Vec<Entry>> {
        let (key, root) = (key(folder)?, folder.root());
        let found = wait(async { self.bucket.list_with_delimiter(Some(&key)).await.map_err(unlisted) })?;
        if found.objects.is_empty() && found.common_prefixes.is_empty() && !key.is_root() {
            return if self.head(folder)?.is_folder {
                Ok(Vec::new())
            } else {
                Err(ErrorKind::NotADirectory.into())
            };
        }
        let folders = found.common_prefixes.iter().map(|prefix| Entry::folder(root.join(prefix.as_ref())));
        let entries = folders.chain(found.objects.iter().map(|object| file_entry(&root, object)));
        Ok(entries.filter(|entry| entry.location != *folder).collect())
    }

    fn list_deep(
        &self,
        folder: &Location,
        most: usize,
        matters: &dyn Fn(&Location) -> bool,
    ) -> io::Result<Option<Vec<Entry>>> {
        let (objects, root) = (self.objects(folder, most)?, folder.root());
        if objects.len() == most {
            return Ok(None);
        }
        let mut entries = Vec::from_iter(objects.iter().map(|object| file_entry(&root, object)));
        entries.retain(|entry| entry.location != *folder);
        let mut folders = BTreeSet::new();
        for entry in &entries {
            let mut above = entry.location.ancestors().skip(1).take_while(|above| above != folder);
            while above.next().is_some_and(|above| folders.insert(above)) {}
        }
        // What is empty and holds nothing is either a file or a marker.
        let is_doubtful = |entry: &&Entry| {
            entry.size == 0 && !folders.contains(&entry.location) && matters(&entry.location)
        };
        let doubtful = Vec::from_iter(entries.iter().filter(is_doubtful).map(|entry| &entry.location));
        let markers = concurrently(&doubtful, |&location| {
            io::Result::Ok(
                unless_missing(self.head(location))?
                    .is_none_or(|entry| entry.is_folder)
                    .then(|| location.clone()),
            )
        })?;
        folders.extend(markers.into_iter().flatten());
        entries.retain(|entry| entry.size > 0 || !folders.contains(&entry.location));
        entries.extend(folders.into_iter().map(Entry::folder));
        Ok(Some(entries))
    }

    fn open(&self, file: &Location, size: Option<u64>) -> io::Result<Arc<dyn Source>> {
        let size = size.map_or_else(|| self.head(file).map(|entry| entry.size), Ok)?;
        RemoteFile::open(self.bucket.clone(), file, size)
    }

    fn create(&self, file: &Location) -> io::Result<Box<dyn Write + Send>> {
        Upload::start(self.bucket.clone(), file)
    }

    fn create_folder(&self, folder: &Location) -> io::Result<()> {
        self.marker(folder)?.map_or(Ok(()), |marker| self.put_nothing(&marker))
    }

    fn copy(&self, from: &Location, to: &Location) -> io::Result<()> {
        if unless_missing(self.head(to))?.is_some() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let size = self.head(from)?.size;
        if size > LARGEST_COPY {
            return Sequential::new(self.open(from, Some(size))?).copy_to(self.create(to)?);
        }
        wait(async { self.bucket.copy(&key(from)?, &key(to)?).await.map_err(failure) })?;
        // Azure may answer before it has copied, and the copy is empty until it has.
        let start = Instant::now();
        while self.kind == Kind::Azure && self.head(to)?.size != size {
            if start.elapsed() > LONGEST_COPY {
                return Err(io::Error::new(ErrorKind::TimedOut, "the store has not finished the copy"));
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        Ok(())
    }

    fn rename(&self, _: &Location, _: &Location) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    fn remove(&self, location: &Location) -> io::Result<()> {
        let objects = self.objects(location, usize::MAX)?;
        let empty = objects.iter().filter(|object| self.kind == Kind::S3 && object.size == 0);
        let markers = Vec::from_iter(empty.map(|object| object.location.clone().join("")));
        let own = Some(key(location)?).filter(|key| !key.is_root());
        self.delete(objects.into_iter().map(|object| object.location).chain(markers).chain(own).collect())
    }

    fn remove_file(&self, file: &Location) -> io::Result<()> {
        self.delete([key(file)?].into())
    }

    fn remove_empty_folder(&self, folder: &Location) -> io::Result<()> {
        if !self.list(folder)?.is_empty() {
            return Err(ErrorKind::DirectoryNotEmpty.into());
        }
        self.remove_marker(folder)
    }

    fn remove_marker(&self, folder: &Location) -> io::Result<()> {
        self.delete(BTreeSet::from_iter(self.marker(folder)?))
    }

    fn is_writable(&self, folder: &Location) -> bool {
        let known = || self.writable.lock().unwrap_or_else(PoisonError::into_inner);
        let probe = folder.join(".hql-probe");
        let attempt = || self.put_nothing(&key(&probe)?).and_then(|()| self.remove_file(&probe));
        let is_known = known().contains(folder);
        let is_writable = is_known || attempt().is_ok();
        if is_writable {
            known().insert(folder.clone());
        }
        is_writable
    }
}

/// A listing's "not found" is of the whole bucket, which must never pass for an empty folder.
fn unlisted(error: object_store::Error) -> io::Error {
    io::Error::other(explain(&error))
}
