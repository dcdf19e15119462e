//! One settings file under change.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::entries;
use super::record::{self, Record, Records};
use crate::agent::Scope;
use crate::agent::document::Document;
use crate::agent::hooks::{self, Hook};
use crate::base::files;
use crate::base::text::digest;

pub struct SettingsFile {
    pub path: PathBuf,
    pub scope: Scope,
    /// `None` where there is no file.
    pub before: Option<Document>,
    pub now: Option<Document>,
    /// Where the file was before its project was moved.
    pub former_path: Option<PathBuf>,
    pub had_record: bool,
    record: Option<Record>,
    records: Records,
}

/// Why a file is changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It is the file of the scope that was asked for.
    Target,
    /// `--replace` takes hooks out of it.
    SideEffect,
}

impl SettingsFile {
    pub fn open(path: &Path, scope: Scope, records: &Records) -> Result<Self> {
        let before = Document::read(path).context("nothing was changed")?;
        let former_place = if scope == Scope::User {
            None
        } else {
            records.former_place(record::project_of(path))
        };
        let former_path = former_place
            .map(|place| scope.file(&place))
            .filter(|path| records.read(path).is_some());
        let record = records.read(former_path.as_deref().unwrap_or(path));
        Ok(Self {
            path: path.to_owned(),
            scope,
            now: before.clone(),
            before,
            former_path,
            had_record: record.is_some(),
            record,
            records: records.clone(),
        })
    }

    pub fn project(&self) -> &Path {
        record::project_of(&self.path)
    }

    pub fn has_changed(&self) -> bool {
        self.before != self.now
    }

    pub fn our_hooks(&self) -> Vec<Hook> {
        self.now.as_ref().map(our_hooks).unwrap_or_default()
    }

    pub fn has_ours(&self) -> bool {
        !self.our_hooks().is_empty()
    }

    pub fn has_replaced_hooks(&self) -> bool {
        self.record.as_ref().is_some_and(|record| !record.replaced.is_empty())
    }

    /// Whether it was changed only by the `--replace` of another scope.
    pub fn is_side_effect(&self) -> bool {
        self.record.as_ref().is_some_and(|record| record.is_side_effect)
            || (self.has_replaced_hooks() && !self.has_ours())
    }

    /// Makes a change that [`Self::restore`] undoes. `change` returns the user's hooks that it took
    /// out.
    pub fn change(
        &mut self,
        role: Role,
        change: impl FnOnce(&mut Document) -> Result<Vec<Hook>>,
    ) -> Result<()> {
        let current = self.now.clone().unwrap_or_else(Document::empty);
        let mut document = current.clone();
        let newly_replaced = change(&mut document)
            .with_context(|| format!("nothing was changed: {}", self.path.display()))?;
        let is_side_effect =
            role == Role::SideEffect && (self.record.is_none() || self.is_side_effect());
        if document == current {
            if let Some(record) = &mut self.record {
                record.is_side_effect = is_side_effect;
            }
            return Ok(());
        }
        // The drop-in entry is the user's own. More than that is an earlier install, such as a
        // colleague's.
        let has_install =
            role == Role::Target && self.our_hooks().iter().any(|hook| hook.event != "PostToolUse");
        let original =
            if self.record.is_some() || has_install { self.restored()? } else { self.now.clone() };
        let mut replaced = self.record.take().map(|record| record.replaced).unwrap_or_default();
        replaced.extend(newly_replaced);
        self.record = Some(Record {
            original: original.map(|original| original.bytes().to_vec()),
            installed: digest(document.bytes()),
            replaced,
            is_side_effect,
            folder_identity: record::folder_identity(self.project()),
        });
        self.now = Some(document);
        Ok(())
    }

    pub fn restore(&mut self) -> Result<()> {
        self.now = self.restored()?;
        self.record = None;
        Ok(())
    }

    /// The very bytes from before, unless the user has changed the file since.
    fn restored(&self) -> Result<Option<Document>> {
        let Some(mut document) = self.now.clone() else { return Ok(None) };
        let Some(record) = &self.record else {
            entries::remove(&mut document, Hook::is_ours)?;
            return Ok(Some(document));
        };
        let original = record.original.clone().map(Document::parse).transpose()?;
        if record.installed == digest(document.bytes()) {
            return Ok(original);
        }
        entries::remove(&mut document, Hook::is_ours)?;
        for hook in original.as_ref().map(our_hooks).iter().flatten().chain(&record.replaced) {
            entries::add(&mut document, hook)?;
        }
        Ok(Some(document))
    }

    /// The record is written first and removed last, so that a replaced hook is always in one of
    /// the two files.
    pub fn save(&self) -> Result<()> {
        if let Some(record) = &self.record {
            let kept = self.records.write(&self.path, record);
            if !record.replaced.is_empty() {
                let folder = self.records.folder();
                kept.with_context(|| {
                    format!(
                        "nothing was changed: cannot keep the replaced hooks in {}",
                        folder.root().display()
                    )
                })?;
            }
        }
        let written = match &self.now {
            _ if !self.has_changed() => Ok(()),
            Some(document) => files::replace(&self.path, document.bytes()),
            None => std::fs::remove_file(files::follow_links(&self.path)),
        };
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        if self.record.is_none() {
            self.records.remove(&self.path);
        }
        if let Some(former) = &self.former_path {
            self.records.forget_former(former, &self.path);
        }
        Ok(())
    }
}

fn our_hooks(document: &Document) -> Vec<Hook> {
    hooks::listed(&document.value()).into_iter().filter(Hook::is_ours).collect()
}
