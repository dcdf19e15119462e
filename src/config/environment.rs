//! The environment variables that codeanalyze reads.

use std::env;
use std::path::PathBuf;

use etcetera::BaseStrategy;

/// Every variable that bears on an analysis. A worker gets these and no others.
pub const VARIABLES: [&str; 9] = [
    "OLLAMA_HOST",
    "CODEANALYZE_MODEL",
    "CODEANALYZE_API_KEY",
    "HOME",
    "XDG_CONFIG_HOME",
    // The rest are for the project's linters.
    "PATH",
    "VIRTUAL_ENV",
    "TMPDIR",
    "LANG",
];

/// The value of a variable that is set and not blank.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The folder of the user's own config, calibrations and trusted commands.
pub fn user_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("codeanalyze"))
}

pub fn state_folder() -> Option<PathBuf> {
    match variable("CODEANALYZE_STATE_DIR") {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(etcetera::choose_base_strategy().ok()?.state_dir()?.join("codeanalyze")),
    }
}
