//! A repository's commands run only once the user has allowed exactly those commands.

mod runners;
mod scripts;

use std::path::PathBuf;
use std::{fmt, io};

use crate::config::linter::Linter;
use crate::files;
use crate::project::Project;
use crate::state::State;
use crate::text::{digest, listed};
use scripts::Script;

const FOLDER: &str = "trust";

#[derive(Debug)]
pub struct Untrusted;

impl fmt::Display for Untrusted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the repository's commands are new or have changed; read them, then run `codeanalyze trust`")
    }
}

impl std::error::Error for Untrusted {}

pub fn is_trusted(project: &Project, state: &State) -> bool {
    let Some(allowed) = state.within(FOLDER).read::<String>(&record(project)) else { return false };
    let current = fingerprint(project, scripts::run_by);
    if allowed == current {
        return true;
    }
    let is_carried_over = is_first_format(project, &allowed);
    if is_carried_over {
        // If this fails, the old record is read again the next time.
        let _ = state.within(FOLDER).write(&record(project), &current);
    }
    is_carried_over
}

pub fn grant(project: &Project, state: &State) -> io::Result<()> {
    state.within(FOLDER).write(&record(project), &fingerprint(project, scripts::run_by))
}

pub fn revoke(project: &Project, state: &State) {
    state.within(FOLDER).remove(&record(project));
}

pub fn repository_linters(project: &Project) -> impl Iterator<Item = &Linter> {
    project.config.linters.iter().filter(|linter| !linter.is_users_own)
}

/// The files of the repository that a linter's command runs.
pub fn script_paths(project: &Project, linter: &Linter) -> Vec<PathBuf> {
    scripts::run_by(project, linter).into_iter().map(|script| script.path).collect()
}

fn record(project: &Project) -> String {
    digest(project.root.as_os_str().as_encoded_bytes())
}

/// Covers the commands, and the text of the scripts that they run.
fn fingerprint(project: &Project, scripts: fn(&Project, &Linter) -> Vec<Script>) -> String {
    let describe = |linter: &Linter| {
        let digests: Vec<_> = scripts(project, linter).into_iter().map(|script| script.digest).collect();
        format!("{:?} {digests:?}", linter.command)
    };
    digest(repository_linters(project).map(describe).collect::<String>())
}

/// Whether a record is one of version 0.1 that still holds, and that covers every script.
fn is_first_format(project: &Project, allowed: &str) -> bool {
    let covers_all = |linter: &Linter| {
        let covered = leading_files(project, linter);
        scripts::run_by(project, linter).iter().all(|script| covered.iter().any(|it| it.digest == script.digest))
    };
    allowed == fingerprint(project, leading_files) && repository_linters(project).all(covers_all)
}

/// What version 0.1 covered: the program, and after one of these the next word, which may be a source.
fn leading_files(project: &Project, linter: &Linter) -> Vec<Script> {
    const INTERPRETERS: &str = "python python3 node bash sh zsh php ruby perl bun deno uv npx";
    let count = if listed(INTERPRETERS, &linter.command[0]) { 2 } else { 1 };
    let words = linter.command.iter().filter(|word| !word.starts_with('-')).take(count);
    let paths = words.map(|word| project.root.join(word)).filter(|path| path.starts_with(&project.root));
    paths.filter_map(|path| Some(Script { digest: digest(files::read(&path).ok()?), path })).collect()
}
