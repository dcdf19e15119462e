//! Keeps the rest of the context small. A guard refuses a call at most once, and stays out when unsure.

mod command;
mod fill;
mod git;
mod ledger;
mod outline;
mod read;
mod resume;
mod shell;
mod sql;

use std::io;

use crate::client::protocol::{Event, Reply};
use crate::config::Config;
use crate::project::{Project, root};
use crate::state::{self, State};
use crate::text::digest;
use ledger::Ledger;
pub use shell::programs;

/// What a rule has against a call.
enum Objection {
    Hint(String),
    Denial(String),
}

pub fn handle(event: &Event, state: &State) -> io::Result<Reply> {
    let folder = state.within(state::GUARDS).within(digest(&event.session_id));
    let ledger = digest(event.agent());
    if event.resets_context() || event.hook_event_name == "PreCompact" {
        folder.remove(&ledger);
    }
    match (event.hook_event_name.as_str(), event.tool_name.as_deref()) {
        ("PreToolUse", Some("Read" | "Bash" | "Grep")) => {
            let project = project(event);
            // Without its memory a guard would refuse for ever, so a failure to write it lets the call through.
            folder.update(&ledger, |ledger: &mut Ledger| judge(event, &project, ledger))
        }
        ("PostToolUse" | "PostToolUseFailure", Some("Bash")) => {
            if let Some(flood) = command::flood(event, || project(event)) {
                folder.update(&ledger, |ledger: &mut Ledger| ledger.note_flood(flood))?;
            }
            Ok(Reply::default())
        }
        ("PostToolBatch" | "Stop", _) if event.agent_id.is_none() && fill::is_asked_for(event, &folder) => {
            fill::remind(event, &project(event).config.session, &folder)
        }
        ("PreCompact" | "SessionEnd", _) if event.agent_id.is_none() => {
            resume::save(event, &project(event), state).map(|()| Reply::default())
        }
        ("SessionStart", _) => {
            fill::start(&folder)?;
            Ok(Reply {
                for_agent: resume::recall(event, &project(event), state).into_iter().collect(),
                ..Reply::default()
            })
        }
        _ => Ok(Reply::default()),
    }
}

/// With a broken config, the defaults apply; the analysis tells the user.
fn project(event: &Event) -> Project {
    let root = root::find(&event.folder(), &event.project_folder());
    Project::open(&root).unwrap_or_else(|_| Project::with_config(&root, Config::default()))
}

fn judge(event: &Event, project: &Project, ledger: &mut Ledger) -> Reply {
    if !ledger.is_news(event.sighting()) {
        return Reply::default();
    }
    let objection = match event.tool_name.as_deref() {
        Some("Read") => read::judge(event, project, ledger),
        Some("Bash") => command::judge(event, project, ledger),
        _ => {
            ledger.reads_since_search = 0;
            None
        }
    };
    match objection {
        None => Reply::default(),
        Some(Objection::Hint(hint)) => Reply { for_agent: vec![format!("codeanalyze: {hint}")], ..Reply::default() },
        Some(Objection::Denial(reason)) => Reply {
            denial: Some(format!("{reason}\nIf you need it as it is, repeat the same call.")),
            ..Reply::default()
        },
    }
}
