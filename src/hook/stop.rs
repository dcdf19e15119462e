//! The end of the main agent's turn: the one place where the hook waits, and where the user hears
//! what is open.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::delivery::{self, Recipient};
use super::ledger::{Entry, Heard, Hold};
use super::queue::{Queue, Worker};
use super::session::Session;
use super::store::Store;
use super::{examine, parsing, summary};
use crate::agent::protocol::{self, Event, Reply};
use crate::base::text::count;
use crate::rules::Source;
use crate::state;

const WAIT: Duration = Duration::from_millis(4_800);
const POLL: Duration = Duration::from_millis(20);
/// What the agent says next replaces its final answer.
const ASK_AGAIN: &str = "Once this is dealt with, give your final answer again in full.";
const UNFINISHED: &str = "The last edits are not reviewed yet. What is found comes with a later \
    prompt, and `codeanalyze stats` lists it. If nothing ever does, run `codeanalyze doctor`.";
const MAX_LISTED: usize = 10;
const MAX_LIST_CHARS: usize = 1_500;

pub fn handle(event: &Event, store: &Store, queue: &Queue) -> io::Result<Reply> {
    let (agent, folder) = (event.agent(), event.folder());
    let (is_pending, worker) = finish_work(agent, store, queue)?;
    let recipient = Recipient { agent, folder: &folder, just_edited: &[] };
    let is_last_word = event.background_tasks.is_empty();
    let may_speak = protocol::is_attended() && !event.stop_hook_active && is_last_word;
    let (summary, for_user) = store.update(|session| {
        if worker == Worker::Stalled {
            give_up_on_worker(session, agent);
        } else if is_pending {
            session.notices.add_once(UNFINISHED);
        }
        session.ledger.release(agent);
        // Speaking now costs a whole request, so only what is certain and serious is worth it.
        let is_urgent =
            |entry: &&Entry| entry.is_serious() && entry.finding.rule.source() != Source::Model;
        if may_speak && delivery::ready(session, &recipient).iter().any(is_urgent) {
            let room = summary::MAX_CHARS - ASK_AGAIN.len() - 1;
            return Ok((delivery::hand_over(session, &recipient, room), session.notices.take()));
        }
        let mut for_user = tell_user(session, &recipient, is_last_word);
        if is_last_word {
            for_user.extend(tell_shortcuts(session, &recipient));
        }
        for_user.extend(session.notices.take());
        Ok((None, for_user))
    })?;
    let for_agent = match summary {
        Some(summary) => vec![delivery::account(&store.state, summary), ASK_AGAIN.to_owned()],
        None => Vec::new(),
    };
    Ok(Reply { for_agent, for_user, ..Reply::default() })
}

/// Says again what the stop has said, for a client that has not passed that on.
pub fn last_word(event: &Event, store: &Store) -> io::Result<Reply> {
    store.update(|session| {
        let is_left = |entry: &&Entry| {
            entry.is_open() && (entry.is_serious() || entry.is_news()) && !entry.is_printed
        };
        let left: Vec<_> = session.ledger.entries.iter().filter(is_left).collect();
        let mut for_user = Vec::new();
        if !left.is_empty() {
            let (message, ids) = list(left, "still open", &event.folder());
            for entry in session.ledger.entries.iter_mut().filter(|entry| ids.contains(&entry.id)) {
                entry.is_printed = true;
            }
            for_user.push(message);
        }
        for_user.extend(session.notices.take_again());
        Ok(Reply { for_user, ..Reply::default() })
    })
}

/// Settles the agent's edits, and waits a while for all that follows. Returns whether work is left.
fn finish_work(agent: &str, store: &Store, queue: &Queue) -> io::Result<(bool, Worker)> {
    let start = Instant::now();
    let has_work = store.update(|session| {
        session.settle(agent);
        // A change of config leaves no mark on a file, and nor does a return under another name.
        session.watch.doubt_all();
        // A command may have made the file or the name that was missing.
        if session.ledger.entries.iter().any(|entry| entry.is_crosschecked && entry.is_open()) {
            session.footprints.doubt(agent);
        }
        if session.has_run_command {
            session
                .recheck_linters(state::now(), |entry| entry.is_open() && !entry.is_shown_to_user);
        }
        Ok(session.has_pending_work_of(agent))
    })?;
    if has_work {
        parsing::in_time(store, WAIT / 2, examine::examine_settled)?;
    }
    loop {
        let (is_pending, worker) =
            queue.update(store, |session| Ok(session.has_pending_work_of(agent)))?;
        if !is_pending || worker == Worker::Stalled || start.elapsed() >= WAIT {
            return Ok((is_pending, worker));
        }
        std::thread::sleep(POLL);
    }
}

