//! One agent's run of edits to one file, from its first edit to the model's answer.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::config;

/// A file is settled once this many tool rounds in a row have left it alone: edit, test, edit is one burst.
const IDLE_ROUNDS: u64 = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Burst {
    pub id: u64,
    pub agent: String,
    /// Whether a subagent made the edits, and left before it could hear of them.
    pub is_inherited: bool,
    pub file: PathBuf,
    pub root: PathBuf,
    /// Finds the file again if it is renamed.
    pub identity: u64,
    /// A new step starts wherever someone else changed the file between two edits.
    pub steps: Vec<Step>,
    pub edits: usize,
    pub first_edit: f64,
    pub last_edit: f64,
    /// The agent's tool round at the last edit.
    pub round: u64,
    /// Whether no further edit is expected.
    pub is_settled: bool,
    pub stage: Stage,
}

/// The digests of two stored texts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// `None` if the client did not say; the last commit then stands in.
    pub before: Option<String>,
    pub after: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    /// Not parsed since its last edit.
    Fresh,
    /// It parses, and waits to settle; by this time at the latest.
    Open { until: f64 },
    /// It does not parse. The edit that mends it resumes the burst, so that nothing goes unreviewed.
    Broken,
    /// The parser is done, and the model is next.
    Queued,
    /// That process is asking the model.
    Asking { process: u32 },
}

impl Burst {
    /// Whether there is anything left to do without a further edit.
    pub fn is_pending(&self) -> bool {
        self.stage != Stage::Broken
    }

    pub fn needs_parser(&self, now: f64) -> bool {
        match self.stage {
            Stage::Fresh => true,
            // The second test is for a clock that was set back.
            Stage::Open { until } => self.is_settled || now >= until || now < self.last_edit,
            _ => false,
        }
    }

    pub fn deadline(&self, timing: config::Hook) -> f64 {
        (self.last_edit + timing.quiet_seconds).min(self.first_edit + timing.max_pending_seconds)
    }

    /// Takes note that the agent has begun a further tool round.
    pub fn observe_round(&mut self, round: u64) {
        self.is_settled |= round > self.round + IDLE_ROUNDS;
    }

    pub fn extend(&mut self, step: Step, round: u64, now: f64) {
        match self.steps.last_mut() {
            Some(last) if step.before.as_ref().is_none_or(|before| *before == last.after) => last.after = step.after,
            _ => self.steps.push(step),
        }
        if self.stage == Stage::Broken {
            self.first_edit = now;
        }
        (self.edits, self.last_edit, self.round) = (self.edits + 1, now, round);
        (self.is_settled, self.stage) = (false, Stage::Fresh);
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().flat_map(|step| step.before.iter().chain([&step.after]))
    }
}
