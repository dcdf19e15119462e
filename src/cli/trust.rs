//! `codeanalyze trust`

use anyhow::{Context, Result};

use super::console;
use crate::config::linter::Linter;
use crate::state::State;
use crate::workspace::lint::trust;
use crate::workspace::project::Project;

#[derive(clap::Args)]
pub struct Arguments {
    /// Take the permission back
    #[arg(long)]
    revoke: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (project, state) = (super::project_here()?, State::locate()?);
    let root = project.root.display();
    let cannot_write = || format!("cannot write to {}", state.root().display());
    if arguments.revoke {
        trust::revoke(&project, &state).with_context(cannot_write)?;
        return Ok(console::print(&format!("The commands of {root} no longer run."))?);
    }
    trust::grant(&project, &state).with_context(cannot_write)?;
    let commands: String =
        trust::repository_linters(&project).map(|linter| describe(&project, linter)).collect();
    Ok(console::print(&match commands.is_empty() {
        true => format!(
            "{root} has no commands of its own. Your own linters may now use its local programs."
        ),
        false => format!("These commands of {root} may run, until they change:{commands}"),
    })?)
}

/// A command on a line of its own, and the files whose change ends the trust.
fn describe(project: &Project, linter: &Linter) -> String {
    let words: Vec<_> = linter.command.iter().map(|word| quoted(word)).collect();
    let paths = trust::script_paths(project, linter);
    let scripts: Vec<_> =
        paths.iter().map(|path| quoted(&project.relative(path).to_string_lossy())).collect();
    let runs = if scripts.is_empty() {
        String::new()
    } else {
        format!("\n    runs {}", scripts.join(", "))
    };
    format!("\n  {}{runs}", words.join(" "))
}

fn quoted(word: &str) -> String {
    if word.contains([' ', '"', '\'', '\n']) || word.is_empty() {
        format!("{word:?}")
    } else {
        word.to_owned()
    }
}
