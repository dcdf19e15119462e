//! What sessions have been working on, for `stats` and for the notes that outlast a context.

use std::path::{Path, PathBuf};

use super::ledger::{Entry, Heard, Status};
use super::parsing;
use super::session::Session;
use super::store::Store;
use crate::rules::Finding;
use crate::state::State;

#[derive(Default)]
pub struct Activity {
    /// The files that were edited, the latest first.
    pub files: Vec<PathBuf>,
    /// The serious findings that are still in their files.
    pub open: Vec<(PathBuf, Finding)>,
}

pub struct Record {
    pub file: PathBuf,
    pub finding: Finding,
    pub standing: Standing,
    /// Since when it stands so.
    pub since: f64,
    pub is_told: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Open,
    /// By an agent's edit.
    Fixed,
    /// In any other way.
    Gone,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Fixed => "fixed",
            Self::Gone => "gone",
        }
    }
}

/// How long a hook may take to bring the notes up to date.
const NOTES_TIME: std::time::Duration = std::time::Duration::from_millis(300);

pub fn of_session(state: &State, session_id: &str) -> Activity {
    let store = Store::of_session(state, session_id);
    if store.read().is_some() {
        // What is not up to date in time is left out.
        let _ = parsing::in_time(&store, NOTES_TIME, parsing::refresh);
    }
    let Some(session) = store.read() else { return Activity::default() };
    let is_open =
        |entry: &&Entry| entry.is_serious() && entry.is_open() && session.is_current(&entry.file);
    let open = session
        .ledger
        .entries
        .iter()
        .filter(is_open)
        .map(|it| (it.file.clone(), it.finding.clone()))
        .collect();
    Activity { open, files: session.touched }
}

/// The findings below a folder that are open, or that somebody heard of, in all sessions that are
/// kept.
pub fn of_project(state: &State, root: &Path) -> Vec<Record> {
    let is_here = |entry: &Entry| entry.file.starts_with(root);
    let concerns = |session: Session| {
        session.ledger.entries.iter().any(is_here)
            || session.edits.iter().any(|edit| edit.file.starts_with(root))
    };
    let mut records: Vec<Record> = Vec::new();
    for store in Store::all(state).into_iter().filter(|store| store.read().is_some_and(concerns)) {
        // With a state folder that cannot be written, the last look has to do.
        let _ = store.update(|session| {
            session.watch.doubt_all();
            Ok(())
        });
        let _ = parsing::catch_up(&store);
        let _ = store.read().map(|session| super::crosscheck::take_turn(&store, &session));
        let entries = store.read().map(|session| session.ledger.entries).unwrap_or_default();
        let is_worth_listing =
            |entry: &Entry| entry.is_open() || entry.heard == Heard::Text || entry.is_shown_to_user;
        records.extend(
            entries
                .into_iter()
                .filter(|entry| is_here(entry) && is_worth_listing(entry))
                .map(record),
        );
    }
    records
}

fn record(entry: Entry) -> Record {
    let standing = match entry.status {
        Status::Open => Standing::Open,
        Status::Mended => Standing::Fixed,
        Status::Away | Status::Withdrawn => Standing::Gone,
    };
    Record {
        file: entry.file,
        finding: entry.finding,
        standing,
        since: entry.since,
        is_told: entry.heard == Heard::Text,
    }
}
