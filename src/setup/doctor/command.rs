//! Whether the registered commands run.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Verdict::{Fault, Fine, Note};
use super::{Tell, Verdict};
use crate::agent::Scope;
use crate::agent::hooks::Hook;
use crate::agent::settings::{Origin, Settings};
use crate::base::process;
use crate::base::text::shorten;
use crate::workspace::project::root;

const MAX_ERROR_CHARS: usize = 160;
const PATIENCE: Duration = Duration::from_secs(10);

/// `search_path` is the PATH that the settings give to hooks, if any.
pub(super) fn examine(settings: &Settings, folder: &Path, search_path: Option<String>, tell: Tell) {
    let search_path =
        search_path.map(OsString::from).or(std::env::var_os("PATH")).unwrap_or_default();
    // The installed command hides its failure, so what is tried is the call within it.
    let mut calls = BTreeMap::new();
    for (source, hook) in settings.hooks().iter().filter(|(_, hook)| hook.is_ours()) {
        let is_users_own = matches!(source.origin, Origin::Managed | Origin::Scope(Scope::User));
        let may_run =
            (is_users_own || is_plain_call(hook)) && !is_brought_along(hook, folder, &search_path);
        *calls.entry(hook.call()).or_default() |= may_run;
    }
    for (call, may_run) in calls {
        tell("hook", verdict(&call, may_run, folder, &search_path));
    }
}

fn verdict(call: &str, may_run: bool, folder: &Path, search_path: &OsStr) -> Verdict {
    if !may_run {
        return Note(format!(
            "`{call}` is not tried, since it could run the repository's own code"
        ));
    }
    match try_call(call, folder, search_path) {
        Ok(()) => Fine(format!("`{call}` runs")),
        Err(error) => Fault(format!(
            "`{call}` does not work ({error:#}); run `codeanalyze install` again, or put \
             codeanalyze on the PATH"
        )),
    }
}

fn program(hook: &Hook) -> String {
    let is_own_variable =
        |word: &String| word.starts_with("OLLAMA_HOST=") || word.starts_with("CODEANALYZE_");
    hook.words().into_iter().find(|word| !is_own_variable(word)).unwrap_or_default()
}

/// Whether a command does nothing but start one program.
fn is_plain_call(hook: &Hook) -> bool {
    let program = program(hook);
    !hook.call().contains(['$', '`', ';', '&', '|', '<', '>', '*', '?', '\n'])
        && !program.contains('=')
        && program != "env"
}

/// Whether the program that a shell would find lies in the repository.
fn is_brought_along(hook: &Hook, folder: &Path, search_path: &OsStr) -> bool {
    let program = program(hook);
    if program.contains('/') {
        return is_foreign(Path::new(&program), folder);
    }
    std::env::split_paths(search_path).any(|place| is_foreign(&place.join(&program), folder))
}

/// Whether a path leads into the repository, and not to this very program or its folder.
fn is_foreign(path: &Path, folder: &Path) -> bool {
    let Ok(real) = folder.join(path).canonicalize() else { return false };
    let repository =
        root::checkout(folder).filter(|top| *top != crate::agent::home()).unwrap_or(folder);
    let own = std::env::current_exe().unwrap_or_default();
    real.starts_with(repository) && real != own && Some(&*real) != own.parent()
}

/// Runs the command as the client would, and looks for its trace in a scratch state folder.
fn try_call(call: &str, folder: &Path, search_path: &OsStr) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let event = json!({"hook_event_name": "PostToolBatch", "session_id": "doctor", "cwd": folder});
    let places = std::env::split_paths(search_path).filter(|place| !is_foreign(place, folder));
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", call]).current_dir(folder).env("PATH", std::env::join_paths(places)?);
    shell.env("CLAUDE_PROJECT_DIR", folder).env("CODEANALYZE_STATE_DIR", scratch.path());
    let output = process::run(&mut shell, event.to_string().as_bytes(), PATIENCE)?;
    let said = shorten(output.stderr.trim(), MAX_ERROR_CHARS);
    ensure!(output.status.success(), "{}: {said}", output.status);
    let has_left_a_trace = std::fs::read_dir(scratch.path())?.next().is_some()
        || call.contains("CODEANALYZE_STATE_DIR=");
    ensure!(has_left_a_trace, "it did not handle a test event");
    Ok(())
}
