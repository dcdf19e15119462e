//! Tells the user, never the agent, when the context is filling up.

use std::io;

use super::deadline::Deadline;
use crate::agent::context;
use crate::agent::protocol::{Event, Reply};
use crate::agent::settings::Settings;
use crate::config::guard::Session;
use crate::state::State;

/// Exists for a session whose start was reported, and holds the last step that the user was told
/// of.
const FILE: &str = "fill";

pub(super) fn start(folder: &State) -> io::Result<()> {
    folder.write(FILE, &None::<u64>)
}

/// The reminder rides on the analysis's events, so the session's own events are what switches it
/// on.
pub(super) fn is_asked_for(event: &Event, folder: &State) -> bool {
    let is_registered = || {
        let settings = Settings::of_user(&event.project_folder());
        settings.hooks().iter().any(|(_, hook)| hook.event == "SessionStart" && hook.is_ours())
    };
    event.context_window.is_some() && (folder.path(FILE).exists() || is_registered())
}

pub(super) fn remind(
    event: &Event,
    settings: &Session,
    folder: &State,
    deadline: Deadline,
) -> io::Result<Reply> {
    let window =
        event.context_window.as_ref().and_then(|window| window.context_window_size).unwrap_or(0);
    if window == 0 || !settings.reminder {
        return Ok(Reply::default());
    }
    let transcript = event.transcript_path.clone();
    let Some(used) = deadline.run(move || context::tokens_in_use(&transcript?)).flatten() else {
        return Ok(Reply::default());
    };
    let percent = used.saturating_mul(100) / window;
    let needs_handoff = percent >= settings.handoff_percent;
    let step = percent
        .checked_sub(settings.remind_percent)
        .map(|over| over / settings.remind_every_percent + u64::from(needs_handoff));
    if folder.read::<Option<u64>>(FILE).flatten() == step
        || folder.update(FILE, |told| std::mem::replace(told, step))? >= step
    {
        return Ok(Reply::default());
    }
    let advice = match needs_handoff {
        true => {
            "Ask Claude to write HANDOFF.md with the state of the work and the next steps, then \
             run /clear."
        }
        false => {
            "At the next pause, run: /compact keep the task, the decisions made, the files \
             changed and the open errors"
        }
    };
    Ok(Reply {
        for_user: vec![format!("The context is {percent}% full. {advice}")],
        ..Reply::default()
    })
}
