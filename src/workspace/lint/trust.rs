//! A repository's commands run only once the user has allowed exactly those commands.

mod computed;
mod runners;
mod scripts;

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use crate::base::files;
use crate::base::text::{digest, listed};
use crate::config::linter::Linter;
use crate::state::State;
use crate::workspace::project::{Project, root};
use scripts::Script;

const FOLDER: &str = "trust";
/// The record of a worktree that is not to share the trust of its main checkout.
const REVOKED: &str = "revoked";

#[derive(Debug)]
pub struct Untrusted;

impl fmt::Display for Untrusted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the repository's commands are new or have changed; read them, then run `codeanalyze trust`")
    }
}

impl std::error::Error for Untrusted {}

pub fn is_trusted(project: &Project, state: &State) -> bool {
    let read = |root: &Path| state.within(FOLDER).read::<String>(&record(root));
    let own = read(&project.root);
    let shared = in_main_checkout(&project.root).and_then(|root| read(&root));
    if own.as_deref() == Some(REVOKED) || (own.is_none() && shared.is_none()) {
        return false;
    }
    let current = fingerprint(project, scripts::run_by);
    if own.as_ref() == Some(&current) || shared.as_ref() == Some(&current) {
        return true;
    }
    let is_carried_over = own.is_some_and(|allowed| is_first_format(project, &allowed));
    if is_carried_over {
        // If this fails, the old record is read again the next time.
        let _ = state.within(FOLDER).write(&record(&project.root), &current);
    }
    is_carried_over
}

pub fn grant(project: &Project, state: &State) -> io::Result<()> {
    state.within(FOLDER).write(&record(&project.root), &fingerprint(project, scripts::run_by))
}

pub fn revoke(project: &Project, state: &State) -> io::Result<()> {
    if in_main_checkout(&project.root).is_some() {
        return state.within(FOLDER).write(&record(&project.root), &REVOKED);
    }
    state.within(FOLDER).remove(&record(&project.root));
    Ok(())
}

pub fn repository_linters(project: &Project) -> impl Iterator<Item = &Linter> {
    project.config.linters.iter().filter(|linter| !linter.is_users_own)
}

/// The files of the repository that a linter's command runs.
pub fn script_paths(project: &Project, linter: &Linter) -> Vec<PathBuf> {
    scripts::run_by(project, linter).into_iter().map(|script| script.path).collect()
}

fn record(root: &Path) -> String {
    digest(root.as_os_str().as_encoded_bytes())
}

/// The same folder in the main checkout, for one in a worktree.
fn in_main_checkout(folder: &Path) -> Option<PathBuf> {
    let (top, shared) = (root::checkout(folder)?, root::common_git_folder(folder)?);
    // Any folder can claim to be a worktree, so the repository must name it too.
    let names_it = |entry: fs::DirEntry| {
        let pointer = fs::read_to_string(entry.path().join("gitdir")).unwrap_or_default();
        let named = entry.path().join(pointer.trim_end());
        named.parent().and_then(|named| named.canonicalize().ok()).is_some_and(|named| named == top)
    };
    if !shared.ends_with(".git")
        || !shared.join("worktrees").read_dir().ok()?.flatten().any(names_it)
    {
        return None;
    }
    Some(shared.parent()?.join(folder.strip_prefix(top).ok()?).components().collect())
}

/// Covers the commands, and the text of the scripts that they run.
fn fingerprint(project: &Project, scripts: fn(&Project, &Linter) -> Vec<Script>) -> String {
    let describe = |linter: &Linter| {
        let digests: Vec<_> =
            scripts(project, linter).into_iter().map(|script| script.digest).collect();
        format!("{:?} {digests:?}", linter.command)
    };
    digest(repository_linters(project).map(describe).collect::<String>())
}

/// Whether a record is one of version 0.1 that still holds, and that covers every script.
fn is_first_format(project: &Project, allowed: &str) -> bool {
    let covers_all = |linter: &Linter| {
        let covered = leading_files(project, linter);
        scripts::run_by(project, linter)
            .iter()
            .all(|script| covered.iter().any(|it| it.digest == script.digest))
    };
    allowed == fingerprint(project, leading_files) && repository_linters(project).all(covers_all)
}

/// What version 0.1 covered: the program, and after one of these the next word, which may be a
/// source.
fn leading_files(project: &Project, linter: &Linter) -> Vec<Script> {
    const INTERPRETERS: &str = "python python3 node bash sh zsh php ruby perl bun deno uv npx";
    let count = if listed(INTERPRETERS, &linter.command[0]) { 2 } else { 1 };
    let words = linter.command.iter().filter(|word| !word.starts_with('-')).take(count);
    let paths =
        words.map(|word| project.root.join(word)).filter(|path| path.starts_with(&project.root));
    paths
        .filter_map(|path| Some(Script { digest: digest(files::read(&path).ok()?), path }))
        .collect()
}
