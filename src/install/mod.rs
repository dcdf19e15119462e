//! Works out what `install` and `uninstall` change in the client's settings. Nothing is written until it is saved.

pub mod entries;
pub mod history;
mod record;
pub mod rule;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::client::hooks::Hook;
use crate::client::{self, Scope};
use crate::state::State;
use entries::Feature;
pub use record::SettingsFile;

pub struct Installation {
    /// The scope's own file comes first.
    pub files: Vec<SettingsFile>,
    /// The events that the client is too old for.
    pub left_out: Vec<&'static str>,
    /// The user's hooks that ask Ollama after edits, each with its file and whether `--replace` reaches it.
    pub rivals: Vec<(PathBuf, Hook, bool)>,
}

/// Adds to what the scope has already: features and a command that the user has adapted stay.
pub fn install(project: &Path, scope: Scope, extras: &[Feature], replace: bool, state: &State) -> Result<Installation> {
    let mut files = open(project, scope, state)?;
    let present: Vec<_> = files[0].hooks().into_iter().filter(Hook::is_ours).collect();
    let features: Vec<_> =
        present.iter().map(entries::feature_of).chain([Feature::Analysis]).chain(extras.iter().copied()).collect();
    let adapted = present.iter().find(|hook| hook.words().len() > 2).map(Hook::command);
    let (wanted, left_out) =
        entries::wanted(&features, &adapted.map_or_else(|| command(scope), Ok)?, client::version());
    let is_rival = |hook: &Hook| hook.asks_ollama_after_edits(project);
    let reaches = |path: &Path| files.iter().any(|file| file.path == path);
    let everywhere = client::hooks::all_in(project).into_iter().filter(|(_, hook)| is_rival(hook));
    let rivals = everywhere.map(|(path, hook)| (path.clone(), hook, reaches(&path))).collect();
    for file in files.iter_mut().filter(|_| replace) {
        file.change(|document| entries::remove(document, is_rival))?;
    }
    files[0].change(|document| {
        wanted.iter().try_for_each(|hook| entries::add(document, hook))?;
        entries::remove(document, |hook| hook.is_ours() && !wanted.iter().any(|other| entries::is_same(hook, other)))?;
        Ok(Vec::new())
    })?;
    Ok(Installation { files, left_out, rivals })
}

/// Takes out the named features; with none named, everything, and puts back what was replaced.
pub fn uninstall(project: &Path, scope: Scope, features: &[Feature], state: &State) -> Result<Vec<SettingsFile>> {
    let mut files = open(project, scope, state)?;
    if features.is_empty() {
        files[0].restore()?;
        files[1..].iter_mut().filter(|file| file.was_only_cleared()).try_for_each(SettingsFile::restore)?;
    } else {
        let unwanted = |hook: &Hook| hook.is_ours() && features.contains(&entries::feature_of(hook));
        files[0].change(|document| entries::remove(document, unwanted).map(|_| Vec::new()))?;
    }
    Ok(files)
}

/// The scope's file, then the project's other file if it can be read.
fn open(project: &Path, scope: Scope, state: &State) -> Result<Vec<SettingsFile>> {
    let others = [Scope::Local, Scope::Project].into_iter().filter(|other| *other != scope && scope != Scope::User);
    let others = others.filter_map(|other| SettingsFile::open(&other.file(project), state).ok());
    Ok(std::iter::once(SettingsFile::open(&scope.file(project), state)?).chain(others).collect())
}

/// A shared file gets the bare command, since each teammate has the program somewhere else.
fn command(scope: Scope) -> Result<String> {
    if scope == Scope::Project {
        return Ok("codeanalyze hook".to_owned());
    }
    let program = std::env::current_exe()?.canonicalize()?;
    // A package manager's link outlives the versioned file that it points to.
    let on_path =
        std::env::var_os("PATH").into_iter().flat_map(|path| std::env::split_paths(&path).collect::<Vec<_>>());
    let link = on_path
        .map(|folder| folder.join("codeanalyze"))
        .find(|link| link.is_absolute() && link.canonicalize().is_ok_and(|real| real == program));
    let program = link.unwrap_or(program);
    Ok(format!("{} hook", shlex::try_quote(program.to_str().context("the program's path is not UTF-8")?)?))
}
