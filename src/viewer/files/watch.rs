//! Notices when files change.
//!
//! It polls, because a simulation's files often lie on a network share, which sends no change events.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::io::{SharedStorage, Stamp, pattern};

const INTERVAL: Duration = Duration::from_millis(250);

/// A file that is missing has no stamp.
type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

fn stamp(path: &Path) -> Option<Stamp> {
    pattern::stamp(&SharedStorage::DISK, path)
}

pub struct Watcher {
    paths: Vec<PathBuf>,
    stamps: Arc<Mutex<Stamps>>,
    changes: Receiver<PathBuf>,
}

impl Watcher {
    pub fn new(wake: impl Fn() + Send + 'static) -> Self {
        let (sender, changes) = mpsc::channel();
        let stamps = Arc::<Mutex<Stamps>>::default();
        let shared = Arc::downgrade(&stamps);
        std::thread::spawn(move || {
            while let Some(stamps) = shared.upgrade() {
                for (path, known) in stamps.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
                    let now = stamp(path);
                    if std::mem::replace(known, now) != now && sender.send(path.clone()).is_ok() {
                        wake();
                    }
                }
                std::thread::sleep(INTERVAL);
            }
        });
        Self { paths: Vec::new(), stamps, changes }
    }

    /// Watches these files and no others.
    pub fn watch(&mut self, paths: Vec<PathBuf>) {
        if paths != self.paths {
            let mut stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
            let known = |path: &PathBuf| (path.clone(), stamps.get(path).copied().unwrap_or_else(|| stamp(path)));
            *stamps = paths.iter().map(known).collect();
            self.paths = paths;
        }
    }

    /// The files that have changed since the last call.
    pub fn changes(&self) -> Vec<PathBuf> {
        self.changes.try_iter().collect()
    }
}
