//! Keeps the rest of the context small. A guard refuses a call at most once, and stays out when
//! unsure.
//!
//! Each guard first looks at the call, against a deadline and with no lock held. Only the decision
//! is made under the lock of the ledger, which the hooks of parallel calls share.

mod command;
mod deadline;
mod fill;
mod git;
mod ledger;
mod outline;
mod read;
mod resume;
mod sql;

use std::io;

use crate::agent::protocol::{Event, Reply};
use crate::base::text::digest;
use crate::state::{self, State};
use crate::workspace::project::{Project, root};
use deadline::Deadline;
use ledger::Book;
pub use read::is_too_large;

/// What a rule has against a call.
enum Objection {
    Hint(String),
    Denial(String),
}

pub fn handle(event: &Event, state: &State) -> io::Result<Reply> {
    match answer(event, state) {
        // A busy lock is no fault to report. Without its memory a guard would refuse for ever, so
        // the call passes.
        Err(error) if error.kind() == io::ErrorKind::TimedOut => Ok(Reply::default()),
        other => other,
    }
}

fn answer(event: &Event, state: &State) -> io::Result<Reply> {
    let deadline = Deadline::start();
    let folder = state.within(state::GUARDS).within(digest(&event.session_id));
    let book = Book::of_agent(&folder, event.agent());
    if event.resets_context() || event.hook_event_name == "PreCompact" {
        book.clear();
    }
    match (event.hook_event_name.as_str(), event.tool_name.as_deref()) {
        ("PreToolUse", Some("Read")) => {
            read::judge(event, &project(event), &book, deadline).map(reply)
        }
        ("PreToolUse", Some("Bash")) => {
            command::judge(event, project(event), &book, deadline).map(reply)
        }
        ("PreToolUse", Some("Grep")) => {
            book.update(|ledger| ledger.reads_since_search = 0)?;
            Ok(Reply::default())
        }
        ("PostToolUse" | "PostToolUseFailure", Some("Bash")) => {
            command::note_flood(event, || project(event), &book, deadline)?;
            Ok(Reply::default())
        }
        ("PostToolBatch" | "Stop", _)
            if event.agent_id.is_none() && fill::is_asked_for(event, &folder) =>
        {
            fill::remind(event, &project(event).config.session, &folder, deadline)
        }
        ("PreCompact" | "SessionEnd", _) if event.agent_id.is_none() => {
            resume::save(event, &project(event), state, deadline)?;
            Ok(Reply::default())
        }
        ("SessionStart", _) => {
            fill::start(&folder)?;
            let notes = resume::recall(event, &project(event), state, deadline);
            Ok(Reply { for_agent: notes.into_iter().collect(), ..Reply::default() })
        }
        _ => Ok(Reply::default()),
    }
}

/// With a broken config, the defaults apply; the analysis tells the user.
fn project(event: &Event) -> Project {
    Project::open_or_default(&root::find(&event.folder(), &event.project_folder()))
}

fn reply(objection: Option<Objection>) -> Reply {
    match objection {
        None => Reply::default(),
        Some(Objection::Hint(hint)) => {
            Reply { for_agent: vec![format!("codeanalyze: {hint}")], ..Reply::default() }
        }
        Some(Objection::Denial(reason)) => Reply {
            denial: Some(format!("{reason}\nIf you need it as it is, repeat the same call.")),
            ..Reply::default()
        },
    }
}
