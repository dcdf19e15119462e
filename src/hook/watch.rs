//! The files that a session has a stake in, and whether each has changed since it was last looked
//! at.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::text::{Text, digest};
use crate::base::{files, platform};

/// Changes whenever a file does, and is had without reading it.
pub type Stamp = u64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Watch(BTreeMap<PathBuf, Look>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Look {
    pub stamp: Option<Stamp>,
    /// Of the last text that is known; `None` for a file that is missing.
    pub digest: Option<String>,
    pub is_stale: bool,
}

impl Look {
    /// With the file's text. The stamp comes first, so that a change during the reading shows in
    /// the next.
    pub fn at(file: &Path) -> (Self, Option<Text>) {
        let stamp = Some(platform::stamp(file));
        let text = files::read(file).ok().map(Text::new);
        (Self { stamp, digest: text.as_ref().map(|it| digest(it.bytes())), is_stale: false }, text)
    }
}

impl Watch {
    pub fn notice_changes(&mut self, stamp: impl Fn(&Path) -> Stamp) {
        for (file, look) in &mut self.0 {
            look.is_stale = look.is_stale || look.stamp != Some(stamp(file));
        }
    }

    pub fn doubt_all(&mut self) {
        for look in self.0.values_mut() {
            look.is_stale = true;
        }
    }

    /// Takes note of a text that the agent wrote, which the file may no longer hold.
    pub fn expect(&mut self, file: &Path, digest: &str) {
        self.0.insert(
            file.to_owned(),
            Look { stamp: None, digest: Some(digest.to_owned()), is_stale: true },
        );
    }

    /// Takes note that something was found in a text of the file.
    pub fn rely_on(&mut self, file: &Path, digest: &str) {
        match self.0.get_mut(file) {
            Some(look) => look.is_stale |= look.digest.as_deref() != Some(digest),
            None => self.expect(file, digest),
        }
    }

    pub fn add(&mut self, file: &Path) {
        self.0.entry(file.to_owned()).or_default().is_stale = true;
    }

    pub fn record(&mut self, file: &Path, look: Look) {
        self.0.insert(file.to_owned(), look);
    }

    pub fn record_if_new(&mut self, file: PathBuf, look: Look) {
        self.0.entry(file).or_insert(look);
    }

    pub fn stale(&self) -> impl Iterator<Item = (&PathBuf, &Look)> {
        self.0.iter().filter(|(_, look)| look.is_stale)
    }

    pub fn is_stale(&self, file: &Path) -> bool {
        self.0.get(file).is_some_and(|look| look.is_stale)
    }

    pub fn keep_only(&mut self, files: &HashSet<&PathBuf>) {
        self.0.retain(|file, _| files.contains(file));
    }
}
