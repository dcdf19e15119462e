//! How the last calls to a model went, so that a failing one is left alone for a while.

use serde::{Deserialize, Serialize};

use super::failure::Failure;
use crate::base::text::digest;
use crate::config::server::Server;
use crate::state::{self, State};

const FAILURES_BEFORE_REST: u32 = 3;
const FIRST_REST_SECONDS: f64 = 30.0;
const LONGEST_REST_SECONDS: f64 = 600.0;

pub struct Health {
    folder: State,
    name: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    pub last_success: Option<f64>,
    pub last_failure: Option<(f64, Failure)>,
    failures_in_a_row: u32,
    last_warming: Option<f64>,
}

impl Health {
    pub fn new(state: &State, server: &Server, model: &str) -> Self {
        Self {
            folder: state.within("health"),
            name: digest(format!("{}\0{model}", server.url.identity())),
        }
    }

    pub fn read(&self) -> Record {
        self.folder.read(&self.name).unwrap_or_default()
    }

    pub fn record(&self, outcome: Result<(), &Failure>) {
        // Without this record the only loss is the back-off.
        let _ = self.folder.update(&self.name, |record: &mut Record| match outcome {
            Ok(()) => (record.last_success, record.failures_in_a_row) = (Some(state::now()), 0),
            Err(failure) => {
                record.last_failure = Some((state::now(), failure.clone()));
                record.failures_in_a_row += 1;
            }
        });
    }

    /// Whether it is worth loading the model ahead of a call. Says yes once a minute at most.
    pub fn claim_warming(&self) -> bool {
        let mut is_due = false;
        let _ = self.folder.update(&self.name, |record: &mut Record| {
            let is_recent = |time: f64| (state::now() - time).abs() < 60.0;
            is_due = record.failures_in_a_row == 0
                && ![record.last_success, record.last_warming].into_iter().flatten().any(is_recent);
            record.last_warming = if is_due { Some(state::now()) } else { record.last_warming };
        });
        is_due
    }

    /// The failure that is the reason not to call now. Each further one doubles the rest.
    pub fn resting(&self) -> Option<Failure> {
        let record = self.read();
        let doublings = record.failures_in_a_row.checked_sub(FAILURES_BEFORE_REST)?.min(16);
        let rest = (FIRST_REST_SECONDS * f64::from(1 << doublings)).min(LONGEST_REST_SECONDS);
        let (time, failure) = record.last_failure?;
        ((state::now() - time).abs() < rest).then_some(failure)
    }
}
