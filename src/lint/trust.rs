//! A repository's commands run only once the user has allowed exactly those commands.

use std::{fmt, io};

use crate::config::linter::Linter;
use crate::files;
use crate::project::Project;
use crate::state::State;
use crate::syntax::languages::SCRIPT_RUNNERS;
use crate::text::{digest, listed};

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
    state.within(FOLDER).read::<String>(&record(project)).is_some_and(|allowed| allowed == fingerprint(project))
}

pub fn grant(project: &Project, state: &State) -> io::Result<()> {
    state.within(FOLDER).write(&record(project), &fingerprint(project))
}

pub fn revoke(project: &Project, state: &State) {
    state.within(FOLDER).remove(&record(project));
}

pub fn repository_linters(project: &Project) -> impl Iterator<Item = &Linter> {
    project.config.linters.iter().filter(|linter| !linter.is_users_own)
}

fn record(project: &Project) -> String {
    digest(project.root.as_os_str().as_encoded_bytes())
}

/// Covers the commands, and the text of a script that one of them starts, alone or through an interpreter.
fn fingerprint(project: &Project) -> String {
    let describe = |linter: &Linter| {
        let words = linter
            .command
            .iter()
            .filter(|word| !word.starts_with('-'))
            .take(if listed(SCRIPT_RUNNERS, &linter.command[0]) { 2 } else { 1 });
        let paths = words.map(|word| project.root.join(word)).filter(|path| path.starts_with(&project.root));
        format!(
            "{:?} {:?}",
            linter.command,
            paths.filter_map(|path| files::read(&path).ok()).map(digest).collect::<Vec<_>>()
        )
    };
    digest(repository_linters(project).map(describe).collect::<String>())
}
