//! Runs the project's own checkers, one at a time, and reads their output as findings.

pub mod baseline;
mod output;
pub mod trust;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::checks::Suppressions;
use crate::config::linter::{ALL_FILES, Linter, ONE_FILE};
use crate::finding::{Check, Finding, Source};
use crate::project::{Project, admit};
use crate::state::State;
use crate::syntax::languages;
use crate::syntax::outline::Outline;
use crate::text::{Text, plain, shorten};
use crate::{files, process};
use output::Diagnostic;

/// Where package managers put a project's own tools.
const LOCAL_PROGRAMS: [&str; 3] = ["node_modules/.bin", "vendor/bin", ".venv/bin"];
/// Keeps a command line below the system's limit.
const FILES_PER_COMMAND: usize = 500;

pub type ByFile = BTreeMap<PathBuf, Vec<Finding>>;

/// All that a linter says when it is run for some files. A project-wide one may name others too.
pub fn run(project: &Project, linter: &Linter, paths: &[&Path], state: &State) -> Result<ByFile> {
    let is_trusted = trust::is_trusted(project, state);
    if !is_trusted && !linter.is_users_own {
        bail!(trust::Untrusted);
    }
    let limit = Duration::from_secs(linter.timeout_seconds.into());
    let lock = state.open("lint.lock")?;
    files::lock(&lock, 2 * limit).context("it waited in vain for another linter")?;
    let per_command = match linter.command.iter().any(|argument| argument == ONE_FILE) {
        _ if linter.is_project_wide() => usize::MAX,
        true => 1,
        false => FILES_PER_COMMAND,
    };
    let mut diagnostics: BTreeMap<PathBuf, Vec<Diagnostic>> = BTreeMap::new();
    for paths in paths.chunks(per_command) {
        let output = process::run(&mut command(project, linter, paths, is_trusted), b"", limit);
        let output = output.map_err(|error| anyhow!("`{}`: {}", linter.command[0], files::cause(&error)))?;
        // What it printed until then would pass for the whole result. A shell reports such an end as 137 and the like.
        let was_killed = output.status.code().is_none_or(|code| [134, 137, 139, 143].contains(&code));
        ensure!(!was_killed, "`{}` was cut short ({})", linter.command[0], output.status);
        let located =
            |diagnostic: Diagnostic| Some((project.root.join(&diagnostic.path).canonicalize().ok()?, diagnostic));
        let found: Vec<_> = output::parse(&output.stdout)
            .into_iter()
            .chain(output::parse(&output.stderr))
            .filter_map(located)
            .collect();
        if found.is_empty() && !output.status.success() {
            bail!(
                "it failed and named no file: {}",
                shorten(&plain(&format!("{} {}", output.stderr, output.stdout)), 200)
            );
        }
        for (file, diagnostic) in found {
            diagnostics.entry(file).or_default().push(diagnostic);
        }
    }
    let is_wanted = |file: &Path| {
        let relative = project.relative(file);
        let is_own =
            || relative.is_relative() && admit::by_path(relative).is_none() && project.exclusion(file).is_none();
        admit::secret(file).is_none()
            && project.config.policy(relative).runs(Check::Lint)
            && (paths.contains(&file) || is_own())
    };
    let wanted = diagnostics.into_iter().filter(|(file, _)| is_wanted(file));
    Ok(wanted.map(|(file, diagnostics)| (file.clone(), findings(&file, &linter.name, &diagnostics))).collect())
}

fn command(project: &Project, linter: &Linter, paths: &[&Path], is_trusted: bool) -> Command {
    let name = &linter.command[0];
    let mut local = LOCAL_PROGRAMS.iter().map(|folder| project.root.join(folder).join(name)).filter(|_| is_trusted);
    let program = if name.contains('/') {
        project.root.join(name)
    } else {
        local.find(|path| path.is_file()).unwrap_or(name.into())
    };
    let mut command = Command::new(program);
    for argument in &linter.command[1..] {
        if argument == ALL_FILES || argument == ONE_FILE {
            // Absolute paths, which no program takes for options.
            command.args(paths.iter().map(OsString::from));
        } else {
            command.arg(argument);
        }
    }
    command.current_dir(&project.root).env("NO_COLOR", "1").env_remove("CODEANALYZE_API_KEY");
    command
}

fn findings(file: &Path, linter: &str, diagnostics: &[Diagnostic]) -> Vec<Finding> {
    let text = Text::new(files::read(file).unwrap_or_default());
    let suppressions = Some(&text)
        .filter(|text| memchr::memmem::find(text.bytes(), b"codeanalyze:").is_some())
        .and_then(|text| {
            Outline::new(file, text.clone(), admit::language(file, text.bytes(), true).unwrap_or(&languages::DATA)).ok()
        })
        .map_or_else(Suppressions::default, |outline| Suppressions::read(&outline));
    let finding = |diagnostic: &Diagnostic| {
        let line = text.line_span(diagnostic.line.clamp(1, text.line_count()));
        let span = text.trim((line.start + diagnostic.column.saturating_sub(1)).min(line.end)..line.end);
        let message = format!("{linter}: {}", shorten(&diagnostic.message, 400));
        let subject = format!("{message} {}", crate::text::essence(&text.slice(line)));
        Finding { source: Source::Linter, ..Finding::new(Check::Lint, &text, span, &subject, &message) }
    };
    let mut findings: Vec<_> =
        diagnostics.iter().map(finding).filter(|it| !suppressions.covers(Check::Lint, it.line)).collect();
    findings.sort_by_key(Finding::position);
    findings.dedup();
    findings
}
