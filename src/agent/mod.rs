//! What is known about Claude Code: its events, its settings files and the hooks in them.

pub mod context;
pub mod document;
pub mod hooks;
pub mod protocol;
mod reach;
pub mod settings;
pub mod shell;
pub mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::base::process;
use crate::config::environment;
use crate::workspace::project::root;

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

    /// All that the client reads for this scope, the winning one first.
    /// In a subfolder or a worktree, that includes the local settings at the top of the main
    /// checkout.
    pub fn files(self, project: &Path) -> Vec<PathBuf> {
        let mut files = vec![self.file(project)];
        if self == Self::Local
            && let Some(top) = main_checkout(project).filter(|top| top != project && *top != home())
        {
            files.insert(0, self.file(&top));
        }
        files
    }

    /// The flag that picks this scope, with a blank before it; nothing for the default.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Local => "",
            Self::Project => " --scope project",
            Self::User => " --scope user",
        }
    }
}

fn main_checkout(folder: &Path) -> Option<PathBuf> {
    match root::common_git_folder(folder) {
        Some(shared) if shared.ends_with(".git") => shared.parent().map(Path::to_owned),
        _ => root::checkout(folder).map(Path::to_owned),
    }
}

pub fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/".into())
}

pub fn config_folder() -> PathBuf {
    environment::variable("CLAUDE_CONFIG_DIR").map_or_else(|| home().join(".claude"), PathBuf::from)
}

/// The folder that the user starts the client in: the nearest with settings of its own, or the
/// checkout's top.
pub fn project_folder() -> std::io::Result<PathBuf> {
    let here = std::env::current_dir()?;
    let Some(top) = root::checkout(&here).filter(|top| *top != home()) else { return Ok(here) };
    Ok(here
        .ancestors()
        .find(|folder| *folder == top || folder.join(".claude").is_dir())
        .unwrap_or(top)
        .to_owned())
}

/// The version of the `claude` on the path, if there is one and it says.
pub fn version() -> Option<[u32; 3]> {
    let output =
        process::run(Command::new("claude").arg("--version"), b"", Duration::from_secs(5)).ok()?;
    if !output.status.success() {
        return None;
    }
    crate::base::text::version_numbers(&output.stdout)
}
