//! `git log`, `git diff` and `git show` with much to print. Each is run once, to see.

use std::io::{self, Read};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;

use super::deadline::Deadline;
use crate::base::platform;
use crate::base::text::listed;
use crate::workspace::project::git;

/// The options that a command is measured with. Any other may write or run something, or is a bound
/// that the agent chose, as a count or a date is.
const DIFF_OPTIONS: &str = "-- --cached --staged -p -u --patch -w -b -M --no-color --color \
    --no-ext-diff --minimal --reverse";
const LOG_OPTIONS: &str = "--oneline --all --branches --tags --remotes --graph --decorate \
    --no-decorate --stat --shortstat --numstat --summary --name-only --name-status --pretty \
    --format --date --abbrev-commit --merges --no-merges --first-parent --topo-order --date-order \
    --follow --grep --author";

pub(super) fn objection(
    arguments: &[&str],
    folder: &Path,
    limit: u64,
    deadline: Deadline,
) -> Option<String> {
    let (verb, rest) = match arguments {
        ["--no-pager" | "-P", rest @ ..] => return objection(rest, folder, limit, deadline),
        ["-C", path, rest @ ..] => return objection(rest, &folder.join(path), limit, deadline),
        [verb @ ("log" | "diff" | "show"), rest @ ..] => (*verb, rest),
        _ => return None,
    };
    if !rest.iter().all(|word| is_measured_with(verb, word))
        || !prints_more(verb, rest, folder, limit, deadline)?
    {
        return None;
    }
    let advice = if verb == "log" {
        "Bound it, as in `git log --oneline -n 20`, then look at one commit with \
         `git show --stat COMMIT`."
            .to_owned()
    } else if rest.iter().any(|word| word.contains(':')) {
        "Pipe it through `grep -n PATTERN` or `sed -n '1,80p'`.".to_owned()
    } else {
        format!("Run it with `--stat` first, then for one file with `git {verb} ... -- PATH`.")
    };
    Some(format!("This `git {verb}` prints more than {} KB. {advice}", limit >> 10))
}

fn is_measured_with(verb: &str, word: &str) -> bool {
    // A format with a signature in it runs gpg.
    if word.contains("%G") {
        return false;
    }
    let name = word.split('=').next().unwrap_or(word);
    !word.starts_with('-')
        || word.starts_with("-U")
        || listed(DIFF_OPTIONS, name)
        || (verb == "log" && listed(LOG_OPTIONS, name))
}

/// Reads no further than the limit, so that a long history takes no longer than a short one. `None`
/// if it is late.
fn prints_more(
    verb: &str,
    arguments: &[&str],
    folder: &Path,
    limit: u64,
    deadline: Deadline,
) -> Option<bool> {
    let patience = deadline.left_for_a_program()?;
    let mut command = git::command(folder);
    command.args([
        "-c",
        "log.showSignature=false",
        verb,
        "--no-ext-diff",
        "--no-textconv",
        "--no-color",
    ]);
    command
        .args(arguments)
        .env("GIT_NO_LAZY_FETCH", "1")
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut group = platform::Group::spawn(&mut command).ok()?;
    let mut output = group.child.stdout.take()?.take(limit.saturating_add(1));
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || _ = sender.send(io::copy(&mut output, &mut io::sink())));
    let printed = receiver.recv_timeout(patience);
    group.kill().ok()?;
    Some(printed.ok()?.ok()? > limit)
}
