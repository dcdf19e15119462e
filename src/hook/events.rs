//! What the hook does at each event of the client.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::burst::MAX_CALLS;
use super::delivery::{self, Recipient};
use super::edits::{self, Skip, Written};
use super::queue::{Queue, Worker};
use super::session::{MAX_WAITING, Session};
use super::store::Store;
use super::trail::{Edit, Owner};
use super::{asking, crosscheck, examine, linting, parsing, stop, summary};
use crate::agent::protocol::{self, Event, Reply};
use crate::base::platform;
use crate::base::text::digest;
use crate::state::{self, State};

/// The most time that the hook spends on parsing that the worker has not done.
const PARSE_TIME: Duration = Duration::from_millis(300);

/// Handles one event. With `wait`, an edit is analysed before the answer.
pub fn handle(event: &Event, state: &State, wait: bool) -> io::Result<Reply> {
    let store = Store::of_session(state, &event.session_id);
    let queue = Queue::of_environment(state);
    let agent = event.agent();
    match event.hook_event_name.as_str() {
        "PostToolUse" => after_tool(event, &store, &queue, wait),
        "PostToolBatch" => exchange(event, &store, &queue, &[], |session| {
            session.end_round(agent, event.call_id());
            Ok(())
        }),
        "UserPromptSubmit" => exchange(event, &store, &queue, &[], |session| {
            session.start_task(agent);
            Ok(())
        }),
        "Stop" => stop::handle(event, &store, &queue),
        "SessionEnd" if protocol::drops_messages() => stop::last_word(event, &store),
        // Any reply would replace the subagent's report.
        "SubagentStop" if event.agent_id.is_some() => {
            queue.update(&store, |session| {
                session.retire(agent);
                Ok(())
            })?;
            Ok(Reply::default())
        }
        _ if event.resets_context() => store.update(|session| {
            session.agent(agent).spent = 0;
            Ok(Reply::default())
        }),
        _ => Ok(Reply::default()),
    }
}

fn after_tool(event: &Event, store: &Store, queue: &Queue, wait: bool) -> io::Result<Reply> {
    let (agent, now) = (event.agent(), state::now());
    let changed = edits::read(event);
    let record = |session: &mut Session| {
        session.observe_tool(agent, now);
        session.home.get_or_insert_with(|| event.project_folder());
        session.has_run_command |= event.tool_name.as_deref() == Some("Bash");
        for skip in changed.iter().filter_map(|change| change.as_ref().err()) {
            record_skip(session, &store.state, skip);
        }
        record_edits(session, store, agent, &changed.iter().flatten().collect::<Vec<_>>(), now)
    };
    if !wait {
        let files: Vec<_> = changed.iter().flatten().map(|written| &*written.file).collect();
        return exchange(event, store, queue, &files, record);
    }
    store.update(|session| {
        record(session)?;
        session.settle(agent);
        Ok(())
    })?;
    examine::examine_settled(store)?;
    for _ in 0..changed.len() * MAX_CALLS {
        let Some(next) = store.read().and_then(|session| asking::waiting(store, &session).pop())
        else {
            break;
        };
        asking::take_turn(&next.root, &store.state, || vec![store.clone()])?;
    }
    linting::take_turn(store)?;
    parsing::catch_up(store)?;
    exchange(event, store, queue, &[], |_| Ok(()))
}

fn record_skip(session: &mut Session, state: &State, skip: &Skip) {
    state.log(&format!("{}: skipped: {}", skip.file.display(), skip.reason));
    if skip.is_document {
        session.touch(&skip.file);
    }
    if let Some(notice) = &skip.notice {
        session.notices.add_once(notice);
    }
}

fn record_edits(
    session: &mut Session,
    store: &Store,
    agent: &str,
    all: &[&Written],
    now: f64,
) -> io::Result<()> {
    let digests: Vec<_> = all
        .iter()
        .map(|it| (&it.file, it.before.as_ref().map(digest), digest(&it.after)))
        .collect();
    let mark = digest(format!("{digests:?}"));
    // A second install of the hook reports the same edits.
    if all.is_empty()
        || std::mem::replace(&mut session.agent(agent).last_edits, mark.clone()) == mark
    {
        return Ok(());
    }
    session.agent(agent).last_editing_round = Some(session.round(agent));
    for (written, (file, before, after)) in all.iter().zip(digests) {
        session.touch(file);
        if session.is_full() {
            let file = file.display();
            store.state.log(&format!("{file}: skipped: the queue is full"));
            let notice = format!(
                "More than {MAX_WAITING} files are waiting, so {file} and later ones are not \
                 analysed."
            );
            session.notices.add("full", &notice);
            continue;
        }
        session.last_edit_id += 1;
        session.edits.push(Edit {
            id: session.last_edit_id,
            owner: Owner::new(agent),
            root: written.root.clone(),
            file: file.clone(),
            before: before.clone(),
            after: after.clone(),
            is_removal: written.is_removal,
            time: now,
            round: session.round(agent),
        });
        for (name, bytes) in before.iter().zip(&written.before).chain([(&after, &written.after)]) {
            store.save_text(session, name, bytes)?;
        }
    }
    Ok(())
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
    let recipient = Recipient { agent: event.agent(), folder: &folder, just_edited };
    let ((is_behind, is_slow, has_news), worker) = queue.update(store, |session| {
        record(session)?;
        session.watch.notice_changes(platform::stamp);
        let has_news = !session.notices.is_empty()
            || session.ledger.entries.iter().any(|entry| entry.is_news());
        Ok((delivery::is_behind(session, &recipient), session.is_slow_to_parse, has_news))
    })?;
    let is_stalled = worker == Worker::Stalled;
    if is_stalled {
        parsing::in_time(store, PARSE_TIME, examine::examine_settled)?;
    } else if is_behind && !is_slow {
        parsing::in_time(store, PARSE_TIME, crosscheck::catch_up)?;
    } else if !has_news {
        return Ok(Reply::default());
    }
    let ((summary, for_user), _) = queue.update(store, |session| {
        if is_stalled {
            stop::give_up_on_worker(session, recipient.agent);
        }
        Ok((delivery::hand_over(session, &recipient, summary::MAX_CHARS), session.notices.take()))
    })?;
    let for_agent =
        summary.map(|summary| delivery::account(&store.state, summary)).into_iter().collect();
    Ok(Reply { for_agent, for_user, ..Reply::default() })
}
