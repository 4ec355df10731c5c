//! The local file system, through the operating system's own calls.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::sync::Arc;

use rustix::fs::{Access, CWD, RenameFlags};
use rustix::io::Errno;

use super::{Entry, FileSystem, Version, Volume, unless_missing};
use crate::{Error, Location, Source};

pub(super) struct LocalFiles;

impl FileSystem for LocalFiles {
    fn stat(&self, location: &Location) -> io::Result<Entry> {
        let own = fs::symlink_metadata(location.as_str())?;
        // A link to nothing still takes up its name, and can be moved.
        let target = unless_missing(followed(location, &own))?.unwrap_or_else(|| own.clone());
        if !(target.is_file() || target.is_dir() || target.is_symlink()) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is a pipe or a device, not a file"));
        }
        entry(location.clone(), &own, &target)
    }

    fn list(&self, folder: &Location) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for child in fs::read_dir(folder.as_str())? {
            let child = child?;
            let name = child.file_name();
            let name = name.to_str().ok_or_else(|| io::Error::other(Error::not_unicode(&child.path())))?;
            // Left out: what has just gone, a link to nothing, and pipes and devices, which would hang a read.
            let Some(own) = unless_missing(child.metadata())? else { continue };
            let location = folder.join(name);
            if let Some(target) = unless_missing(followed(&location, &own))?
                && (target.is_file() || target.is_dir())
            {
                entries.push(entry(location, &own, &target)?);
            }
        }
        Ok(entries)
    }

    fn open(&self, location: &Location, _: Option<u64>) -> io::Result<Arc<dyn Source>> {
        let file = File::open(location.as_str())?;
        Ok(Arc::new(LocalFile { size: file.metadata()?.len(), file, location: location.clone() }))
    }

    fn create(&self, file: &Location) -> io::Result<Box<dyn Write + Send>> {
        Ok(Box::new(File::create_new(file.as_str())?))
    }

    fn create_folder(&self, folder: &Location) -> io::Result<()> {
        fs::create_dir_all(folder.as_str())
    }

    fn copy(&self, from: &Location, to: &Location) -> io::Result<()> {
        // Between two files this stays in the kernel, and shares blocks where the file system can.
        io::copy(&mut File::open(from.as_str())?, &mut File::create_new(to.as_str())?).map(drop)
    }

    fn rename(&self, from: &Location, to: &Location) -> io::Result<()> {
        match rustix::fs::renameat_with(CWD, from.as_str(), CWD, to.as_str(), RenameFlags::NOREPLACE) {
            // NFS and some FUSE file systems lack the flag.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {
                match unless_missing(fs::symlink_metadata(to.as_str()))? {
                    Some(_) => Err(io::ErrorKind::AlreadyExists.into()),
                    None => fs::rename(from.as_str(), to.as_str()),
                }
            }
            result => Ok(result?),
        }
    }

    fn remove(&self, location: &Location) -> io::Result<()> {
        let path = location.as_str();
        if fs::symlink_metadata(path)?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    }

    fn remove_empty_folder(&self, folder: &Location) -> io::Result<()> {
        fs::remove_dir(folder.as_str())
    }

    fn sync(&self, location: &Location) -> io::Result<()> {
        File::open(location.as_str())?.sync_all()
    }

    #[cfg(target_os = "linux")]
    fn sync_volume(&self, location: &Location) -> io::Result<bool> {
        rustix::fs::syncfs(File::open(location.as_str())?)?;
        Ok(true)
    }

    fn volume(&self, location: &Location) -> io::Result<Volume> {
        // Two mounts of one device, usual in containers, allow no rename between them either.
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{AtFlags, StatxFlags, statx};
            match statx(CWD, location.as_str(), AtFlags::empty(), StatxFlags::MNT_ID) {
                Ok(found) => {
                    let device = rustix::fs::makedev(found.stx_dev_major, found.stx_dev_minor);
                    return Ok(Volume(device ^ found.stx_mnt_id.rotate_left(44)));
                }
                // Old kernels lack the call.
                Err(Errno::NOSYS) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(Volume(fs::metadata(location.as_str())?.dev()))
    }

    fn is_writable(&self, folder: &Location) -> bool {
        rustix::fs::access(folder.as_str(), Access::WRITE_OK | Access::EXEC_OK).is_ok()
    }

    fn version(&self, file: &Location) -> io::Result<Option<Version>> {
        // Opening it makes NFS ask the server, where a `stat` may be answered from a cache.
        Ok(Some(Version::of_local(&File::open(file.as_str())?.metadata()?)))
    }

    fn real_location(&self, location: &Location) -> io::Result<Location> {
        Location::local(fs::canonicalize(location.as_str())?).map_err(io::Error::other)
    }
}

fn followed(location: &Location, own: &Metadata) -> io::Result<Metadata> {
    if own.is_symlink() { fs::metadata(location.as_str()) } else { Ok(own.clone()) }
}

fn entry(location: Location, own: &Metadata, target: &Metadata) -> io::Result<Entry> {
    let size = if target.is_file() { target.len() } else { 0 };
    Ok(Entry {
        location,
        size,
        modified: target.modified()?,
        is_folder: target.is_dir(),
        is_link: own.is_symlink(),
    })
}

struct LocalFile {
    file: File,
    size: u64,
    location: Location,
}

impl Source for LocalFile {
    fn path(&self) -> &str {
        self.location.as_str()
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(buffer, offset)
    }
}
