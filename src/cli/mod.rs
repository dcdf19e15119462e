//! The commands. Each file reads its arguments, calls the library and prints.

mod analyze;
mod audit;
mod console;
mod doctor;
mod eval;
mod explain;
mod hook;
mod install;
mod progress;
mod prompts;
mod stats;
mod trust;
mod undo;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::state::State;

/// Review, naming, comment translation and docstrings with a local model: one Claude Code hook, and
/// a command.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, arg_required_else_help = true)]
#[command(
    after_help = "Exit status: 0 clean, 1 findings, 2 something could not run. `hook` always \
        exits 0."
)]
struct Line {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    analyze: analyze::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Handle one Claude Code event from standard input
    Hook {
        /// Analyse this edit and answer in the same call
        #[arg(long)]
        wait: bool,
    },
    /// Add the hook to Claude Code's settings
    Install(install::Install),
    /// Take the hook out again, and put back what it replaced
    Uninstall(install::Common),
    /// Check the settings, the hook, the server and the model, and name each fix
    Doctor,
    /// List the rules, or say what one finds and spares
    Explain(explain::Arguments),
    /// Put back what a run of --fix replaced
    Undo(undo::Arguments),
    /// Tune the prompts for this repository
    #[command(subcommand)]
    Prompts(prompts::Command),
    /// Score a model and its prompts on labelled cases
    Eval(eval::Arguments),
    /// Show what the hook has done
    Stats(stats::Arguments),
    /// Show where the context goes, and what to change
    Audit(audit::Arguments),
    /// Allow this repository's linter commands to run
    Trust(trust::Arguments),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Worker,
}

pub fn run() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let has = |flag: &str| words.iter().any(|word| word == flag);
    // Building the parser would be a good part of the hook's time.
    if words == ["hook"] {
        return hook::run(false);
    }
    let line = match Line::try_parse() {
        Ok(line) => line,
        Err(error) if error.use_stderr() && has("hook") => {
            // The client takes any other status, a usage error's too, for a verdict on the agent's
            // work.
            if hook::is_meant(words[0] == "hook" || error.kind() == ErrorKind::UnknownArgument) {
                return hook::run(has("--wait"));
            }
            if words[0] == "hook" {
                console::note("`hook` is a command; write `./hook` for the folder");
            }
            error.exit()
        }
        Err(error) => error.exit(),
    };
    match dispatch(line) {
        Ok(status) => status,
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            console::note(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn dispatch(arguments: Line) -> Result<ExitCode> {
    let Some(command) = arguments.command else { return analyze::run(arguments.analyze) };
    match command {
        Command::Hook { wait } => return Ok(hook::run(wait)),
        Command::Doctor => return doctor::run(),
        Command::Undo(arguments) => return undo::run(&arguments),
        Command::Install(arguments) => install::install(&arguments)?,
        Command::Uninstall(arguments) => install::uninstall(&arguments)?,
        Command::Explain(arguments) => explain::run(&arguments)?,
        Command::Prompts(command) => prompts::run(command)?,
        Command::Eval(arguments) => eval::run(&arguments)?,
        Command::Audit(arguments) => audit::run(&arguments)?,
        Command::Stats(arguments) => stats::run(&arguments)?,
        Command::Trust(arguments) => trust::run(&arguments)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Line::command(), "codeanalyze", &mut script);
            console::print(&String::from_utf8_lossy(&script))?;
        }
        Command::Worker => {
            crate::base::platform::detach();
            crate::hook::worker::run(&State::locate()?)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The project that the working directory is in.
fn project_here() -> Result<crate::workspace::project::Project> {
    let here = std::env::current_dir()?;
    crate::workspace::project::Project::open(&crate::workspace::project::root::find(&here, &here))
}
