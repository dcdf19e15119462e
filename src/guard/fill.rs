//! Tells the user, never the agent, when the context is filling up.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::client::hooks;
use crate::client::protocol::{Event, Reply};
use crate::client::transcript::Row;
use crate::config::guard::Session;
use crate::state::State;

/// Exists for a session whose start was reported, and holds the last step that the user was told of.
const FILE: &str = "fill";
/// Looked through from the end, each if the one before held no reply.
const TAILS: [u64; 3] = [64 << 10, 1 << 20, 16 << 20];

pub(super) fn start(folder: &State) -> io::Result<()> {
    folder.write(FILE, &None::<u64>)
}

/// The reminder rides on the analysis's events, so the session's own events are what switches it on.
pub(super) fn is_asked_for(event: &Event, folder: &State) -> bool {
    let is_registered = || {
        let settings = hooks::settings_in(&event.project_folder());
        settings
            .iter()
            .flat_map(|(_, value)| hooks::listed(value))
            .any(|hook| hook.event == "SessionStart" && hook.is_ours())
    };
    event.context_window.is_some() && (folder.path(FILE).exists() || is_registered())
}

pub(super) fn remind(event: &Event, settings: &Session, folder: &State) -> io::Result<Reply> {
    let window = event
        .context_window
        .as_ref()
        .and_then(|window| window.context_window_size)
        .filter(|size| *size > 0 && settings.reminder);
    let Some((window, used)) = window.zip(event.transcript_path.as_deref().and_then(tokens_in_use)) else {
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
        true => "Ask Claude to write HANDOFF.md with the state of the work and the next steps, then run /clear.",
        false => {
            "At the next pause, run: /compact keep the task, the decisions made, the files changed and the open errors"
        }
    };
    Ok(Reply { for_user: vec![format!("The context is {percent}% full. {advice}")], ..Reply::default() })
}

/// The size of the last request with its reply, or 0 if the context was compacted since.
fn tokens_in_use(transcript: &Path) -> Option<u64> {
    let mut file = crate::platform::open_without_waiting(transcript).ok()?;
    let length = file.metadata().ok()?.len();
    TAILS.into_iter().find_map(|tail| {
        let mut bytes = Vec::with_capacity(tail.min(length) as usize);
        file.seek(SeekFrom::Start(length.saturating_sub(tail))).ok()?;
        file.by_ref().take(tail).read_to_end(&mut bytes).ok()?;
        let is_promising = |line: &&[u8]| {
            [&b"\"usage\""[..], b"compact_boundary"].iter().any(|sign| memchr::memmem::find(line, sign).is_some())
        };
        let mut rows = bytes
            .rsplit(|&byte| byte == b'\n')
            .filter(is_promising)
            .filter_map(Row::parse)
            .filter(|row| !row.is_sidechain);
        rows.find_map(|row| {
            if row.is_compaction() {
                Some(0)
            } else {
                row.usage().map(|usage| usage.total()).filter(|total| *total > 0)
            }
        })
    })
}
