//! Notes that carry a session's state over a compaction, a /clear or a resume.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::deadline::Deadline;
use crate::agent::protocol::Event;
use crate::base::process;
use crate::base::text::{digest, plain, shorten};
use crate::config::environment;
use crate::hook::{activity, summary};
use crate::state::{self, State};
use crate::workspace::project::{Project, git, root};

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
            .map(|commit| shorten(commit, 56))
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
            .map(|(file, finding)| shorten(&summary::located(file, finding, &place.top), 110))
            .collect(),
        place,
    };
    let heir = (event.reason.as_deref() == Some("clear")).then(|| heir_name(&notes.place));
    heir.into_iter()
        .chain([digest(&event.session_id)])
        .try_for_each(|name| state.within(state::NOTES).write(&name, &notes))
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
    let source = event.source.as_deref().filter(|source| {
        matches!(*source, "compact" | "clear" | "resume") && project.config.session.notes
    })?;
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
    let handoff = now.top.join("HANDOFF.md");
    let handoff = state::age(&handoff).map(|age| match age.as_secs() / 86_400 {
        0 => "Read HANDOFF.md first.".to_owned(),
        days => {
            format!(
                "HANDOFF.md exists, but is {} old.",
                crate::base::text::count(days as usize, "day")
            )
        }
    });
    let branch = now.branch.as_ref().map(|branch| format!("Branch {}.", shorten(branch, 60)));
    let moved = has_moved.then(|| "HEAD has moved since these notes.".to_owned());
    let mut text = [branch, moved, handoff]
        .into_iter()
        .flatten()
        .fold("codeanalyze notes.".to_owned(), |text, part| format!("{text} {part}"));
    let findings = if has_moved { &[] } else { &notes.findings[..] };
    // Each list may fill the text up to its mark, and leaves the rest to those after it.
    for (label, items, mark) in [
        ("Open", findings, 330),
        ("Edited", &notes.files, 480),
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
