//! `codeanalyze PATH...`

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::{console, progress};
use crate::base::text::count;
use crate::config::Flags;
use crate::pipeline;
use crate::rules::Finding;
use crate::rules::Source;
use crate::scan::report::{self, Report};
use crate::scan::targets::Targets;
use crate::scan::{Group, Scan, revision};
use crate::state::State;
use crate::workspace::project::root;

const INTERRUPTED: u8 = 130;
/// So few files are parsed before a progress bar could be read.
const MAX_FILES_WITHOUT_BAR: usize = 50;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write translations and docstrings into the files; `undo` takes them out again
    #[arg(long, conflicts_with = "no_model")]
    fix: bool,
    /// With --fix, print the diff and write nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
    /// Exit with 0 even if there are findings
    #[arg(long)]
    exit_zero: bool,
    #[arg(long, value_name = "WHEN", value_enum, default_value = "auto")]
    color: clap::ColorChoice,
}

/// Which code is analysed, and how.
#[derive(clap::Args)]
pub struct Selection {
    /// Files and folders; - reads standard input
    #[arg(value_name = "PATH", required_unless_present_any = ["diff", "stdin_filename"])]
    paths: Vec<PathBuf>,
    /// Only what changed since a git revision [default: HEAD]
    #[arg(long, value_name = "REV", num_args = 0..=1, default_missing_value = "HEAD")]
    diff: Option<String>,
    /// The name that decides the language and settings of standard input
    #[arg(long, value_name = "PATH", conflicts_with = "diff")]
    stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    pub flags: Flags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Github,
}

