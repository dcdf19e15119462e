//! `codeanalyze trust`

use anyhow::{Context, Result};

use super::console;
use crate::config::linter::Linter;
use crate::lint::trust;
use crate::state::State;

#[derive(clap::Args)]
pub struct Arguments {
    /// Take the permission back
    #[arg(long)]
    revoke: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (project, state) = (super::project_here()?, State::locate()?);
    let root = project.root.display();
    if arguments.revoke {
        trust::revoke(&project, &state);
        return Ok(console::print(&format!("The commands of {root} no longer run."))?);
    }
    trust::grant(&project, &state).with_context(|| format!("cannot write to {}", state.root().display()))?;
    let quoted = |word: &String| {
        if word.contains([' ', '"', '\'', '\n']) || word.is_empty() { format!("{word:?}") } else { word.clone() }
    };
    let line = |linter: &Linter| format!("\n  {}", linter.command.iter().map(quoted).collect::<Vec<_>>().join(" "));
    let commands: Vec<_> = trust::repository_linters(&project).map(line).collect();
    Ok(console::print(&match commands.is_empty() {
        true => format!("{root} has no commands of its own. Your own linters may now use its local programs."),
        false => format!("These commands of {root} may run, until they change:{}", commands.concat()),
    })?)
}
