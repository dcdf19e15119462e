//! What `eval --save` measured for one model with one set of prompts.

use serde::{Deserialize, Serialize};

use crate::base::text::digest;
use crate::rules::Check;
use crate::state::State;

pub const DEFAULT_THRESHOLD: f64 = 0.8;
const FOLDER: &str = "calibrations";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub threshold: f64,
    /// The checks whose model part this model cannot do.
    pub off: Vec<Check>,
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
