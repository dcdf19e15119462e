//! Commands whose output would flood the context.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::ledger::Ledger;
use super::shell::{self, Call};
use super::{Objection, git, sql};
use crate::client::protocol::Event;
use crate::project::Project;
use crate::text::{listed, plain, shorten};

/// No threshold for a flood is lower, which spares reading the config after most commands.
const MIN_FLOOD_BYTES: usize = 1024;
/// The client cuts a failing command's output to about this.
const CUT_FAILURE_BYTES: usize = 9_000;

#[derive(Deserialize)]
struct Input {
    command: String,
    #[serde(default)]
    run_in_background: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    stdout: String,
    stderr: String,
}

pub(super) fn judge(event: &Event, project: &Project, ledger: &mut Ledger) -> Option<Objection> {
    let Input { command, run_in_background } = event.input()?;
    let calls = shell::calls(&command);
    if calls.iter().any(is_search) {
        ledger.reads_since_search = 0;
    }
    if run_in_background || ledger.has("denied", &command) {
        return None;
    }
    // `None` once a command has left it unknown where the next one runs, or what it will find.
    let mut folder = Some(event.folder());
    for call in &calls {
        if let Some(reason) =
            Some(call).filter(|call| call.is_exposed).and_then(|call| objection(call, folder.as_deref(), project))
        {
            ledger.is_first("denied", &command);
            return Some(Objection::Denial(reason));
        }
        folder = folder.and_then(|folder| folder_after(call, folder));
    }
    if calls.iter().any(|call| call.program() == "exec") {
        return None;
    }
    let key = exposed(&calls)
        .filter(|key| project.config.guard.floods && ledger.has("flood", key) && ledger.is_first("flood hint", key))?;
    let hint = format!(
        "`{}` flooded the context earlier. Send its output to a file (`> out.log 2>&1`), then `tail` or `grep` that.",
        shorten(&key, 60)
    );
    Some(Objection::Hint(hint))
}

/// What a command is remembered by, if its output was large.
pub(super) fn flood(event: &Event, project: impl FnOnce() -> Project) -> Option<String> {
    let failure = event.error.as_ref().and_then(|error| error.as_str()).map_or(0, str::len);
    let Output { stdout, stderr } = event.response().unwrap_or_default();
    let size = Some(stdout.len() + stderr.len() + failure).filter(|size| *size >= MIN_FLOOD_BYTES)?;
    let is_large =
        failure >= CUT_FAILURE_BYTES || size as u64 > project().config.guard.large_output_kb.saturating_mul(1024);
    exposed(&shell::calls(&event.input::<Input>().filter(|_| is_large)?.command))
}

fn exposed(calls: &[Call]) -> Option<String> {
    let loud = calls.iter().filter(|call| call.is_exposed && !listed("cd echo export source", call.program()));
    let lines: Vec<_> =
        loud.map(|call| call.words.iter().flatten().map(|word| plain(word)).collect::<Vec<_>>().join(" ")).collect();
    (!lines.is_empty()).then(|| lines.join("; "))
}

fn is_search(call: &Call) -> bool {
    call.words.iter().flatten().take(2).any(|word| listed("grep egrep fgrep rg ag ack ugrep ast-grep", word))
}

fn folder_after(call: &Call, folder: PathBuf) -> Option<PathBuf> {
    match (call.program(), call.arguments().as_deref()) {
        ("cd", Some([path])) if call.is_exposed => Some(folder.join(path)),
        ("git", Some(["status" | "log" | "diff" | "show" | "branch", ..])) => Some(folder),
        (program, _) => (call.is_exposed && listed("echo ls pwd cat wc head tail grep rg", program)).then_some(folder),
    }
}

fn objection(call: &Call, folder: Option<&Path>, project: &Project) -> Option<String> {
    let (settings, arguments) = (&project.config.guard, call.arguments()?);
    match call.program() {
        "cat" if settings.cat => large_cat(&arguments, folder?, project),
        "git" if settings.git => git::objection(&arguments, folder, settings.large_output_kb.saturating_mul(1024)),
        "grep" | "rg" if settings.search_tools => Some("Use the Grep tool, whose output is bounded.".to_owned()),
        "find" if settings.search_tools && !arguments.iter().any(|word| listed("-exec -execdir -delete", word)) => {
            Some("Use the Glob tool, whose output is bounded.".to_owned())
        }
        program if settings.sql => sql::objection(program, &arguments, call.input.as_deref()),
        _ => None,
    }
}

fn large_cat(arguments: &[&str], folder: &Path, project: &Project) -> Option<String> {
    arguments.iter().filter(|word| !word.starts_with('-')).find_map(|name| {
        let file = folder.join(name).canonicalize().ok()?;
        let size = file.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        let name = plain(&shlex::try_quote(name).ok()?);
        let advice = format!("Search it with `grep -n PATTERN {name}`, or print a part with `sed -n '1,80p' {name}`.");
        (size > project.config.guard.large_bytes(project.relative(&file)))
            .then(|| format!("{name} is {} KB. {advice}", size >> 10))
    })
}