impl Selection {
    pub fn targets(&self) -> Result<Targets> {
        let mut targets = Targets::default();
        match self.diff.as_deref() {
            // As in `--diff src`, where the word after the flag is a path.
            Some(word) if Path::new(word).exists() && !revision::exists(word) => {
                revision::add_changes(
                    &mut targets,
                    "HEAD",
                    &[&[word.into()], &self.paths[..]].concat(),
                )?;
            }
            Some(word) => revision::add_changes(&mut targets, word, &self.paths)?,
            None => {
                for path in self.paths.iter().filter(|path| *path != "-") {
                    targets.add_path(path);
                }
            }
        }
        match &self.stdin_filename {
            Some(name) if self.paths.is_empty() || self.paths.iter().any(|path| path == "-") => {
                targets.add_standard_input(name)
            }
            None if self.paths.iter().any(|path| path == "-") => {
                bail!("standard input needs --stdin-filename, which decides its language")
            }
            _ => {}
        }
        Ok(targets)
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let (state, targets) = (State::locate()?, arguments.selection.targets()?);
    ensure!(
        !arguments.fix
            || arguments.dry_run
            || targets.files.iter().all(|file| file.piped.is_none()),
        "--fix cannot write to standard input; add --dry-run for the diff"
    );
    ensure!(
        !arguments.dry_run || arguments.format == Format::Text,
        "--dry-run prints a diff, and has no other format"
    );

    let bar = (targets.files.len() > MAX_FILES_WITHOUT_BAR)
        .then(|| progress::bar(targets.files.len(), "Parsing {wide_bar} {pos}/{len}, {eta} left"));
    let flags = Flags { is_fixing: arguments.fix, ..arguments.selection.flags };
    let mut scan = Scan::plan(targets, &flags, &state, || {
        if let Some(bar) = &bar {
            bar.inc(1);
        }
    })?;
    drop(bar);
    if !arguments.dry_run {
        scan.crosscheck();
    }
    scan.recall();
    let mut printer = Printer::new(arguments.color);
    // One call is over soon, and its suggestions then stand with their findings.
    let has_linters = scan.groups.iter().any(|group| !group.project.config.linters.is_empty());
    let is_long =
        has_linters || scan.files().map(|file| file.analysis.parts.len()).sum::<usize>() > 1;
    let streams = is_long && arguments.format == Format::Text && !arguments.fix;
    if streams {
        for file in scan.files() {
            printer.show(&file.shown, &file.analysis.findings)?;
        }
    }
    if !arguments.dry_run {
        scan.lint(&state);
    }
    let mut is_done =
        consult(
            &mut scan,
            |path, findings| if streams { printer.show(path, findings) } else { Ok(()) },
        )?;

    if arguments.fix && is_done {
        let bar = progress::bar(
            scan.steps_to_check_meanings(),
            "{spinner} Checking the translations {wide_bar} {percent}%",
        );
        is_done = progress::interruptible(scan.check_meanings(|| bar.inc(1)))?.is_some();
    }
    let (mut diff, mut run) = (Vec::new(), None);
    if arguments.dry_run {
        diff = scan.diff();
    } else if arguments.fix {
        run = scan.fix(&state);
    }
    // Said first, so that a closed pipe cannot keep it from being said.
    if let Some(run) = run {
        let files = count(run.files().count(), "file");
        console::note(&format!(
            "changed {files}; `codeanalyze undo {}` puts the originals back",
            run.id
        ));
    }
    let mut report = scan.into_report();
    if matches!(arguments.format, Format::Sarif | Format::Github) {
        start_paths_at_checkout(&mut report)?;
    }
    match arguments.format {
        Format::Text if arguments.dry_run => console::print_diff(&diff)?,
        Format::Text => {
            for file in &report.files {
                printer.show(&file.path, &file.findings)?;
            }
        }
        Format::Json => console::print_json(&report::json::document(&report))?,
        Format::Sarif => console::print_json(&report::sarif::document(&report))?,
        Format::Github => console::print_lines(report::github::lines(&report))?,
    }
    conclude(&report, arguments.format);
    if report.model.is_some() {
        state.prune();
    }
    Ok(ExitCode::from(match report.exit_status() {
        _ if !is_done => INTERRUPTED,
        1 if arguments.exit_zero => 0,
        status => status,
    }))
}

/// Asks each project's model, and passes on each file as it is completed. False after Ctrl-C.
fn consult(
    scan: &mut Scan,
    mut completed: impl FnMut(&str, &[Finding]) -> io::Result<()>,
) -> Result<bool> {
    let costs: Vec<_> =
        scan.files().flat_map(|file| &file.analysis.parts).map(|part| part.cost).collect();
    if costs.is_empty() {
        return Ok(true);
    }
    let has_work = |group: &&Group| group.files.iter().any(|file| !file.analysis.parts.is_empty());
    for model in scan.groups.iter().filter(has_work).flat_map(|group| &group.model) {
        progress::offer_download(model)?;
    }
    let template = if costs.len() > 1 {
        "{spinner} Asking {msg} {wide_bar} {percent}%, {eta} left"
    } else {
        "{spinner} Asking {msg} ({elapsed})"
    };
    let bar = progress::bar(costs.iter().sum(), template);
    let (printing_failed, mut printed) = (tokio_util::sync::CancellationToken::new(), Ok(()));
    let ask_all = async {
        for Group { model, files, .. } in &mut scan.groups {
            let Some(model) = model else { continue };
            bar.set_message(crate::base::text::plain(&model.name));
            let (paths, mut analyses): (Vec<_>, Vec<_>) =
                files.iter_mut().map(|file| (&file.shown, &mut file.analysis)).unzip();
            let observe = |call: pipeline::Call| {
                bar.inc(call.cost as u64);
                for (index, analysis) in call.completed {
                    if let Err(error) = bar.suspend(|| completed(paths[index], &analysis.findings))
                    {
                        printed = Err(error);
                        printing_failed.cancel();
                        return;
                    }
                }
            };
            pipeline::consult(model, &mut analyses, None, observe).await;
        }
    };
    let outcome = progress::interruptible(printing_failed.run_until_cancelled(ask_all))?;
    printed?;
    Ok(outcome.is_some())
}

/// Code hosts read a path from the top of the checkout, wherever the command ran.
fn start_paths_at_checkout(report: &mut Report) -> io::Result<()> {
    let here = std::env::current_dir()?;
    let Some(top) = root::checkout(&here) else { return Ok(()) };
    for path in report.paths_mut() {
        if let Ok(file) = Path::new(path).canonicalize()
            && let Ok(below) = file.strip_prefix(top)
        {
            *path = below.to_string_lossy().into_owned();
        }
    }
    Ok(())
}

fn conclude(report: &Report, format: Format) {
    let gaps: Vec<_> = report
        .skipped
        .iter()
        .filter(|gap| format == Format::Text || gap.is_failure())
        .cloned()
        .collect();
    for line in report::text::gaps(&gaps) {
        console::note(&line);
    }
    if format == Format::Text && io::stderr().is_terminal() {
        let _ = writeln!(io::stderr(), "{}", report::text::total(report));
    }
}

/// Prints each finding once, and a suggestion that comes later on a line of its own.
struct Printer {
    out: anstream::AutoStream<io::Stdout>,
    with_source: bool,
    /// The path, position, key and suggestion of what was shown.
    shown: HashSet<(String, usize, String, Option<String>)>,
}

impl Printer {
    fn new(color: clap::ColorChoice) -> Self {
        let choice = match color {
            clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
            clap::ColorChoice::Always => anstream::ColorChoice::Always,
            clap::ColorChoice::Never => anstream::ColorChoice::Never,
        };
        let with_source = io::stdout().is_terminal() || color == clap::ColorChoice::Always;
        Self {
            out: anstream::AutoStream::new(io::stdout(), choice),
            with_source,
            shown: HashSet::new(),
        }
    }

    fn show(&mut self, path: &str, findings: &[Finding]) -> io::Result<()> {
        let mut text = String::new();
        for finding in findings {
            let entry =
                |suggestion| (path.to_owned(), finding.span.start, finding.key.clone(), suggestion);
            if self.shown.insert(entry(finding.suggestion.clone())) {
                text += &match finding.rule.source() {
                    Source::Parser
                        if finding.suggestion.is_some() && !self.shown.insert(entry(None)) =>
                    {
                        report::text::suggestion(path, finding)
                    }
                    _ if self.with_source => report::text::diagnostic(path, finding),
                    _ => report::text::line(path, finding),
                };
                text.push('\n');
            }
        }
        self.out.write_all(text.as_bytes())
    }
}
