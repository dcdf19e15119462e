//! Notes that carry a session's state over a compaction, a /clear or a resume.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::deadline::Deadline;
use crate::agent::protocol::Event;
use crate::base::process;
use crate::base::text::{count, digest, plain, shorten};
use crate::config::environment;
use crate::hook::{activity, summary};
use crate::state::{self, State};
use crate::workspace::project::{Project, git, root};

/// How far into the notes the open findings, and then the edited files, may reach.
const FINDINGS_MARK: usize = 330;
const FILES_MARK: usize = 480;
const MAX_BRANCH_CHARS: usize = 60;
const MAX_COMMIT_CHARS: usize = 56;
const MAX_FINDING_CHARS: usize = 110;
const DAY_SECONDS: u64 = 86_400;
const MAX_CHARS: usize = 600;
/// The session that follows a /clear starts at once.
const CLEAR_SECONDS: f64 = 60.0;

#[derive(Serialize, Deserialize)]
struct Notes {
    saved: f64,
    place: Place,
    files: Vec<String>,
    findings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Place {
    /// The top of the worktree, or the project without git.
    top: PathBuf,
    branch: Option<String>,
    /// HEAD first.
    commits: Vec<String>,
}

impl Place {
    fn of(event: &Event, project: &Project, deadline: Deadline) -> Self {
        let folder = event.folder();
        let top = root::checkout(&folder).unwrap_or(&project.root).to_owned();
        let lines = |arguments: &[&str]| {
            let patience = deadline.left_for_a_program().unwrap_or_default();
            match process::run(git::command(&top).args(arguments), b"", patience) {
                Ok(output) if output.status.success() => output.stdout.lines().map(plain).collect(),
                _ => Vec::new(),
            }
        };
        let commits = lines(&["log", "-3", "--no-show-signature", "--format=%h %s"])
            .iter()
            .map(|commit| shorten(commit, MAX_COMMIT_CHARS))
            .collect();
        Self { branch: lines(&["symbolic-ref", "--short", "-q", "HEAD"]).pop(), commits, top }
    }
}

pub(super) fn save(
    event: &Event,
    project: &Project,
    state: &State,
    deadline: Deadline,
) -> io::Result<()> {
    if !project.config.session.notes {
        return Ok(());
    }
    let (place, activity) =
        (Place::of(event, project, deadline), activity::of_session(state, &event.session_id));
    let shown = |file: &Path| summary::shown_path(file, &place.top);
    let notes = Notes {
        saved: state::now(),
        files: activity.files.iter().map(|file| shown(file)).collect(),
        findings: activity
            .open
            .iter()
            .map(|(file, finding)| {
                shorten(&summary::located(file, finding, &place.top), MAX_FINDING_CHARS)
            })
            .collect(),
        place,
    };
    let folder = state.within(state::NOTES);
    if event.reason.as_deref() == Some("clear") {
        folder.write(&heir_name(&notes.place), &notes)?;
    }
    folder.write(&digest(&event.session_id), &notes)
}

/// After /clear the session has a new id, but it is the same process of the client.
fn heir_name(place: &Place) -> String {
    digest(format!("{}\0{:?}", place.top.display(), environment::variable("CLAUDE_PID")))
}

pub(super) fn recall(
    event: &Event,
    project: &Project,
    state: &State,
    deadline: Deadline,
) -> Option<String> {
    let source = event.source.as_deref()?;
    if !project.config.session.notes || !matches!(source, "compact" | "clear" | "resume") {
        return None;
    }
    let (now, folder) = (Place::of(event, project, deadline), state.within(state::NOTES));
    let (name, lifetime) = match source {
        "clear" => (heir_name(&now), CLEAR_SECONDS),
        _ => (digest(&event.session_id), project.config.session.notes_hours * 3600.0),
    };
    let is_current = |notes: &Notes| {
        (state::now() - notes.saved).abs() < lifetime
            && notes.place.top == now.top
            && notes.place.branch == now.branch
    };
    let notes = folder.read(&name).filter(is_current)?;
    // Whoever removes the notes hands them over, so two installs do it once.
    std::fs::remove_file(folder.path(&name)).ok()?;
    compose(&notes, &now)
}

fn compose(notes: &Notes, now: &Place) -> Option<String> {
    let has_moved = notes.place.commits.first() != now.commits.first();
    let mut text = "codeanalyze notes.".to_owned();
    if let Some(branch) = &now.branch {
        text += &format!(" Branch {}.", shorten(branch, MAX_BRANCH_CHARS));
    }
    if has_moved {
        text += " HEAD has moved since these notes.";
    }
    match state::age(&now.top.join("HANDOFF.md")).map(|age| age.as_secs() / DAY_SECONDS) {
        None => {}
        Some(0) => text += " Read HANDOFF.md first.",
        Some(days) => {
            text += &format!(" HANDOFF.md exists, but is {} old.", count(days as usize, "day"));
        }
    }
    let findings = if has_moved { &[] } else { &notes.findings[..] };
    // Each list may fill the text up to its mark, and leaves the rest to those after it.
    for (label, items, mark) in [
        ("Open", findings, FINDINGS_MARK),
        ("Edited", &notes.files, FILES_MARK),
        ("Commits, HEAD first", &now.commits, MAX_CHARS),
    ] {
        let line = |length: usize| format!("\n{label}: {}", items[..length].join("; "));
        let fitting = (1..=items.len())
            .rev()
            .map(line)
            .find(|line| text.chars().count() + line.chars().count() <= mark);
        text.extend(fitting);
    }
    (text.contains('\n') || text.contains("HANDOFF")).then_some(text)
}
