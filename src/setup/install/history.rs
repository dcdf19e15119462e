//! When `install` changed something, so that `audit` can compare before and after.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::state::{self, State};

const FILE: &str = "installs.json";

#[derive(Serialize, Deserialize)]
pub struct Install {
    pub time: f64,
    /// `None` for the user's scope, which covers every project.
    pub project: Option<PathBuf>,
    /// The command, with its flags.
    pub what: String,
}

pub fn add(state: &State, project: Option<&Path>, what: String) {
    let install = Install { time: state::now(), project: project.map(Path::to_owned), what };
    // The install itself has worked; only the comparison is lost.
    let _ = state.update(FILE, |installs: &mut Vec<Install>| installs.push(install));
}

pub fn follow_move(state: &State, from: &Path, to: &Path) {
    let _ = state.update(FILE, |installs: &mut Vec<Install>| {
        for install in
            installs.iter_mut().filter(|install| install.project.as_deref() == Some(from))
        {
            install.project = Some(to.to_owned());
        }
    });
}

/// The installs that bear on a project, or on any, the oldest first.
pub fn read(state: &State, project: Option<&Path>) -> Vec<Install> {
    let mut installs: Vec<Install> = state.read(FILE).unwrap_or_default();
    installs.retain(|install| {
        install.project.as_deref().zip(project).is_none_or(|(own, asked)| own == asked)
    });
    installs.sort_by(|a, b| a.time.total_cmp(&b.time));
    installs
}
