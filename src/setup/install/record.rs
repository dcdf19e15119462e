//! The record by which `uninstall` gives a settings file back as it was, and how it is found after
//! a move.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::history;
use crate::agent::Scope;
use crate::agent::hooks::Hook;
use crate::base::text::digest;
use crate::base::{files, platform};
use crate::state::State;

const PROJECT_SCOPES: [Scope; 2] = [Scope::Local, Scope::Project];

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The file before the first install; `None` if there was none.
    pub original: Option<Vec<u8>>,
    /// The digest of the file as the last install left it.
    pub installed: String,
    pub replaced: Vec<Hook>,
    /// Whether the file was changed only by the `--replace` of another scope, and goes back with
    /// that one.
    #[serde(default)]
    pub is_side_effect: bool,
    /// What the project's folder keeps when it is renamed.
    pub folder_identity: Option<String>,
}

/// The records, each under the path of its settings file.
#[derive(Clone)]
pub struct Records {
    state: State,
}

impl Records {
    pub fn new(state: &State) -> Self {
        Self { state: state.clone() }
    }

    pub fn folder(&self) -> State {
        self.state.within("installs")
    }

    pub fn read(&self, file: &Path) -> Option<Record> {
        self.folder().read(&name(file))
    }

    pub fn write(&self, file: &Path, record: &Record) -> io::Result<()> {
        self.folder().write(&name(file), record)
    }

    pub fn remove(&self, file: &Path) {
        self.folder().remove(&name(file));
    }

    /// Lets go of a file's former place, once its record has been dealt with at the new one.
    pub fn forget_former(&self, former: &Path, file: &Path) {
        self.remove(former);
        if self.of_project(project_of(former)).is_empty() {
            history::follow_move(&self.state, project_of(former), project_of(file));
        }
    }

    /// Where a project was when it was installed in, if it has been moved since.
    pub fn former_place(&self, project: &Path) -> Option<PathBuf> {
        if !self.of_project(project).is_empty() {
            return None;
        }
        let identity = folder_identity(project);
        let mut alike = Vec::new();
        for place in self.known_projects() {
            let records = self.of_project(&place);
            if records
                .iter()
                .any(|(_, record)| identity.is_some() && record.folder_identity == identity)
            {
                return Some(place);
            }
            // A move to another disk keeps only the name and the bytes. Bytes alone may be those of
            // another project.
            let is_alike = |(scope, record): &(Scope, Record)| {
                (record.folder_identity.is_none() || place.file_name() == project.file_name())
                    && files::read(&scope.file(project))
                        .is_ok_and(|bytes| digest(bytes) == record.installed)
            };
            if !place.exists() && records.iter().any(is_alike) {
                alike.push(place);
            }
        }
        let [only] = alike.try_into().ok()?;
        Some(only)
    }

    /// The hooks that `--replace` took out of files that are no longer where they were.
    pub fn stranded_hooks(&self) -> Vec<(PathBuf, Hook)> {
        let mut stranded = Vec::new();
        for place in self.known_projects().iter().filter(|place| !place.exists()) {
            for (scope, record) in self.of_project(place) {
                stranded.extend(record.replaced.into_iter().map(|hook| (scope.file(place), hook)));
            }
        }
        stranded
    }

    fn known_projects(&self) -> BTreeSet<PathBuf> {
        history::read(&self.state, None).into_iter().filter_map(|install| install.project).collect()
    }

    fn of_project(&self, project: &Path) -> Vec<(Scope, Record)> {
        PROJECT_SCOPES
            .into_iter()
            .filter_map(|scope| Some((scope, self.read(&scope.file(project))?)))
            .collect()
    }
}

/// The folder that holds a settings file's `.claude`.
pub fn project_of(file: &Path) -> &Path {
    file.ancestors().nth(2).unwrap_or(file)
}

/// The time of birth tells it from a later folder that was given the same number.
pub fn folder_identity(folder: &Path) -> Option<String> {
    let metadata = folder.metadata().ok()?;
    let born = metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Some(format!("{} {}", platform::file_identity(&metadata), born.as_nanos()))
}

fn name(file: &Path) -> String {
    digest(file.as_os_str().as_encoded_bytes())
}
