//! Spares the splits of one file from each decoding its footer.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::Split;

/// Splits are taken in order, so each thread needs only the footer of the file that it is in.
const MOST_KEPT: usize = 64;

/// The footers of the files that one scan has last opened.
#[derive(Default)]
pub struct Footers(Mutex<VecDeque<Kept>>);

struct Kept {
    path: String,
    size: u64,
    footer: Arc<dyn Any + Send + Sync>,
}

impl Footers {
    pub(crate) fn get_or_read<T: Any + Send + Sync, E>(
        &self,
        split: &Split,
        read: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let (path, size) = (split.source.path(), split.source.size());
        if split.range == (0..size) {
            return read().map(Arc::new);
        }
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept =
            lock().iter().find(|kept| kept.path == path && kept.size == size).map(|kept| kept.footer.clone());
        if let Some(footer) = kept.and_then(|footer| footer.downcast().ok()) {
            return Ok(footer);
        }
        let footer = Arc::new(read()?);
        let mut all = lock();
        all.truncate(MOST_KEPT - 1);
        all.push_front(Kept { path: path.to_owned(), size, footer: footer.clone() });
        Ok(footer)
    }
}
