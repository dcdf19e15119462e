//! The end of the main agent's turn: the one place where the hook waits.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::delivery::{self, Recipient};
use super::mailbox::Letter;
use super::queue::{Queue, Worker};
use super::session::Session;
use super::store::Store;
use super::{examine, summary};
use crate::client::protocol::{self, Event, Reply};
use crate::finding::Source;
use crate::text::count;

const WAIT: Duration = Duration::from_millis(4_800);
const POLL: Duration = Duration::from_millis(20);
/// What the agent says next replaces its final answer.
const ASK_AGAIN: &str = "Once this is dealt with, give your final answer again in full.";

pub fn handle(event: &Event, store: &Store, queue: &Queue) -> io::Result<Reply> {
    let (agent, folder, start) = (event.agent(), event.folder(), Instant::now());
    let recipient = Recipient { agent, folder: &folder, just_edited: &[], is_stopping: true };
    let settle = |session: &mut Session| {
        session.settle(agent);
        Ok(session.has_pending_work_of(agent))
    };
    let (mut is_pending, mut worker) = queue.update(store, settle)?;
    if is_pending {
        let agent = agent.to_owned();
        examine::examine_in_time(store, WAIT / 2, move |burst| burst.agent == agent);
    }
    while is_pending && worker == Worker::Fine && start.elapsed() < WAIT {
        std::thread::sleep(POLL);
        (is_pending, worker) = queue.update(store, settle)?;
    }
    let (letters, mut for_user) = store.update(|session| {
        if worker == Worker::Stalled {
            give_up_on_worker(session, agent);
        } else if is_pending {
            session.notify("slow", "The last edits are not reviewed yet; what is found comes with a later prompt. If nothing ever does, run `codeanalyze doctor`.".to_owned());
        }
        let mailbox = &mut session.agent(agent).mailbox;
        mailbox.release(|_| true);
        mailbox.letters.iter_mut().for_each(|letter| letter.early = None);
        Ok((delivery::ready(session, &recipient), session.take_notices()))
    })?;
    let letters = delivery::refresh(store, agent, letters)?;

    // Speaking now costs a whole request, so only what is certain and serious is worth it.
    let is_urgent = |letter: &Letter| letter.finding.check.is_serious() && letter.finding.source != Source::Model;
    if protocol::is_attended()
        && !event.stop_hook_active
        && event.background_tasks.is_empty()
        && letters.iter().any(is_urgent)
    {
        let summary = delivery::hand_over(store, &recipient, letters, summary::MAX_CHARS - ASK_AGAIN.len() - 1)?;
        return Ok(Reply {
            for_agent: summary.into_iter().flat_map(|summary| [summary, ASK_AGAIN.to_owned()]).collect(),
            for_user,
            denial: None,
        });
    }
    if !letters.is_empty() && store.update(|session| Ok(claim_announcement(session, agent)))? {
        for_user.insert(0, announcement(&letters, &folder));
    }
    Ok(Reply { for_user, ..Reply::default() })
}

/// Lets the parser's findings out without the model's, and tells the user why.
pub fn give_up_on_worker(session: &mut Session, agent: &str) {
    session.agent(agent).mailbox.release(|_| true);
    session.notify("stalled", "Its worker process is stopped, so edits are not reviewed by the model. Resume or end the `codeanalyze worker` process.".to_owned());
}

/// Whether any letter is news to the user, which none is afterwards.
fn claim_announcement(session: &mut Session, agent: &str) -> bool {
    let letters = session.agent(agent).mailbox.letters.iter_mut();
    letters
        .map(|letter| std::mem::replace(&mut letter.is_announced, true))
        .filter(|was_announced| !was_announced)
        .count()
        > 0
}

fn announcement(letters: &[Letter], folder: &Path) -> String {
    let files: BTreeSet<_> = letters.iter().map(|letter| &letter.file).collect();
    let checks: BTreeSet<_> = letters.iter().map(|letter| letter.finding.check).collect();
    let checks: Vec<_> = checks.into_iter().map(|check| check.name()).collect();
    let place =
        if files.len() == 1 { summary::shown_path(&letters[0].file, folder) } else { count(files.len(), "file") };
    format!(
        "{} in {place} ({}) will reach Claude with your next prompt.",
        count(letters.len(), "finding"),
        checks.join(", ")
    )
}
