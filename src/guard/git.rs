//! `git log` without a bound, and `git diff` or `git show` with much to print.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use crate::process;
use crate::project::git;
use crate::text::listed;

/// A diff that takes longer to measure is let through.
const MEASURING_TIME: Duration = Duration::from_millis(500);
/// The options that a diff is measured with. Any other may write, run something or print less.
const MEASURED: &str =
    "-- --cached --staged -p -u --patch -w -b -M --no-color --color=never --no-ext-diff --minimal --reverse";

pub(super) fn objection(arguments: &[&str], folder: Option<&Path>, limit: u64) -> Option<String> {
    match arguments {
        ["--no-pager" | "-P", rest @ ..] => objection(rest, folder, limit),
        ["-C", path, rest @ ..] => objection(rest, folder.map(|folder| folder.join(path)).as_deref(), limit),
        ["log", rest @ ..] => log(rest, folder, limit),
        [verb @ ("diff" | "show"), rest @ ..] => {
            let advice = match rest.iter().any(|word| word.contains(':')) {
                true => "Pipe it through `grep -n PATTERN` or `sed -n '1,80p'`.".to_owned(),
                false => format!("Run it with `--stat` first, then for one file with `git {verb} ... -- PATH`."),
            };
            is_large(verb, rest, folder?, limit)
                .then(|| format!("This `git {verb}` prints more than {} KB. {advice}", limit >> 10))
        }
        _ => None,
    }
}

fn log(arguments: &[&str], folder: Option<&Path>, limit: u64) -> Option<String> {
    let has = |starts: &[&str]| arguments.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
    let is_count = |word: &&str| {
        word.strip_prefix('-')
            .is_some_and(|rest| rest.trim_start_matches('n').starts_with(|c: char| c.is_ascii_digit()) || rest == "n")
    };
    if arguments.iter().any(is_count) || has(&["--max-count", "--no-walk", "--help", "-h", "--output"]) {
        return None;
    }
    let is_range = arguments.iter().any(|word| word.contains("..") || word.contains('^'))
        || has(&["--since", "--after", "--not", "--merge"]);
    let is_filtered = has(&["--grep", "--author", "-S", "-G", "-L", "--follow", "--diff-filter"])
        || arguments
            .iter()
            .any(|word| *word == "--" || folder.is_some_and(|folder| *word != "." && folder.join(word).is_file()));
    if arguments.iter().any(|word| listed("-p -u --patch", word)) {
        let is_bounded = is_range && !is_large("log", arguments, folder?, limit);
        (!is_bounded).then(|| {
            "`git log -p` prints every change. Use `git log --oneline -n 20`, then `git show --stat COMMIT`.".to_owned()
        })
    } else {
        (!is_range && !is_filtered)
            .then(|| "This `git log` has no bound. Add one, as in `git log --oneline -n 20`.".to_owned())
    }
}

fn is_large(verb: &str, arguments: &[&str], folder: &Path, limit: u64) -> bool {
    if arguments.iter().any(|word| word.starts_with('-') && !listed(MEASURED, word) && !word.starts_with("-U")) {
        return false;
    }
    let mut command = git::command(folder);
    command.args([verb, "--no-ext-diff", "--no-textconv", "--no-color"]).args(arguments).env("GIT_NO_LAZY_FETCH", "1");
    process::run(&mut command, b"", MEASURING_TIME)
        .map_or_else(|error| error.kind() == ErrorKind::FileTooLarge, |output| output.stdout.len() as u64 > limit)
}
