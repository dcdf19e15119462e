//! What the hook does at each event of the client.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::burst::{Burst, Stage, Step};
use super::delivery::{self, Recipient};
use super::edits::{self, Edit, Skip};
use super::queue::{Queue, Worker};
use super::session::{MAX_BURSTS, Session};
use super::store::Store;
use super::{asking, examine, linting, stop, summary};
use crate::client::protocol::{Event, Reply};
use crate::state::{self, State};
use crate::text::digest;

/// The most time that the hook spends on parsing that the worker has not done.
const PARSE_TIME: Duration = Duration::from_secs(1);

/// Handles one event. With `wait`, an edit is analysed before the answer.
pub fn handle(event: &Event, state: &State, wait: bool) -> io::Result<Reply> {
    let store = Store::of_session(state, &event.session_id);
    let queue = Queue::of_environment(state);
    let agent = event.agent();
    match event.hook_event_name.as_str() {
        "PostToolUse" => after_tool(event, &store, &queue, wait),
        "PostToolBatch" => exchange(event, &store, &queue, &[], |session| {
            session.end_round(agent, event.sighting());
            Ok(())
        }),
        "UserPromptSubmit" => exchange(event, &store, &queue, &[], |_| Ok(())),
        "Stop" => stop::handle(event, &store, &queue),
        // Any reply would replace the subagent's report.
        "SubagentStop" if event.agent_id.is_some() => {
            queue.update(&store, |session| {
                session.retire(agent);
                Ok(())
            })?;
            Ok(Reply::default())
        }
        _ if event.resets_context() => store.update(|session| {
            session.agent(agent).mailbox.renew_budget();
            Ok(Reply::default())
        }),
        _ => Ok(Reply::default()),
    }
}

fn after_tool(event: &Event, store: &Store, queue: &Queue, wait: bool) -> io::Result<Reply> {
    let (agent, now) = (event.agent(), state::now());
    let changed = edits::read(event);
    let files: Vec<_> = changed.iter().flatten().map(|edit| &*edit.file).collect();
    let record = |session: &mut Session| {
        session.observe_tool(agent, now);
        changed.iter().try_for_each(|change| record_change(session, store, agent, change, now))
    };
    if !wait {
        return exchange(event, store, queue, &files, record);
    }
    store.update(|session| {
        record(session)?;
        session.settle(agent);
        Ok(())
    })?;
    examine::examine_all(store, |burst| burst.agent == agent)?;
    let queued = || store.read()?.bursts.into_iter().find(|burst| burst.agent == agent && burst.stage == Stage::Queued);
    for burst in std::iter::from_fn(queued).take(files.len()) {
        asking::take_turn(&burst.root, &store.state, || vec![store.clone()])?;
    }
    linting::take_turn(store)?;
    exchange(event, store, queue, &[], |session| {
        session.agent(agent).mailbox.letters.iter_mut().for_each(|letter| letter.early = None);
        Ok(())
    })
}

fn record_change(
    session: &mut Session,
    store: &Store,
    agent: &str,
    change: &Result<Edit, Skip>,
    now: f64,
) -> io::Result<()> {
    let edit = match change {
        Ok(edit) => edit,
        Err(Skip { file, reason, is_surprising }) => {
            store.state.log(&format!("{}: skipped: {reason}", file.display()));
            if reason == crate::project::admit::NOT_CODE {
                session.touch(file);
            } else if *is_surprising {
                session.notify(
                    &digest(file.as_os_str().as_encoded_bytes()),
                    format!("{} is not analysed: {reason}.", file.display()),
                );
            }
            return Ok(());
        }
    };
    session.touch(&edit.file);
    let step = Step { before: edit.before.as_ref().map(digest), after: digest(&edit.after) };
    if !session.queue(agent, edit, step.clone(), now) {
        store.state.log(&format!("{}: skipped: the queue is full", edit.file.display()));
        session.notify(
            "full",
            format!(
                "More than {MAX_BURSTS} files are waiting, so {} and later ones are not analysed.",
                edit.file.display()
            ),
        );
    }
    let texts = step.before.iter().zip(&edit.before).chain([(&step.after, &edit.after)]);
    texts.into_iter().try_for_each(|(name, bytes)| store.save_text(session, name, bytes))
}

/// Records an event, sees to the worker, and hands over whatever is ready.
fn exchange(
    event: &Event,
    store: &Store,
    queue: &Queue,
    just_edited: &[&Path],
    record: impl FnOnce(&mut Session) -> io::Result<()>,
) -> io::Result<Reply> {
    let folder = event.folder();
    let recipient = Recipient { agent: event.agent(), folder: &folder, just_edited, is_stopping: false };
    let collect = |session: &mut Session| (delivery::ready(session, &recipient), session.take_notices());
    let ((overdue, (mut letters, mut notices)), worker) = queue.update(store, |session| {
        record(session)?;
        // A syntax error has to arrive by the round after its edit, however busy the worker is.
        let last_round = session.agent(recipient.agent).round.saturating_sub(u64::from(session.has_rounds));
        let is_overdue =
            |burst: &&Burst| burst.agent == recipient.agent && burst.stage == Stage::Fresh && burst.round < last_round;
        Ok((session.bursts.iter().filter(is_overdue).map(|burst| burst.id).collect::<Vec<_>>(), collect(session)))
    })?;
    let is_stalled = worker == Worker::Stalled;
    if is_stalled || !overdue.is_empty() {
        examine::examine_in_time(store, PARSE_TIME, move |burst| is_stalled || overdue.contains(&burst.id));
        let (ready, later) = store.update(|session| {
            if is_stalled {
                stop::give_up_on_worker(session, recipient.agent);
            }
            Ok(collect(session))
        })?;
        letters = ready;
        notices.extend(later);
    }
    let letters = delivery::refresh(store, recipient.agent, letters)?;
    let summary = delivery::hand_over(store, &recipient, letters, summary::MAX_CHARS)?;
    Ok(Reply { for_agent: summary.into_iter().collect(), for_user: notices, denial: None })
}
