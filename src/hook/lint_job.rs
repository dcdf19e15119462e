//! Edits that the project's linters have yet to see.

use serde::{Deserialize, Serialize};

use super::trail::Trail;

/// How long linters wait for the agent's other edits to settle.
const DELAY_SECONDS: f64 = 60.0;
/// A linter that rewrites its files disturbs every run of its own.
const MAX_REPEATS: usize = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LintJob {
    pub trail: Trail,
    /// Whether something other than an edit may have changed what the linters say.
    pub is_recheck: bool,
    /// Since when it waits. `None` while it is parked, which it is until a file changes.
    since: Option<f64>,
    repeats: usize,
}

impl LintJob {
    pub fn new(trail: Trail) -> Self {
        Self { trail, is_recheck: false, since: None, repeats: 0 }
    }

    pub fn is_pending(&self) -> bool {
        self.since.is_some()
    }

    pub fn is_overdue(&self, now: f64) -> bool {
        self.since.is_some_and(|since| (now - since).abs() > DELAY_SECONDS)
    }

    pub fn resume(&mut self, now: f64) {
        self.since.get_or_insert(now);
    }

    pub fn wait_anew(&mut self, now: f64) {
        self.since = Some(now);
    }

    /// Whether to run once more, because a file changed during the run though no agent edited it.
    pub fn may_repeat(&mut self) -> bool {
        self.repeats += 1;
        self.repeats <= MAX_REPEATS
    }

    pub fn park(&mut self) {
        (self.since, self.is_recheck, self.repeats) = (None, false, 0);
    }
}
