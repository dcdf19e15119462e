//! The detached process that does a lane's parsing and asking, and exits when there is none.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use super::queue::{self, Queue};
use super::session::Session;
use super::setup::Setup;
use super::store::{Edition, Store};
use super::{asking, examine, linting, parsing};
use crate::config;
use crate::llm::client::block_on;
use crate::state::{self, State};

const SIGN_OF_LIFE_INTERVAL: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(25);
/// A worker whose state cannot be written gives up. The next event starts another.
const MAX_TROUBLE: Duration = Duration::from_secs(10);

pub fn run(state: &State) -> io::Result<()> {
    let queue = Queue::of_environment(state);
    let slots = config::load_user().map_or(1, |config| config.server.parallel.get().into());
    // A hook that adds work while the lock is held starts no worker, so look again after letting
    // go.
    while !queue.sessions().is_empty() {
        let Some(lock) = queue.claim()? else { return Ok(()) };
        thread::scope(|scope| {
            let (_alive, ended) = mpsc::channel::<()>();
            scope.spawn(|| beat(&lock, ended));
            Worker {
                state,
                queue: &queue,
                scope,
                slots,
                turns: Vec::new(),
                linting: None,
                known: HashMap::new(),
            }
            .serve()
        })?;
    }
    state.prune();
    Ok(())
}

fn beat(lock: &File, ended: mpsc::Receiver<()>) {
    while ended.recv_timeout(SIGN_OF_LIFE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        queue::show_life(lock);
    }
}

struct Worker<'scope, 'env> {
    state: &'env State,
    queue: &'env Queue,
    scope: &'scope Scope<'scope, 'env>,
    /// How many calls the server takes at once.
    slots: usize,
    /// The threads that are with the model.
    turns: Vec<ScopedJoinHandle<'scope, io::Result<()>>>,
    /// The thread that is with the linters.
    linting: Option<ScopedJoinHandle<'scope, io::Result<()>>>,
    /// Each session, read again only when its file has changed.
    known: HashMap<String, (Option<Edition>, Rc<Session>)>,
}

impl Worker<'_, '_> {
    fn serve(&mut self) -> io::Result<()> {
        let mut last_good = Instant::now();
        loop {
            let sessions = self.queue.sessions();
            if sessions.is_empty() && self.turns.is_empty() && self.linting.is_none() {
                return Ok(());
            }
            match self.tick(&sessions) {
                Ok(()) => last_good = Instant::now(),
                Err(error) if last_good.elapsed() > MAX_TROUBLE => {
                    self.state.log(&format!("the worker gives up: {error}"));
                    return Err(error);
                }
                Err(_) => thread::sleep(10 * TICK),
            }
            thread::sleep(TICK);
        }
    }

    fn tick(&mut self, sessions: &[Store]) -> io::Result<()> {
        let linted = self.linting.take_if(|turn| turn.is_finished());
        let ended: Vec<_> =
            self.turns.extract_if(.., |turn| turn.is_finished()).chain(linted).collect();
        let mut result = ended.into_iter().try_for_each(|turn| {
            turn.join().unwrap_or_else(|_| Err(io::Error::other("a turn panicked")))
        });
        self.known.retain(|key, _| sessions.iter().any(|store| store.key == *key));
        let mut waiting = Vec::new();
        for store in sessions {
            let session = self.session(store);
            result = result.and(self.advance(store, &session));
            waiting.extend(asking::waiting(store, &session));
        }
        asking::sort(&mut waiting);
        if let Some(next) = waiting.first()
            && self.turns.len() < self.slots
        {
            let (root, state, queue) = (next.root.clone(), self.state, self.queue);
            self.turns.push(
                self.scope.spawn(move || asking::take_turn(&root, state, || queue.sessions())),
            );
        }
        result
    }

    fn session(&mut self, store: &Store) -> Rc<Session> {
        let edition = store.edition();
        let known = self.known.entry(store.key.clone()).or_default();
        // Two changes within one tick of the file system's clock look alike, so a young file is
        // always read.
        let is_young =
            edition.is_some_and(|(_, time)| time.elapsed().is_ok_and(|age| age < 4 * TICK));
        if known.0 != edition || is_young {
            *known = (
                edition,
                store
                    .read()
                    .filter(|session| session.lane == self.queue.lane)
                    .unwrap_or_default()
                    .into(),
            );
        }
        known.1.clone()
    }

    fn advance(&mut self, store: &Store, session: &Session) -> io::Result<()> {
        if !session.has_pending_work() {
            return self.queue.dismiss_if_idle(store);
        }
        if self.linting.is_none() && session.ready_lint_job(state::now()).is_some() {
            let store = store.clone();
            self.linting = Some(self.scope.spawn(move || linting::take_turn(&store)));
        }
        // With no turn under way, a burst that is being asked about was left by a worker that died.
        let is_gone = |process: u32| process != std::process::id() || self.turns.is_empty();
        for orphan in session.bursts.iter().filter(|burst| burst.asker().is_some_and(is_gone)) {
            store.update(|session| {
                if let Some(burst) =
                    session.burst(orphan.id).filter(|burst| burst.asker() == orphan.asker())
                {
                    burst.queue(0);
                }
                Ok(())
            })?;
        }
        let changed = if session.needs_parser() { parsing::catch_up(store)? } else { None };
        let has_settled = session.settled_bursts(state::now()).next().is_some();
        if has_settled || session.ready_to_crosscheck().is_some() {
            examine::examine_settled(store)?;
        } else if let Some(root) = changed {
            self.warm(&root);
        }
        Ok(())
    }

    /// Loads the model while the burst settles.
    fn warm(&mut self, root: &Path) {
        let Some(model) = Setup::open(root, self.state).model else { return };
        let Some(permit) = model.gate.try_enter() else { return };
        if !self.turns.is_empty() || !model.health.claim_warming() {
            return;
        }
        self.turns.push(self.scope.spawn(move || {
            let _permit = permit;
            // The call that follows reports any failure.
            block_on(model.client.warm()).map(drop)
        }));
    }
}
