//! `codeanalyze hook`. Whatever happens, it exits 0 and prints one reply or nothing.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use crate::agent::protocol::{Event, MAX_EVENT_BYTES, Reply};
use crate::base::text::digest;
use crate::base::{files, platform};
use crate::context::guard;
use crate::hook;
use crate::state::State;

const USUAL_EVENT_BYTES: usize = 64 << 10;

pub fn run(wait: bool) -> ExitCode {
    if io::stdin().is_terminal() {
        super::console::note(
            "`hook` reads a Claude Code event from standard input; `codeanalyze install` sets \
             that up",
        );
    } else {
        let _ = std::panic::catch_unwind(|| answer(wait));
    }
    ExitCode::SUCCESS
}

/// Whether a faulty command line with the word `hook` comes from the client, and not from someone
/// with such a folder.
pub fn is_meant(reads_as_a_call: bool) -> bool {
    (reads_as_a_call && !Path::new("hook").exists()) || is_event_waiting()
}

/// Looks at standard input without taking from it. A script may hold it open and never write.
fn is_event_waiting() -> bool {
    const PATIENCE: Duration = Duration::from_secs(2);
    if io::stdin().is_terminal() {
        return false;
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        sender.send(
            io::stdin()
                .lock()
                .fill_buf()
                .is_ok_and(|bytes| bytes.trim_ascii_start().starts_with(b"{")),
        )
    });
    receiver.recv_timeout(PATIENCE).unwrap_or(false)
}

fn answer(wait: bool) -> Option<()> {
    let bytes = match files::read_limited(io::stdin(), USUAL_EVENT_BYTES, MAX_EVENT_BYTES) {
        Ok(bytes) => bytes,
        Err(error) => {
            State::locate().ok()?.log(&format!("an event was skipped: {error}"));
            return None;
        }
    };
    let event = Event::parse(&bytes)?;
    let reply = match State::locate() {
        Ok(state) => {
            let place = state.root().display();
            let or_notice = |reply: io::Result<Reply>| {
                reply.unwrap_or_else(|error| {
                    state_fault(&event, &format!("{place}: {}", files::cause(&error)))
                })
            };
            or_notice(hook::handle(&event, &state, wait))
                .join(or_notice(guard::handle(&event, &state)))
        }
        Err(error) => state_fault(&event, &error.to_string()),
    };
    writeln!(io::stdout(), "{}", reply.render(&event.hook_event_name)?).ok()
}

/// Tells the user once per session. The note that it was told has to live outside the state folder.
fn state_fault(event: &Event, cause: &str) -> Reply {
    let name = format!("codeanalyze-told-{}", digest(&event.session_id));
    let note = std::env::temp_dir().join(name);
    if platform::private_file().write(true).create_new(true).open(note).is_err() {
        return Reply::default();
    }
    let notice = format!(
        "Edits are not analysed, since its state cannot be saved ({cause}). Mend that, or set \
         CODEANALYZE_STATE_DIR."
    );
    Reply { for_user: vec![notice], ..Reply::default() }
}
