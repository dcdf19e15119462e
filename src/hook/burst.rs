//! One agent's run of edits to one file, from its first edit to the model's answer.

use serde::{Deserialize, Serialize};

use super::trail::{Edit, Step, Trail};
use crate::config;

/// A file is settled once this many tool rounds in a row have left it alone: edit, test, edit is
/// one burst.
pub const IDLE_ROUNDS: u64 = 2;
/// The most calls that one burst gets, so that a bulk file cannot hold the model for long.
pub const MAX_CALLS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Burst {
    pub id: u64,
    pub trail: Trail,
    first_edit: f64,
    /// The agent's tool round at the last edit.
    round: u64,
    /// Whether one of its texts did not parse, which may have hidden a bug from the parser.
    pub was_broken: bool,
    calls: usize,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Stage {
    /// It waits to settle; by this time at the latest.
    Open { until: f64 },
    /// Its file does not parse, or does not hold its edits. A change to the file resumes it.
    Parked,
    /// The model is next, and will read about this many tokens.
    Queued { cost: usize },
    /// That process is asking the model.
    Asking { process: u32 },
}

impl Burst {
    pub fn new(edit: &Edit) -> Self {
        Self {
            id: edit.id,
            trail: Trail::start(edit),
            first_edit: edit.time,
            round: edit.round,
            was_broken: false,
            calls: 0,
            stage: Stage::Parked,
        }
    }

    /// Whether a further edit belongs to it, which none does once the model has been asked.
    pub fn takes(&self, edit: &Edit) -> bool {
        self.trail.leads_to(edit) && self.calls == 0 && self.asker().is_none()
    }

    pub fn extend(&mut self, edit: &Edit, step: Step, timing: config::Hook) {
        if self.is_parked() {
            self.first_edit = edit.time;
        }
        self.trail.push(step, edit.time);
        self.round = edit.round;
        let until =
            (edit.time + timing.quiet_seconds).min(self.first_edit + timing.max_pending_seconds);
        self.stage = Stage::Open { until };
    }

    pub fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Open { .. })
    }

    /// Whether it is open, and no further edit is expected. `round` is its agent's.
    pub fn is_settled(&self, round: u64, now: f64) -> bool {
        let Stage::Open { until } = self.stage else { return false };
        let clock_was_set_back = now < self.trail.last_edit;
        self.trail.owner.is_inherited
            || round > self.round + IDLE_ROUNDS
            || now >= until
            || clock_was_set_back
    }

    pub fn park(&mut self) {
        self.stage = Stage::Parked;
    }

    pub fn is_parked(&self) -> bool {
        self.stage == Stage::Parked
    }

    pub fn resume(&mut self, now: f64) {
        if self.is_parked() {
            self.stage = Stage::Open { until: now };
        }
    }

    /// Keeps only the steps that have not been looked at, for when the file holds them again.
    pub fn park_with(&mut self, absent: Vec<Step>) {
        self.trail.steps = absent;
        self.calls = 0;
        self.park();
    }

    pub fn queue(&mut self, cost: usize) {
        self.stage = Stage::Queued { cost };
    }

    pub fn queued_cost(&self) -> Option<usize> {
        match self.stage {
            Stage::Queued { cost } => Some(cost),
            _ => None,
        }
    }

    pub fn claim(&mut self, process: u32) {
        self.stage = Stage::Asking { process };
    }

    pub fn asker(&self) -> Option<u32> {
        match self.stage {
            Stage::Asking { process } => Some(process),
            _ => None,
        }
    }

    pub fn awaits_model(&self) -> bool {
        matches!(self.stage, Stage::Queued { .. } | Stage::Asking { .. })
    }

    pub fn count_call(&mut self) {
        self.calls += 1;
    }

    pub fn calls(&self) -> usize {
        self.calls
    }
}

#[cfg(test)]
mod tests {
    use super::super::trail::Owner;
    use super::*;

    fn edit(time: f64, round: u64) -> Edit {
        let (root, file) = ("/".into(), "/a".into());
        Edit {
            id: 1,
            owner: Owner::new(""),
            root,
            file,
            before: None,
            after: String::new(),
            is_removal: false,
            time,
            round,
        }
    }

    fn extend(burst: &mut Burst, time: f64, round: u64) {
        burst.extend(
            &edit(time, round),
            Step { before: "a".into(), after: "b".into() },
            config::Hook::default(),
        );
    }

    fn edited_at(times: &[f64]) -> Burst {
        let mut burst = Burst::new(&edit(times[0], 0));
        for &time in times {
            extend(&mut burst, time, 0);
        }
        burst
    }

    #[test]
    fn it_settles_after_two_idle_rounds_a_quiet_time_or_a_minute() {
        let burst = edited_at(&[100.0]);
        assert_eq!([2, 3].map(|round| burst.is_settled(round, 101.0)), [false, true]);
        assert_eq!([114.0, 115.0, 99.0].map(|now| burst.is_settled(0, now)), [false, true, true]);
        let busy = edited_at(&[100.0, 130.0, 155.0]);
        assert_eq!([159.0, 160.0].map(|now| busy.is_settled(0, now)), [false, true]);
    }

    #[test]
    fn a_parked_one_waits_for_a_change_and_then_gets_its_time_anew() {
        let mut burst = edited_at(&[100.0]);
        burst.park();
        assert!(!burst.is_settled(9, 900.0));
        let mut resumed = burst.clone();
        resumed.resume(900.0);
        assert!(resumed.is_settled(0, 900.0));
        extend(&mut burst, 900.0, 9);
        assert!(!burst.is_settled(9, 901.0));
    }

    #[test]
    fn it_takes_edits_until_the_model_is_asked() {
        let mut burst = edited_at(&[100.0]);
        burst.queue(10);
        assert!(burst.takes(&edit(101.0, 0)));
        burst.claim(1);
        assert!(!burst.takes(&edit(101.0, 0)));
        burst.count_call();
        burst.queue(10);
        assert!(!burst.takes(&edit(101.0, 0)));
    }
}
