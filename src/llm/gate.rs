//! One kernel lock per slot of a model server, shared by all of this user's processes.

use std::fs::File;
use std::time::{Duration, Instant};

use super::failure::{Cause, Failure};
use crate::base::files::try_lock;
use crate::base::text::digest;
use crate::config::server::Server;
use crate::state::State;

const POLL: Duration = Duration::from_millis(10);
/// How long a newcomer lets the first in line go ahead. No longer, since that one may be stopped.
const COURTESY: Duration = Duration::from_millis(250);

pub struct Gate {
    folder: State,
    slots: u8,
    patience: Duration,
}

/// The right to one call, until it is dropped or its process dies.
pub struct Permit {
    _lock: Option<File>,
}

impl Gate {
    pub fn new(state: &State, server: &Server) -> Self {
        Self {
            folder: state.within("gates").within(digest(server.url.identity())),
            slots: server.parallel.get(),
            patience: Duration::from_secs(server.timeout_seconds.get().into()),
        }
    }

    pub fn try_enter(&self) -> Option<Permit> {
        (0..self.slots).find_map(|slot| match self.folder.open(&format!("slot-{slot}.lock")) {
            Ok(file) => try_lock(&file).then_some(Permit { _lock: Some(file) }),
            // Without a state folder there is no gate, and the server queues the calls itself.
            Err(_) => Some(Permit { _lock: None }),
        })
    }

    /// Waits for a slot. File locks have no queue, so whoever waits holds a turnstile: a scan that
    /// comes straight back for its next call finds it taken, and lets the hook in.
    pub async fn enter(&self) -> Result<Permit, Failure> {
        let turnstile = self.folder.open("turnstile.lock");
        let start = Instant::now();
        while start.elapsed() < self.patience {
            let is_first = turnstile.as_ref().map_or(true, try_lock);
            if let Some(permit) =
                (is_first || start.elapsed() > COURTESY).then(|| self.try_enter()).flatten()
            {
                return Ok(permit);
            }
            tokio::time::sleep(POLL).await;
        }
        let seconds = self.patience.as_secs();
        Err(Failure::new(
            Cause::Unavailable,
            format!(
                "another codeanalyze process has held the model for {seconds} s; end it if it is \
                 stuck"
            ),
        ))
    }
}
