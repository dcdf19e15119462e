//! What a linter said when it last ran for an agent, which has been judged and needs no second
//! look.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Coverage, Run};
use crate::base::platform;
use crate::base::text::{digest, essence};
use crate::rules::Finding;
use crate::state::{self, State};

#[derive(Default, Serialize, Deserialize)]
pub struct Baseline {
    files: BTreeMap<PathBuf, Vec<Mark>>,
    checked: Coverage,
    time: f64,
}

/// What a finding is known by in another run, from the surest sign to the loosest.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mark([String; 3]);

impl Mark {
    pub fn of(finding: &Finding) -> Self {
        // The linter's name and the message's code or first word.
        let kind: String = finding.message.split(' ').take(2).collect();
        // A message that spells out a type changes with that type, and is still the same error.
        let spot = format!("{kind} {} {}", finding.column, essence(&finding.line_text));
        Self([finding.key.clone(), digest(spot), wording(finding)])
    }
}

/// A finding's message, which stays when its line is edited. The line numbers that it cites do not.
pub fn wording(finding: &Finding) -> String {
    let words =
        finding.message.split(' ').filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    digest(words.collect::<String>())
}

/// The findings that are left when each earlier one has taken one like it.
pub fn news(mut earlier: Vec<Mark>, findings: &[Finding]) -> Vec<Finding> {
    let mut news: Vec<_> = findings.iter().map(|finding| (Mark::of(finding), finding)).collect();
    for sign in 0..3 {
        news.retain(|(mark, _)| {
            let same = earlier.iter().position(|old| old.0[sign] == mark.0[sign]);
            same.map(|index| earlier.swap_remove(index)).is_none()
        });
    }
    news.into_iter().map(|(_, finding)| finding.clone()).collect()
}

impl Baseline {
    pub fn load(state: &State, name: &str) -> Self {
        state.within(state::BASELINES).read(name).unwrap_or_default()
    }

    pub fn covers(&self, file: &Path) -> bool {
        self.checked.has(file)
    }

    /// Whether the run may have seen a file as it is now, as when a long command had changed it and
    /// not yet returned.
    pub fn may_have_seen(&self, file: &Path) -> bool {
        // A removal shows in the folder.
        let nearest = file.ancestors().find_map(|path| path.metadata().ok());
        nearest.is_some_and(|metadata| platform::change_time(&metadata) < self.time)
    }

    pub fn news(&self, file: &Path, findings: &[Finding]) -> Vec<Finding> {
        news(self.files.get(file).cloned().unwrap_or_default(), findings)
    }

    /// Takes over what a run has checked. What it stopped short of stays as it was.
    pub fn save(mut self, state: &State, name: &str, run: &Run) -> io::Result<()> {
        self.files.retain(|file, _| !run.has_checked(file));
        for (file, findings) in run.found.iter().filter(|(file, _)| run.has_checked(file)) {
            self.files.insert(file.clone(), findings.iter().map(Mark::of).collect());
        }
        self.checked.0.extend(run.checked.0.iter().cloned());
        self.time = state::now();
        state.within(state::BASELINES).write(name, &self)
    }
}
