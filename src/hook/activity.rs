//! What a session has been working on, for the notes that outlast its context.

use std::path::PathBuf;

use super::delivery;
use super::store::Store;
use crate::finding::Finding;
use crate::state::State;

#[derive(Default)]
pub struct Activity {
    /// The files that were edited, the latest first.
    pub files: Vec<PathBuf>,
    /// The serious findings that are still in their files.
    pub open: Vec<(PathBuf, Finding)>,
}

pub fn of_session(state: &State, session_id: &str) -> Activity {
    let Some(mut session) = Store::of_session(state, session_id).read() else { return Activity::default() };
    let waiting = std::mem::take(&mut session.agent(crate::client::protocol::MAIN_AGENT).mailbox.letters);
    let serious = session.shown.into_iter().chain(waiting).filter(|letter| letter.finding.check.is_serious());
    let open = delivery::sort_out(serious.collect()).0.into_iter().map(|letter| (letter.file, letter.finding));
    Activity { files: session.touched, open: open.collect() }
}
