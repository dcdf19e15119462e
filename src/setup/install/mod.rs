//! Works out what `install` and `uninstall` change in the client's settings. Nothing is written
//! until it is saved.

pub mod entries;
pub mod exclusion;
mod file;
pub mod history;
mod record;
pub mod rule;

use std::path::Path;

use anyhow::{Context, Result};

use crate::agent::hooks::Hook;
use crate::agent::{self, Scope, settings};
use crate::state::State;
use entries::Feature;
use file::Role;
pub use file::SettingsFile;
pub use record::Records;

pub struct Installation {
    /// The scope's own file comes first.
    pub files: Vec<SettingsFile>,
    /// The events that the client is too old for.
    pub left_out: Vec<&'static str>,
}

/// Adds to what the scope has already: features, and whatever the user has adapted, stay.
pub fn install(
    project: &Path,
    scope: Scope,
    extras: &[Feature],
    replace: bool,
    state: &State,
) -> Result<Installation> {
    let mut files = open(project, scope, &Records::new(state))?;
    let version = agent::version();
    let left_out = register(&mut files[0], Role::Target, extras, version)?;
    if !replace {
        return Ok(Installation { files, left_out });
    }
    for (index, file) in files.iter_mut().enumerate() {
        let role = if index == 0 { Role::Target } else { Role::SideEffect };
        file.change(role, |document| {
            entries::remove(document, |hook| hook.asks_ollama_after_edits(project))
        })?;
        // Colleagues and other worktrees read such a file without the one that was asked for.
        let has_other_readers = file.path != Scope::Local.file(project);
        if role == Role::SideEffect && has_other_readers && file.has_replaced_hooks() {
            register(file, role, &[], version)?;
        }
    }
    Ok(Installation { files, left_out })
}

/// Takes out the named features; with none named, everything, and puts back what was replaced.
pub fn uninstall(
    project: &Path,
    scope: Scope,
    features: &[Feature],
    state: &State,
) -> Result<Vec<SettingsFile>> {
    let records = Records::new(state);
    let mut files = open(project, scope, &records)?;
    // An install at the top of the main checkout may have replaced hooks there.
    if scope == Scope::Local {
        let tops = files.iter().filter(|file| file.has_ours() && file.project() != project);
        let shared: Vec<_> = tops.map(|file| Scope::Project.file(file.project())).collect();
        files.extend(
            shared
                .iter()
                .filter_map(|path| SettingsFile::open(path, Scope::Project, &records).ok()),
        );
    }
    for (index, file) in files.iter_mut().enumerate() {
        let is_target = index == 0 || (file.scope == scope && file.has_ours());
        if features.is_empty() && (is_target || file.is_side_effect()) {
            file.restore()?;
        } else if is_target {
            let is_unwanted =
                |hook: &Hook| hook.is_ours() && features.contains(&entries::feature_of(hook));
            file.change(Role::Target, |document| {
                entries::remove(document, is_unwanted).map(|_| Vec::new())
            })?;
        }
    }
    Ok(files)
}

/// The scope's file, then the project's other files that can be read.
fn open(project: &Path, scope: Scope, records: &Records) -> Result<Vec<SettingsFile>> {
    let mut files = vec![SettingsFile::open(&scope.file(project), scope, records)?];
    if scope == Scope::User {
        return Ok(files);
    }
    for other in [Scope::Local, Scope::Project] {
        for path in other.files(project) {
            // In the home folder, the project's file is the user's.
            if path != files[0].path && path != Scope::User.file(project) {
                files.extend(SettingsFile::open(&path, other, records).ok());
            }
        }
    }
    // In a subfolder or a worktree, the install that applies may be the one at the top of the main
    // checkout.
    if let Some(installed) = files.iter().position(|file| file.scope == scope && file.has_ours()) {
        files.swap(0, installed);
    }
    Ok(files)
}

/// Brings a file's entries up to date, and returns the events that the client is too old for.
fn register(
    file: &mut SettingsFile,
    role: Role,
    extras: &[Feature],
    version: Option<[u32; 3]>,
) -> Result<Vec<&'static str>> {
    let present = file.our_hooks();
    let mut features: Vec<_> = present.iter().map(entries::feature_of).collect();
    features.push(Feature::Analysis);
    features.extend(extras);
    let call = match present
        .iter()
        .find(|hook| hook.words().len() > 2 || hook.call().contains("$CLAUDE_PROJECT_DIR"))
    {
        Some(adapted) => adapted.call(),
        // Each colleague has the program somewhere else.
        None if settings::is_shared(file.scope, &file.path) => "codeanalyze hook".to_owned(),
        None => format!("{} hook", own_path()?),
    };
    let (wanted, left_out) = entries::wanted(&features, &call, version);
    file.change(role, |document| {
        for hook in &wanted {
            entries::add_or_update(document, hook)?;
        }
        entries::remove(document, |hook| {
            hook.is_ours() && !wanted.iter().any(|other| other.event == hook.event)
        })?;
        Ok(Vec::new())
    })?;
    Ok(left_out)
}

/// The path of this program, quoted for a shell.
fn own_path() -> Result<String> {
    let program = std::env::current_exe()?.canonicalize()?;
    // A package manager's link outlives the versioned file that it points to.
    let is_link = |link: &std::path::PathBuf| {
        link.is_absolute() && link.canonicalize().is_ok_and(|real| real == program)
    };
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let link =
        std::env::split_paths(&search_path).map(|folder| folder.join("codeanalyze")).find(is_link);
    let program = link.unwrap_or(program);
    Ok(shlex::try_quote(program.to_str().context("the program's path is not UTF-8")?)?.into_owned())
}
