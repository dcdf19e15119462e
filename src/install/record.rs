//! One settings file under change, and the record by which `uninstall` gives it back as it was.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::entries;
use crate::client::document::Document;
use crate::client::hooks::Hook;
use crate::files;
use crate::state::State;
use crate::text::digest;

#[derive(Serialize, Deserialize)]
struct Record {
    /// The file before the first install; `None` if there was none.
    original: Option<Vec<u8>>,
    /// The digest of the file as the last install left it.
    installed: String,
    replaced: Vec<Hook>,
}

pub struct SettingsFile {
    pub path: PathBuf,
    /// `None` where there is no file.
    pub before: Option<Document>,
    pub now: Option<Document>,
    record: Option<Record>,
    records: State,
}

impl SettingsFile {
    pub fn open(path: &Path, state: &State) -> Result<Self> {
        let before = Document::read(path).context("nothing was changed")?;
        let records = state.within("installs");
        Ok(Self {
            path: path.to_owned(),
            now: before.clone(),
            before,
            record: records.read(&record_name(path)),
            records,
        })
    }

    pub fn hooks(&self) -> Vec<Hook> {
        self.now.iter().flat_map(|document| crate::client::hooks::listed(&document.value())).collect()
    }

    /// Makes a change that [`Self::restore`] undoes. `change` returns the user's hooks that it took out.
    pub fn change(&mut self, change: impl FnOnce(&mut Document) -> Result<Vec<Hook>>) -> Result<()> {
        let original = if self.record.is_some() { self.restored()? } else { self.now.clone() };
        let mut document = self.now.clone().unwrap_or_else(Document::empty);
        let replaced =
            change(&mut document).with_context(|| format!("nothing was changed: {}", self.path.display()))?;
        if document != self.now.clone().unwrap_or_else(Document::empty) {
            let replaced = self.record.take().into_iter().flat_map(|record| record.replaced).chain(replaced).collect();
            let original = original.map(|original| original.bytes().to_vec());
            self.record = Some(Record { original, installed: digest(document.bytes()), replaced });
            self.now = Some(document);
        }
        Ok(())
    }

    /// Whether `install --replace` took hooks out of it, and put none in.
    pub fn was_only_cleared(&self) -> bool {
        self.record.as_ref().is_some_and(|record| !record.replaced.is_empty())
            && !self.hooks().iter().any(Hook::is_ours)
    }

    pub fn restore(&mut self) -> Result<()> {
        self.now = self.restored()?;
        self.record = None;
        Ok(())
    }

    /// The very bytes from before, unless the user has changed the file since.
    fn restored(&self) -> Result<Option<Document>> {
        let Some(mut document) = self.now.clone() else { return Ok(None) };
        if let Some(record) = self.record.as_ref().filter(|record| record.installed == digest(document.bytes())) {
            return record.original.clone().map(Document::parse).transpose();
        }
        entries::remove(&mut document, Hook::is_ours)?;
        self.record
            .iter()
            .flat_map(|record| &record.replaced)
            .try_for_each(|hook| entries::add(&mut document, hook))?;
        Ok(Some(document))
    }

    /// The record is written first and removed last, so that a replaced hook is always in one of the two files.
    pub fn save(&self) -> Result<()> {
        let name = record_name(&self.path);
        if let Some(record) = &self.record {
            let kept = self.records.write(&name, record);
            if !record.replaced.is_empty() {
                kept.with_context(|| {
                    format!("nothing was changed: cannot keep the replaced hooks in {}", self.records.root().display())
                })?;
            }
        }
        let written = match &self.now {
            _ if self.now == self.before => Ok(()),
            Some(document) => files::replace(&self.path, document.bytes()),
            None => std::fs::remove_file(files::follow_links(&self.path)),
        };
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        if self.record.is_none() {
            self.records.remove(&name);
        }
        Ok(())
    }
}

fn record_name(path: &Path) -> String {
    digest(path.as_os_str().as_encoded_bytes())
}