/// Lets the parser's findings out without the model's, and tells the user why.
pub fn give_up_on_worker(session: &mut Session, agent: &str) {
    session.ledger.release(agent);
    session.notices.add_once(
        "Its worker process is stopped, so edits are not reviewed by the model. \
         Resume or end the `codeanalyze worker` process.",
    );
}

/// What the user has not seen yet: the serious findings that are open, and the minor ones that
/// wait.
fn tell_user(session: &mut Session, recipient: &Recipient, is_last_word: bool) -> Vec<String> {
    let is_unseen = |entry: &&Entry| {
        // While subagents are at work, their findings are theirs.
        let is_in_reach = is_last_word || entry.owner.agent == recipient.agent;
        is_in_reach && entry.is_open() && !entry.is_shown_to_user && session.is_current(&entry.file)
    };
    let mut listed: Vec<_> = session
        .ledger
        .entries
        .iter()
        .filter(|entry| entry.is_serious())
        .filter(is_unseen)
        .collect();
    let ready = delivery::ready(session, recipient).into_iter();
    let mut minor: Vec<_> = ready.filter(|entry| !entry.is_serious()).filter(is_unseen).collect();
    // With nobody there to give a next prompt, this is the last chance for them.
    if !protocol::is_attended() {
        listed.append(&mut minor);
    }
    let mut messages = Vec::new();
    let mut shown: BTreeSet<_> = minor.iter().map(|entry| entry.id).collect();
    if !listed.is_empty() {
        let (message, ids) = list(listed, "still open", recipient.folder);
        messages.push(message);
        shown.extend(ids);
    }
    if !minor.is_empty() {
        messages.push(format!(
            "{} will reach Claude with your next prompt.",
            tally(&minor, recipient.folder)
        ));
    }
    for entry in session.ledger.entries.iter_mut().filter(|entry| shown.contains(&entry.id)) {
        entry.is_shown_to_user = true;
    }
    messages
}

/// The corners that are still cut. The agent hears of them with its next prompt.
fn tell_shortcuts(session: &mut Session, recipient: &Recipient) -> Option<String> {
    let is_left = |entry: &Entry| entry.hold == Hold::Stop && entry.is_open();
    let left: Vec<_> = session.ledger.entries.iter().filter(|entry| is_left(entry)).collect();
    if left.is_empty() || !session.footprints.is_judged(recipient.agent) {
        return None;
    }
    let (message, _) = list(left, "left in", recipient.folder);
    for entry in session.ledger.entries.iter_mut().filter(|entry| is_left(entry)) {
        (entry.hold, entry.is_shown_to_user) = (Hold::None, true);
    }
    Some(message)
}

/// A bounded message with the file, line and text of each finding, and the ids of those that it
/// holds.
fn list(mut entries: Vec<&Entry>, standing: &str, folder: &Path) -> (String, Vec<u64>) {
    // Those that nobody has heard of come first.
    entries
        .sort_by_key(|it| (!it.is_serious(), it.heard == Heard::Text, &it.file, it.finding.line));
    let verb = if entries.len() == 1 { "is" } else { "are" };
    let mut message = format!("{} {verb} {standing}:", tally(&entries, folder));
    let mut ids = Vec::new();
    for entry in entries.iter().take(MAX_LISTED) {
        let line = summary::located(&entry.file, &entry.finding, folder);
        if message.chars().count() + line.chars().count() >= MAX_LIST_CHARS {
            break;
        }
        message += &format!("\n{line}");
        ids.push(entry.id);
    }
    if ids.len() < entries.len() {
        message +=
            &format!("\n+{} more; `codeanalyze stats` lists them.", entries.len() - ids.len());
    }
    (message, ids)
}

/// As in "2 findings in a.py (naming, docstring)".
fn tally(entries: &[&Entry], folder: &Path) -> String {
    let files: BTreeSet<_> = entries.iter().map(|entry| &entry.file).collect();
    let checks: BTreeSet<_> = entries.iter().map(|entry| entry.finding.rule.check).collect();
    let checks: Vec<_> = checks.into_iter().map(|check| check.name()).collect();
    let place = if files.len() == 1 {
        summary::shown_path(&entries[0].file, folder)
    } else {
        count(files.len(), "file")
    };
    format!("{} in {place} ({})", count(entries.len(), "finding"), checks.join(", "))
}
