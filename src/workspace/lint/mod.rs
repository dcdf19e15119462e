//! Runs the project's own checkers, one at a time, and reads their output as findings.

pub mod baseline;
pub mod blame;
mod conduct;
mod output;
mod plan;
mod process;
mod shadow;
mod stops;
pub mod trust;
mod tsconfig;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::base::files;
use crate::base::text::{Text, essence, shorten};
use crate::config::linter::Linter;
use crate::rules::Finding;
use crate::rules::Source;
use crate::rules::{Fault, Suppressions, linter_message};
use crate::state::State;
use crate::syntax::languages;
use crate::syntax::outline::Outline;
use crate::workspace::project::Project;
use crate::workspace::project::admit::{self, Refusal};
use output::Diagnostic;
pub use plan::samples;
use process::Runner;
use shadow::Tree;

const MAX_MESSAGE_CHARS: usize = 400;

pub type ByFile = BTreeMap<PathBuf, Vec<Finding>>;

/// One linter of one project.
#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub project: &'a Project,
    pub linter: &'a Linter,
    pub state: &'a State,
}

/// What a linter said.
#[derive(Default)]
pub struct Run {
    pub found: ByFile,
    /// The files and folders of which `found` is all that there is to say.
    checked: Coverage,
    /// The files among those that it could not parse, and so has not checked.
    unparsed: BTreeSet<PathBuf>,
    /// Why it stopped early, in any of the places where it did.
    pub stops: Vec<Stop>,
    /// The files that it was run for, and that its own config leaves out.
    pub left_out: Vec<PathBuf>,
}

pub struct Stop {
    pub reason: String,
    /// The file whose error stopped it, if it names one.
    pub file: Option<PathBuf>,
    /// Whether it went on all the same: without a setting, or with the next file.
    pub has_gone_on: bool,
}

impl Run {
    pub fn has_checked(&self, file: &Path) -> bool {
        self.checked.has(file) && !self.unparsed.contains(file)
    }

    /// The first place where it really stopped.
    pub fn halt(&self) -> Option<&Stop> {
        self.stops.iter().find(|stop| !stop.has_gone_on)
    }
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Coverage(BTreeSet<PathBuf>);

impl Coverage {
    fn has(&self, file: &Path) -> bool {
        file.ancestors().any(|place| self.0.contains(place))
    }
}

/// All that a linter says when it is run for some files. A project-wide one may name others too.
pub fn run(checker: Checker, paths: &[&Path]) -> Result<Run> {
    run_in(&Tree::real(), checker, paths)
}

fn run_in(tree: &Tree, checker: Checker, paths: &[&Path]) -> Result<Run> {
    let Checker { project, linter, state } = checker;
    let is_trusted = trust::is_trusted(project, state);
    if !is_trusted && !linter.is_users_own {
        bail!(trust::Untrusted);
    }
    let limit = Duration::from_secs(linter.timeout_seconds.into());
    let lock = state.open("lint.lock")?;
    files::lock(&lock, 2 * limit).context("it waited in vain for another linter")?;

    let runner = Runner { tree, project, linter, state, is_trusted, limit, paths };
    let mut run = Run::default();
    let mut diagnostics: BTreeMap<PathBuf, Vec<Diagnostic>> = BTreeMap::new();
    let mut has_file_lists = false;
    for invocation in plan::invocations(project, linter, paths) {
        let said = runner.invoke(&invocation)?;
        has_file_lists |= said.listed.is_some();
        if said.stop.as_ref().is_none_or(|stop| stop.has_gone_on) {
            let own =
                if linter.is_project_wide() { vec![invocation.folder] } else { invocation.files };
            run.checked.0.extend(said.listed.unwrap_or(own));
        }
        run.stops.extend(said.stop);
        for diagnostic in said.diagnostics {
            diagnostics.entry(diagnostic.path.clone()).or_default().push(diagnostic);
        }
    }
    if has_file_lists && run.stops.is_empty() {
        let left_out = paths.iter().filter(|path| path.exists() && !run.checked.has(path));
        run.left_out = left_out.map(|path| path.to_path_buf()).collect();
    }
    for (file, diagnostics) in diagnostics {
        let was_asked_for = paths.contains(&&*file);
        if let Some(stop) = stops::in_file(&diagnostics, project) {
            run.unparsed.insert(file.clone());
            run.stops.extend(was_asked_for.then_some(stop));
        }
        if is_reported_on(project, &file, was_asked_for) {
            run.found
                .insert(file.clone(), findings(&tree.place_of(&file), &linter.name, &diagnostics));
        }
    }
    Ok(run)
}

fn is_reported_on(project: &Project, file: &Path, was_asked_for: bool) -> bool {
    let relative = project.relative(file);
    let is_own = match project.admit_path(file) {
        Err(Refusal::Secret) => false,
        Ok(()) | Err(Refusal::NotCode) => was_asked_for || relative.is_relative(),
        Err(_) => was_asked_for,
    };
    is_own && project.config.policy(relative).runs(&linter_message::RULE)
}

/// Whether a finding is from the linter of this name.
pub fn is_from(linter: &Linter, finding: &Finding) -> bool {
    finding.rule.source() == Source::Linter
        && finding.message.starts_with(&format!("{}: ", linter.name))
}

fn findings(file: &Path, linter: &str, diagnostics: &[Diagnostic]) -> Vec<Finding> {
    let text = Text::new(files::read(file).unwrap_or_default());
    let suppressions = suppressions(file, &text).unwrap_or_default();
    let mut findings = Vec::new();
    for diagnostic in diagnostics {
        let line = text.line_span(diagnostic.line.clamp(1, text.line_count()));
        let span =
            text.trim((line.start + diagnostic.column.saturating_sub(1)).min(line.end)..line.end);
        let message = format!("{linter}: {}", diagnostic.message);
        let subject = format!("{message} {}", essence(&text.slice(line)));
        let finding =
            Finding::new(&linter_message::RULE, &text, Fault::new(span, &subject, message.clone()));
        if !suppressions.covers(finding.rule, finding.line) {
            let message = shorten(&finding.message, MAX_MESSAGE_CHARS);
            findings.push(Finding { message, ..finding });
        }
    }
    // Two configs that share a file both report on it.
    findings.sort_by(|a, b| (a.position(), &a.message).cmp(&(b.position(), &b.message)));
    findings.dedup();
    findings
}

fn suppressions(file: &Path, text: &Text) -> Option<Suppressions> {
    memchr::memmem::find(text.bytes(), b"codeanalyze:")?;
    let language = admit::by_content(file, text.bytes(), true).unwrap_or(&languages::DATA);
    Some(Suppressions::read(&Outline::new(file, text.clone(), language).ok()?))
}
