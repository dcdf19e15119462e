//! `codeanalyze undo`

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::console;
use crate::base::files;
use crate::base::text::{count, visible};
use crate::scan::fix::undo::{Outcome, Run};
use crate::state::{self, State};
use crate::workspace::project::root;

#[derive(clap::Args)]
pub struct Arguments {
    /// The run, as --fix named it [default: the latest in this project]
    run: Option<String>,
    /// Show this project's runs, and change nothing
    #[arg(long, conflicts_with = "run")]
    list: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let here = std::env::current_dir()?;
    let mut runs = Run::all(&State::locate()?);
    if let Some(id) = &arguments.run {
        let named = runs.iter_mut().find(|run| run.id == *id);
        return undo(
            named
                .with_context(|| format!("no run `{id}` is kept; see `codeanalyze undo --list`"))?,
            &here,
        );
    }
    let project = root::find(&here, &here);
    // A folder such as the home folder holds other projects, whose runs are not meant.
    let is_in_project =
        |file: &Path| file.starts_with(&project) && root::find(file, &project) == project;
    runs.retain(|run| run.started_in() == here || run.files().any(is_in_project));
    let Some(latest) = runs.first_mut() else {
        console::note("this project has no run of --fix to undo");
        return Ok(ExitCode::from(u8::from(!arguments.list)));
    };
    if !arguments.list {
        return undo(latest, &here);
    }
    for run in &runs {
        let first = run.files().next().map(|file| shown(file, &here)).unwrap_or_default();
        let files = count(run.files().count(), "file");
        console::print(&format!(
            "{}  {}  {files}, from {first}",
            run.id,
            state::local_time(run.time())
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn undo(run: &mut Run, here: &Path) -> Result<ExitCode> {
    let (mut restored, mut status) = (0, 0);
    for (file, outcome) in run.undo() {
        let (severity, reason) = match outcome {
            Outcome::Restored => {
                restored += 1;
                continue;
            }
            Outcome::Edited => (1, "what was edited since stays as it is".to_owned()),
            Outcome::Failed(error) => (2, format!("not restored: {}", files::cause(&*error))),
        };
        status = status.max(severity);
        let original = run.original_of(&file).unwrap_or_default();
        console::note(&format!(
            "{}: {reason}; the original is {}",
            shown(&file, here),
            original.display()
        ));
    }
    console::print(&format!("Restored {}.", count(restored, "file")))?;
    Ok(ExitCode::from(status))
}

fn shown(file: &Path, here: &Path) -> String {
    visible(&file.strip_prefix(here).unwrap_or(file).to_string_lossy())
}
