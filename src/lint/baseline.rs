//! What a linter said when it last ran, so that only news is reported.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::ByFile;
use crate::config::linter::Linter;
use crate::finding::Finding;
use crate::state::{self, State};
use crate::text::digest;

#[derive(Default, Serialize, Deserialize)]
pub struct Baseline {
    /// The messages and keys of each checked file's findings.
    files: BTreeMap<String, Vec<(String, String)>>,
    /// Whether the last run was of the whole project, so that a file without an entry was clean.
    is_whole: bool,
}

impl Baseline {
    pub fn load(state: &State, root: &Path, linter: &Linter) -> Self {
        state.within(state::BASELINES).read(&file_name(root, linter)).unwrap_or_default()
    }

    /// The findings that the last run did not have; `None` if it did not cover the file.
    pub fn news(&self, file: &Path, findings: &[Finding]) -> Option<Vec<Finding>> {
        let mut earlier = self.files.get(&*file.to_string_lossy()).cloned().or(self.is_whole.then(Vec::new))?;
        let mut is_known = |same: &dyn Fn(&(String, String)) -> bool| {
            earlier.iter().position(same).map(|index| earlier.swap_remove(index)).is_some()
        };
        let mut news = findings.to_vec();
        // First those whose line is unchanged, then those whose line was edited and that say the same.
        news.retain(|finding| !is_known(&|(_, key)| *key == finding.key));
        news.retain(|finding| !is_known(&|(message, _)| *message == without_numbers(&finding.message)));
        Some(news)
    }

    pub fn save(
        mut self,
        state: &State,
        root: &Path,
        linter: &Linter,
        checked: &[&Path],
        found: &ByFile,
    ) -> std::io::Result<()> {
        self.is_whole = linter.is_project_wide();
        self.files.retain(|_, _| !self.is_whole);
        for file in checked.iter().copied().chain(found.keys().map(PathBuf::as_path)) {
            let entries = found
                .get(file)
                .into_iter()
                .flatten()
                .map(|finding| (without_numbers(&finding.message), finding.key.clone()));
            self.files.insert(file.to_string_lossy().into_owned(), entries.collect());
        }
        state.within(state::BASELINES).write(&file_name(root, linter), &self)
    }
}

/// Messages cite line numbers, which move.
fn without_numbers(message: &str) -> String {
    digest(message.split(' ').filter(|word| !word.starts_with(|c: char| c.is_ascii_digit())).collect::<String>())
}

fn file_name(root: &Path, linter: &Linter) -> String {
    digest(format!("{}\0{:?}", root.display(), linter.command))
}
