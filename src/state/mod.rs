//! The user's private state folder: queue, cache, locks, log and statistics.

pub mod stats;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::text::plain;
use crate::base::{files, platform};
use crate::config::environment;
use crate::secrets::mask_message;

const MAX_LOG_BYTES: u64 = 512 << 10;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub const CACHE: &str = "cache";
pub const SESSIONS: &str = "sessions-1";
pub const BASELINES: &str = "lint";
pub const GUARDS: &str = "guards";
pub const NOTES: &str = "notes";
pub const UNDO: &str = "undo";
pub const LOG: &str = "log";

/// What prunes itself: the folder, how long an entry stays, and how many stay.
const PRUNED: [(&str, Duration, usize); 6] = [
    (CACHE, DAY.saturating_mul(30), 50_000),
    (SESSIONS, DAY.saturating_mul(7), 5_000),
    (BASELINES, DAY.saturating_mul(30), 1_000),
    (GUARDS, DAY.saturating_mul(7), 5_000),
    (NOTES, DAY.saturating_mul(7), 5_000),
    (UNDO, DAY.saturating_mul(30), 500),
];

#[derive(Clone, Debug)]
pub struct State {
    root: PathBuf,
}

impl State {
    pub fn locate() -> Result<Self> {
        let root = environment::state_folder()
            .context("there is no home folder; set CODEANALYZE_STATE_DIR")?;
        Ok(Self::at(&root))
    }

    pub fn at(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The state kept in a folder below this one.
    pub fn within(&self, name: impl AsRef<Path>) -> Self {
        Self { root: self.root.join(name) }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// A stored value. One that is absent or damaged reads as `None`.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.path(name)).ok()?).ok()
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        self.write_bytes(name, &serde_json::to_vec(value)?)
    }

    /// Replaces a file in one step, so that no reader sees half of it.
    pub fn write_bytes(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.creating(|| tempfile::NamedTempFile::new_in(&self.root))?;
        file.write_all(bytes)?;
        file.persist(self.path(name))?;
        Ok(())
    }

    /// As [`Self::write_bytes`], for what must outlast a power cut.
    pub fn write_durably(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.write_bytes(name, bytes)?;
        File::open(self.path(name))?.sync_all()
    }

    pub fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.path(name));
    }

    /// Changes a stored value under a lock.
    pub fn update<T: DeserializeOwned + Serialize + Default, R>(
        &self,
        name: &str,
        change: impl FnOnce(&mut T) -> R,
    ) -> io::Result<R> {
        let _lock = self.lock(Duration::from_millis(200))?;
        let mut value = self.read(name).unwrap_or_default();
        let result = change(&mut value);
        self.write(name, &value).map(|()| result)
    }

    /// Locks this folder until the result is dropped.
    pub fn lock(&self, patience: Duration) -> io::Result<File> {
        let folder = self.creating(|| File::open(&self.root))?;
        files::lock(&folder, patience)?;
        Ok(folder)
    }

    /// Opens a file to lock or to append to. Lock files are never removed: that would let in a
    /// second holder.
    pub fn open(&self, name: &str) -> io::Result<File> {
        self.creating(|| platform::private_file().create(true).append(true).open(self.path(name)))
    }

    /// Adds a line to the log, which keeps its newest megabyte. A log that cannot be written is no
    /// reason to fail.
    pub fn log(&self, message: &str) {
        let Ok(mut file) = self.open(LOG) else { return };
        let line = format!(
            "{} {}\n",
            jiff::Timestamp::now().strftime("%FT%TZ"),
            mask_message(&plain(message))
        );
        let _ = file.write_all(line.as_bytes());
        if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_LOG_BYTES) {
            let _ = fs::rename(self.path(LOG), self.path("log.old"));
        }
    }

    /// Removes what is old or in excess, at most once a day.
    pub fn prune(&self) {
        if age(&self.path("pruned")).is_some_and(|age| age < DAY)
            || self.write_bytes("pruned", b"").is_err()
        {
            return;
        }
        for (folder, lifetime, limit) in PRUNED {
            let paths = fs::read_dir(self.path(folder))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path());
            let mut entries: Vec<_> = paths.filter_map(|path| Some((age(&path)?, path))).collect();
            entries.sort();
            for (rank, (age, path)) in entries.into_iter().enumerate() {
                if age > lifetime || rank >= limit {
                    let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
                }
            }
        }
    }

    /// Runs an action that needs the folder, creating the folder only if that is what it lacked.
    fn creating<T>(&self, action: impl Fn() -> io::Result<T>) -> io::Result<T> {
        match action() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                platform::create_private_dir(&self.root).and_then(|()| action())
            }
            result => result,
        }
    }
}

/// The time since a file was last changed.
pub fn age(path: &Path) -> Option<Duration> {
    Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Seconds since 1970.
pub fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64()
}

/// A time from [`now`], in the user's zone.
pub fn local_time(seconds: f64) -> String {
    let time = jiff::Timestamp::from_second(seconds as i64).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %R").to_string()
}
