//! What a linter's command may do besides checking, which decides how it can be run a second time.

use std::path::Path;

use super::trust;
use crate::base::files;
use crate::base::text::listed;
use crate::config::linter::Linter;
use crate::workspace::project::Project;

/// Programs that run a command where there is no copy. In one, they might set up a second stack.
const ELSEWHERE: &str =
    "docker docker-compose podman podman-compose kubectl ssh vagrant ddev lando sail";
const CHECKERS: &str =
    "svelte-check eslint stylelint oxlint mypy pyright pylint flake8 phpstan phpcs shellcheck";
/// They check, and write nothing, when they are given `--noEmit`.
const COMPILERS: &str = "tsc vue-tsc tsgo";
const WRITING_OPTIONS: [&str; 6] =
    ["--fix", "--write", "--output-file", "-o", "--generate", "--install"];

pub enum Conduct {
    /// It can be given links into the work tree.
    OnlyReads,
    /// As a build does, or a script that installs. It gets a copy of everything.
    MayWrite,
    /// It would not look at a copy, for this reason.
    LeavesItsFolder(&'static str),
}

pub fn of(project: &Project, linter: &Linter) -> Conduct {
    if linter.preset.is_some() {
        return Conduct::OnlyReads;
    }
    let scripts =
        trust::script_paths(project, linter).into_iter().filter_map(|path| files::read(&path).ok());
    let scripts = scripts
        .filter(|bytes| !bytes.contains(&0))
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    // A whole argument below the root is rewritten for the copy.
    let words =
        linter.command.iter().filter(|word| !Path::new(word).starts_with(&project.root)).cloned();
    let texts: Vec<_> = words.chain(scripts).collect();
    if texts
        .iter()
        .flat_map(|text| text.split([' ', '\t', '\n', '"']))
        .any(|word| listed(ELSEWHERE, file_name(word)))
    {
        Conduct::LeavesItsFolder("it runs in a container or on another machine")
    } else if texts.iter().any(|text| text.contains(&*project.root.to_string_lossy())) {
        Conduct::LeavesItsFolder("its command names the project's absolute path")
    } else if only_reads(&linter.command) {
        Conduct::OnlyReads
    } else {
        Conduct::MayWrite
    }
}

fn only_reads(command: &[String]) -> bool {
    let words: Vec<_> = command.iter().map(String::as_str).collect();
    let (["npx", program, options @ ..]
    | ["python" | "python3", "-m", program, options @ ..]
    | [program, options @ ..]) = &words[..]
    else {
        return false;
    };
    let writes = options
        .iter()
        .any(|option| WRITING_OPTIONS.iter().any(|writing| option.starts_with(writing)));
    let emits_nothing = listed(COMPILERS, file_name(program)) && options.contains(&"--noEmit");
    !writes && (listed(CHECKERS, file_name(program)) || emits_nothing)
}

fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word)
}
