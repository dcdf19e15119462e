//! Running totals of what the hook did.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::rules::Check;
use crate::state::{self, State};

const FILE: &str = "stats.json";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stats {
    /// When counting began, in seconds since 1970.
    pub since: Option<f64>,
    pub last_burst: Option<f64>,
    pub edits: usize,
    pub bursts: usize,
    pub calls: usize,
    pub failed_calls: usize,
    pub cache_hits: usize,
    pub model_seconds: f64,
    pub summaries: usize,
    pub characters: usize,
    pub checks: BTreeMap<Check, Outcomes>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcomes {
    pub shown: usize,
    pub fixed: usize,
}

impl Outcomes {
    pub fn left(&self) -> usize {
        self.shown.saturating_sub(self.fixed)
    }
}

impl Stats {
    pub fn read(state: &State) -> Self {
        state.read(FILE).unwrap_or_default()
    }

    pub fn count_fixed(&mut self, checks: &[Check]) {
        for check in checks {
            self.checks.entry(*check).or_default().fixed += 1;
        }
    }

    /// Adds to the totals. A count that cannot be stored is not worth a failure.
    pub fn add(state: &State, change: impl FnOnce(&mut Self)) {
        let _ = state.update(FILE, |stats: &mut Self| {
            stats.since.get_or_insert_with(state::now);
            change(stats);
        });
    }
}
