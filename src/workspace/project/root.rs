//! Finds the project that a file belongs to. Paths here are canonical.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::REPOSITORY_FOLDER;

/// The nearest folder at or above `start` with its own settings or its own git checkout.
/// Where there is none, `fallback` stands for the project if it holds `start`.
pub fn find(start: &Path, fallback: &Path) -> PathBuf {
    let marked = start
        .ancestors()
        .find(|folder| folder.join(REPOSITORY_FOLDER).is_dir() || folder.join(".git").exists());
    let own_folder = || if start.is_dir() { start } else { start.parent().unwrap_or(start) };
    marked
        .or(Some(fallback).filter(|fallback| start.starts_with(fallback)))
        .unwrap_or_else(own_folder)
        .to_owned()
}

/// The top of the git checkout or worktree that holds a path.
pub fn checkout(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The git folder that a checkout shares with all its worktrees.
pub fn common_git_folder(path: &Path) -> Option<PathBuf> {
    let top = checkout(path)?;
    // In a worktree, `.git` is a file that points to a folder, which points to the shared one.
    let Ok(pointer) = fs::read_to_string(top.join(".git")) else { return Some(top.join(".git")) };
    let own = top.join(pointer.strip_prefix("gitdir:")?.trim());
    own.join(fs::read_to_string(own.join("commondir")).unwrap_or_default().trim())
        .canonicalize()
        .ok()
}

/// Whether a file is in a project's folder, or in any worktree of its repository.
pub fn belongs_to(file: &Path, project: &Path) -> bool {
    file.starts_with(project)
        || common_git_folder(file).is_some_and(|shared| common_git_folder(project) == Some(shared))
}
