//! Commands whose output would flood the context.

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::deadline::Deadline;
use super::ledger::{Book, Ledger};
use super::{Objection, git, sql};
use crate::agent::protocol::Event;
use crate::agent::shell::{self, Call};
use crate::base::text::{listed, plain, shorten};
use crate::workspace::project::Project;

const MAX_COMMAND_CHARS: usize = 60;
/// With these, `find` does more than list.
const ACTING_OPTIONS: &str = "-exec -execdir -delete";
/// Programs that print little or nothing.
const QUIET: &str = "cd echo export source";
const SEARCHING: &str = "grep egrep fgrep rg ag ack ugrep ast-grep";
/// Programs that change nothing.
const READ_ONLY: &str = "echo ls pwd cat wc head tail grep rg";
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

/// What a command line will do, as far as that can be known.
struct Forecast {
    searches: bool,
    /// Why its output will be large.
    denial: Option<String>,
    /// What it is remembered by, if its output goes into the context.
    key: Option<String>,
}

pub(super) fn judge(
    event: &Event,
    project: Project,
    book: &Book,
    deadline: Deadline,
) -> io::Result<Option<Objection>> {
    let Some(Input { command, run_in_background }) = event.input() else { return Ok(None) };
    let may_object = !run_in_background && !book.read().has("denied", &command);
    let (line, folder) = (command.clone(), event.folder());
    let look = move || {
        let calls = shell::calls(&line);
        let mut forecast =
            Forecast { searches: calls.iter().any(is_search), denial: None, key: None };
        if may_object {
            forecast.denial = first_objection(&calls, folder, &project, deadline);
            // After `exec`, the output may go anywhere.
            if project.config.guard.floods && !calls.iter().any(|call| call.program() == "exec") {
                forecast.key = exposed(&calls);
            }
        }
        forecast
    };
    let Some(forecast) = deadline.run(look) else { return Ok(None) };
    book.update(|ledger| decide(event.tool_use_id.as_deref(), &command, forecast, ledger))
}

fn decide(
    id: Option<&str>,
    command: &str,
    forecast: Forecast,
    ledger: &mut Ledger,
) -> Option<Objection> {
    if !ledger.is_new_call(id, command) {
        return None;
    }
    if forecast.searches {
        ledger.reads_since_search = 0;
    }
    if let Some(reason) = forecast.denial
        && ledger.is_first("denied", command)
    {
        return Some(Objection::Denial(reason));
    }
    let key = forecast.key?;
    if !ledger.has("flood", &key) || !ledger.is_first("flood hint", &key) {
        return None;
    }
    Some(Objection::Hint(format!(
        "`{}` flooded the context earlier. Send its output to a file (`> out.log 2>&1`), then \
         `tail` or `grep` that.",
        shorten(&key, MAX_COMMAND_CHARS)
    )))
}

/// Remembers a command whose output was large.
pub(super) fn note_flood(
    event: &Event,
    project: impl FnOnce() -> Project,
    book: &Book,
    deadline: Deadline,
) -> io::Result<()> {
    let failure = event.error.as_ref().and_then(|error| error.as_str()).map_or(0, str::len);
    let Output { stdout, stderr } = event.response().unwrap_or_default();
    let size = stdout.len() + stderr.len() + failure;
    if size < MIN_FLOOD_BYTES {
        return Ok(());
    }
    if failure < CUT_FAILURE_BYTES && size as u64 <= project().config.guard.large_output_bytes() {
        return Ok(());
    }
    let Some(Input { command, .. }) = event.input() else { return Ok(()) };
    if let Some(key) = deadline.run(move || exposed(&shell::calls(&command))).flatten() {
        book.update(|ledger| ledger.is_first("flood", &key))?;
    }
    Ok(())
}

fn first_objection(
    calls: &[Call],
    start: PathBuf,
    project: &Project,
    deadline: Deadline,
) -> Option<String> {
    // `None` once a command has left it unknown where the next one runs, or what it will find.
    let mut folder = Some(start);
    for call in calls {
        if call.is_exposed
            && let Some(reason) = objection(call, folder.as_deref(), project, deadline)
        {
            return Some(reason);
        }
        folder = folder.and_then(|folder| folder_after(call, folder));
    }
    None
}

fn exposed(calls: &[Call]) -> Option<String> {
    let loud = calls.iter().filter(|call| call.is_exposed && !listed(QUIET, call.program()));
    let lines: Vec<_> = loud
        .map(|call| {
            call.words.iter().flatten().map(|word| plain(word)).collect::<Vec<_>>().join(" ")
        })
        .collect();
    (!lines.is_empty()).then(|| lines.join("; "))
}

fn is_search(call: &Call) -> bool {
    call.words.iter().flatten().take(2).any(|word| listed(SEARCHING, word))
}

fn folder_after(call: &Call, folder: PathBuf) -> Option<PathBuf> {
    match (call.program(), call.arguments().as_deref()) {
        ("cd", Some([path])) if call.is_exposed => Some(folder.join(path)),
        ("git", Some(["status" | "log" | "diff" | "show" | "branch", ..])) => Some(folder),
        (program, _) if call.is_exposed && listed(READ_ONLY, program) => Some(folder),
        _ => None,
    }
}

fn objection(
    call: &Call,
    folder: Option<&Path>,
    project: &Project,
    deadline: Deadline,
) -> Option<String> {
    let (settings, arguments) = (&project.config.guard, call.arguments()?);
    let limit = settings.large_output_bytes();
    match call.program() {
        "cat" if settings.cat => large_cat(&arguments, folder?, project),
        "git" if settings.git => git::objection(&arguments, folder?, limit, deadline),
        "grep" | "rg" if settings.search_tools => {
            Some("Use the Grep tool, whose output is bounded.".to_owned())
        }
        "find"
            if settings.search_tools
                && !arguments.iter().any(|word| listed(ACTING_OPTIONS, word)) =>
        {
            Some("Use the Glob tool, whose output is bounded.".to_owned())
        }
        "sqlite3"
            if folder.is_some_and(|folder| sql::is_small_database(&arguments, folder, limit)) =>
        {
            None
        }
        program if settings.sql => sql::objection(program, &arguments, call.input.as_deref()),
        _ => None,
    }
}

fn large_cat(arguments: &[&str], folder: &Path, project: &Project) -> Option<String> {
    arguments.iter().filter(|word| !word.starts_with('-')).find_map(|name| {
        let file = folder.join(name).canonicalize().ok()?;
        let size = file.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        if size <= project.config.guard.large_bytes(project.relative(&file)) {
            return None;
        }
        let name = plain(&shlex::try_quote(name).ok()?);
        let advice = format!(
            "Search it with `grep -n PATTERN {name}`, or print a part with `sed -n '1,80p' {name}`."
        );
        Some(format!("{name} is {} KB. {advice}", size >> 10))
    })
}
