//! What is known about Claude Code: its events, its settings files and the hooks in them.

pub mod document;
pub mod hooks;
pub mod protocol;
pub mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::config::environment;
use crate::process;
use crate::project::root;

/// A settings file, from the one that wins to the one that yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// .claude/settings.local.json: you, in this project
    Local,
    /// .claude/settings.json: everyone in this project
    Project,
    /// ~/.claude/settings.json: you, in every project
    User,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Local, Self::Project, Self::User];

    pub fn file(self, project: &Path) -> PathBuf {
        match self {
            Self::Local => project.join(".claude/settings.local.json"),
            Self::Project => project.join(".claude/settings.json"),
            Self::User => config_folder().join("settings.json"),
        }
    }
}

pub fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/".into())
}

pub fn config_folder() -> PathBuf {
    environment::variable("CLAUDE_CONFIG_DIR").map_or_else(|| home().join(".claude"), PathBuf::from)
}

/// The folder that the user starts the client in: the nearest with settings of its own, or the checkout's top.
pub fn project_folder() -> std::io::Result<PathBuf> {
    let here = std::env::current_dir()?;
    let Some(top) = root::checkout(&here).filter(|top| *top != home()) else { return Ok(here) };
    Ok(here.ancestors().find(|folder| *folder == top || folder.join(".claude").is_dir()).unwrap_or(top).to_owned())
}

/// The version of the `claude` on the path, if there is one and it says.
pub fn version() -> Option<[u32; 3]> {
    let output = process::run(Command::new("claude").arg("--version"), b"", Duration::from_secs(5)).ok()?;
    crate::text::version_numbers(&output.stdout).filter(|_| output.status.success())
}
