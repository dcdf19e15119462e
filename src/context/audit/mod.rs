//! Where the context goes. It reads the client's transcripts and set-up, and changes nothing.

pub mod advice;
mod entry;
mod guarding;
pub mod page;
pub mod score;
pub mod setup;
mod sources;
mod tally;
pub mod usage;

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::config::Config;
use crate::setup::install::history;
use crate::state::State;
use crate::workspace::project::{Project, root};

#[derive(Serialize)]
pub struct Audit {
    /// From 0 to 100.
    pub score: u32,
    pub parts: Vec<score::Part>,
    /// The one that saves most comes first.
    pub changes: Vec<advice::Change>,
    pub project: PathBuf,
    pub all_projects: bool,
    #[serde(flatten)]
    pub usage: usage::Consumption,
    pub setup: setup::Setup,
}

/// `since` is in seconds since 1970.
pub fn run(project: &Path, all_projects: bool, since: Option<f64>, state: Option<&State>) -> Audit {
    let scope = (!all_projects).then_some(project);
    let mut tally = tally::Tally::new(
        state.map(|state| history::read(state, scope)).unwrap_or_default(),
        since,
    );
    sources::stream(&sources::find(scope, since), scope, |transcript, entry| {
        tally.add(transcript, entry)
    });
    let usage = tally.finish(project);
    let setup = setup::read(project, &usage);
    let parts = score::parts(&usage, &setup);
    // The guards, too, fall back on the defaults if the config is broken.
    let root = root::find(project, project);
    let guarded =
        Project::open(&root).unwrap_or_else(|_| Project::with_config(&root, Config::default()));
    let mut changes = guarding::changes(&usage, &setup, &guarded);
    changes.extend(advice::changes(&usage, &setup));
    changes.sort_by_key(|change| std::cmp::Reverse(change.estimated_tokens));
    Audit {
        score: score::total(&parts),
        parts,
        changes,
        project: project.to_owned(),
        all_projects,
        usage,
        setup,
    }
}

/// A count in few characters: 950, 12k, 3.4M.
pub fn brief(number: u64) -> String {
    match number {
        ..10_000 => number.to_string(),
        10_000..1_000_000 => format!("{}k", number / 1_000),
        _ => format!("{:.1}M", number as f64 / 1e6),
    }
}
