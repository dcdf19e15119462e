//! Which sessions have work, and whether a worker is there to do it.
//!
//! Sessions whose environments agree share a lane and its one worker. A session with another
//! server, model or key gets another lane, so no setting of one can reach the calls of the other.

use std::fs::{self, File};
use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use super::session::Session;
use super::store::{FORMAT, Store};
use crate::base::files::try_lock;
use crate::base::text::digest;
use crate::config::environment::VARIABLES;
use crate::state::{self, State};

const WORKER_LOCK: &str = "worker.lock";
/// A worker that has shown no sign of life for this long is stopped.
const STALL: Duration = Duration::from_secs(4);

pub struct Queue {
    pub lane: String,
    state: State,
    folder: State,
    waiting: State,
}

#[derive(PartialEq)]
pub enum Worker {
    Fine,
    Stalled,
}

impl Queue {
    /// The queue for this process's environment and this version of the program.
    pub fn of_environment(state: &State) -> Self {
        let lane = digest(format!(
            "{} {FORMAT} {:?}",
            env!("CARGO_PKG_VERSION"),
            VARIABLES.map(std::env::var_os)
        ));
        let folder = state.within("lanes").within(&lane);
        Self { lane, state: state.clone(), waiting: folder.within("waiting"), folder }
    }

    /// Changes a session and, if it then has work, sees that this lane's worker is on it.
    pub fn update<T>(
        &self,
        store: &Store,
        change: impl FnOnce(&mut Session) -> io::Result<T>,
    ) -> io::Result<(T, Worker)> {
        let (result, has_work) = store.update(|session| {
            let result = change(session)?;
            if session.has_pending_work() {
                session.lane.clone_from(&self.lane);
                self.waiting.open(&store.key)?;
            }
            Ok((result, session.has_pending_work()))
        })?;
        Ok((result, if has_work { self.ensure_worker()? } else { Worker::Fine }))
    }

    /// Takes a session off the queue, unless work has come in. Its lock keeps the two in step.
    pub fn dismiss_if_idle(&self, store: &Store) -> io::Result<()> {
        store.update(|session| {
            let is_idle = !session.has_pending_work() || session.lane != self.lane;
            if is_idle { fs::remove_file(self.waiting.path(&store.key)) } else { Ok(()) }
        })
    }

    pub fn sessions(&self) -> Vec<Store> {
        Store::named_in(self.waiting.root(), &self.state)
    }

    /// The lock that makes a process this lane's worker, if it is free.
    pub fn claim(&self) -> io::Result<Option<File>> {
        let lock = self.folder.open(WORKER_LOCK)?;
        Ok(try_lock(&lock).then_some(lock).inspect(show_life))
    }

    fn ensure_worker(&self) -> io::Result<Worker> {
        if self.claim()?.is_none() {
            let is_stalled =
                state::age(&self.folder.path(WORKER_LOCK)).is_some_and(|age| age > STALL);
            return Ok(if is_stalled { Worker::Stalled } else { Worker::Fine });
        }
        // The client's environment holds its API key, and the client waits for whoever holds its
        // pipes.
        let mut worker = Command::new(std::env::current_exe()?);
        worker
            .arg("worker")
            .env_clear()
            .envs(VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        worker.env("CODEANALYZE_STATE_DIR", self.state.root()).current_dir("/");
        worker.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Worker::Fine)
    }
}

pub fn show_life(lock: &File) {
    let _ = lock.set_modified(SystemTime::now());
}
