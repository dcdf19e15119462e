//! Hands an agent the findings that are ready and still true, each once.

use std::collections::HashMap;
use std::path::Path;

use super::ledger::{Entry, Heard, Hold};
use super::session::Session;
use super::summary::{self, Summary};
use crate::state::State;
use crate::state::stats::Stats;

/// An agent that leaves this many serious findings of a file unfixed hears of more only as it fixes
/// some.
const MAX_UNFIXED_IN_FILE: usize = 50;

/// Whom to deliver to, and how.
pub struct Recipient<'a> {
    pub agent: &'a str,
    /// Paths are shown relative to this.
    pub folder: &'a Path,
    /// The files that the current tool has just changed.
    pub just_edited: &'a [&'a Path],
}

/// Whether the parser has to catch up before this agent can hear all that it should by now.
pub fn is_behind(session: &Session, recipient: &Recipient) -> bool {
    // An edit's serious findings have to arrive by the round after it, however busy the worker is.
    let last_round = session.round(recipient.agent).saturating_sub(u64::from(session.has_rounds));
    let mut edits = session.edits.iter().filter(|edit| edit.owner.agent == recipient.agent);
    edits.any(|edit| edit.round < last_round || edit.owner.is_inherited)
        || session.has_news_to_confirm(recipient.agent)
        || due(session, recipient).any(|entry| !session.is_current(&entry.file))
}

/// The entries that could go out now.
pub fn ready<'a>(session: &'a Session, recipient: &Recipient) -> Vec<&'a Entry> {
    due(session, recipient).filter(|entry| session.is_current(&entry.file)).collect()
}

fn due<'a>(session: &'a Session, recipient: &Recipient) -> impl Iterator<Item = &'a Entry> {
    let own = || session.ledger.entries.iter().filter(|entry| entry.owner.agent == recipient.agent);
    let mut unfixed: HashMap<&Path, usize> = HashMap::new();
    for entry in
        own().filter(|entry| entry.is_serious() && entry.is_open() && entry.heard == Heard::Text)
    {
        *unfixed.entry(&entry.file).or_default() += 1;
    }
    let is_welcome = move |entry: &Entry| match entry.is_serious() {
        true => unfixed.get(&*entry.file).is_none_or(|&count| count < MAX_UNFIXED_IN_FILE),
        false => !session.is_over_budget(recipient.agent),
    };
    own().filter(move |entry| {
        entry.is_news() && is_welcome(entry) && !is_held(entry, session, recipient)
    })
}

fn is_held(entry: &Entry, session: &Session, recipient: &Recipient) -> bool {
    // The end of the round is a moment away, and the worker may have parsed the edit by then.
    if session.has_rounds && recipient.just_edited.contains(&&*entry.file) {
        return true;
    }
    // A linter's word is stale while the agent is changing the project again.
    let has_new_edits = session.edits.iter().any(|edit| edit.owner.agent == recipient.agent);
    if entry.is_linters() {
        return has_new_edits || session.pending_lint_jobs(recipient.agent).next().is_some();
    }
    let is_unsettled = has_new_edits
        || !session.footprints.is_judged(recipient.agent)
        || session.may_be_mending(recipient.agent);
    if entry.is_crosschecked && is_unsettled {
        return true;
    }
    match entry.hold {
        Hold::None => false,
        Hold::Stop => true,
        Hold::Round(_) if entry.owner.is_inherited => false,
        Hold::Round(round) => round == session.round(recipient.agent),
        Hold::Burst => {
            session.bursts.iter().any(|burst| burst.id == entry.origin && burst.awaits_model())
                || session
                    .pending_lint_jobs(recipient.agent)
                    .any(|job| job.trail.file == entry.file)
        }
    }
}

/// Marks what fits in one summary of at most `room` characters as told.
pub fn hand_over(session: &mut Session, recipient: &Recipient, room: usize) -> Option<Summary> {
    if session.is_over_budget(recipient.agent) {
        let is_unaffordable =
            |entry: &Entry| entry.owner.agent == recipient.agent && !entry.is_serious();
        for entry in session
            .ledger
            .entries
            .iter_mut()
            .filter(|entry| is_unaffordable(entry) && entry.is_news())
        {
            entry.tell(Heard::Count);
        }
    }
    let summary = summary::compose(ready(session, recipient), recipient.folder, room)?;
    session.agent(recipient.agent).spent += summary.text.chars().count();
    for entry in &mut session.ledger.entries {
        if summary.shown.iter().any(|shown| shown.id == entry.id) {
            entry.tell(Heard::Text);
        } else if summary.counted.contains(&entry.id) {
            entry.tell(Heard::Count);
        }
    }
    Some(summary)
}

/// Takes a summary into the log and the totals, and returns its text.
pub fn account(state: &State, summary: Summary) -> String {
    state.log(&format!("delivered: {}", summary.text));
    Stats::add(state, |stats| {
        stats.summaries += 1;
        stats.characters += summary.text.chars().count();
        for entry in summary.shown.iter().filter(|entry| entry.heard != Heard::Text) {
            stats.checks.entry(entry.finding.rule.check).or_default().shown += 1;
        }
    });
    summary.text
}
