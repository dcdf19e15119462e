//! What `eval --save` measured for one model with one set of prompts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::text::digest;
use crate::rules::Check;
use crate::rules::team::TeamRule;
use crate::state::State;

pub const DEFAULT_THRESHOLD: f64 = 0.8;
/// Where one answer is just likelier than the other. It does for a team's question, to which a small
/// model leans to say no.
pub const LOWEST_THRESHOLD: f64 = 0.5;
const FOLDER: &str = "calibrations";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub threshold: f64,
    /// The checks whose model part this model cannot do.
    pub off: Vec<Check>,
    /// The threshold for each question of a team's, or `None` if the model cannot answer it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub questions: BTreeMap<String, Option<f64>>,
}

impl Calibration {
    /// `None` if the question was not measured in these words.
    pub fn of_question(&self, rule: &TeamRule) -> Option<Option<f64>> {
        self.questions.get(rule.ask.as_ref()?).copied()
    }
}

pub(super) fn load(state: &State, model: &str, system: &str) -> Option<Calibration> {
    state.within(FOLDER).read(&file_name(model, system))
}

pub(super) fn save(
    state: &State,
    model: &str,
    system: &str,
    calibration: &Calibration,
) -> std::io::Result<()> {
    state.within(FOLDER).write(&file_name(model, system), calibration)
}

fn file_name(model: &str, system: &str) -> String {
    format!("{}.json", digest(format!("{model}\0{system}")))
}
