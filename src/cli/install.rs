//! `codeanalyze install` and `codeanalyze uninstall`

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;

use super::console;
use crate::client::hooks::Hook;
use crate::client::{self, Scope};
use crate::install::entries::Feature;
use crate::install::{self, Installation, SettingsFile, rule};
use crate::state::State;
use crate::text::{Text, count, shorten};

#[derive(clap::Args)]
pub struct Common {
    /// Which settings file to change
    #[arg(long, value_enum, default_value = "local")]
    scope: Scope,
    /// The read guard and the command guard
    #[arg(long)]
    guards: bool,
    /// The fill reminder and the resume notes
    #[arg(long)]
    session: bool,
    /// Print the change and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct Install {
    #[command(flatten)]
    common: Common,
    /// Take out the hooks that ask Ollama after edits; uninstall puts them back
    #[arg(long)]
    replace: bool,
    /// With --guards, write a project rule that names the large files
    #[arg(long, requires = "guards")]
    rule: bool,
}

impl Common {
    fn features(&self) -> Vec<Feature> {
        [self.guards.then_some(Feature::Guards), self.session.then_some(Feature::Session)]
            .into_iter()
            .flatten()
            .collect()
    }
}

pub fn install(arguments: &Install) -> Result<()> {
    let Install { common, replace, .. } = arguments;
    let (project, state) = (client::project_folder()?, State::locate()?);
    let Installation { files, left_out, rivals } =
        install::install(&project, common.scope, &common.features(), *replace, &state)?;
    let mut lines = match carry_out(&files, common.dry_run)? {
        _ if common.dry_run => Vec::new(),
        true => {
            let flags = [(common.guards, " --guards"), (common.session, " --session"), (*replace, " --replace")];
            let what = flags
                .iter()
                .filter(|(is_given, _)| *is_given)
                .fold("install".to_owned(), |what, (_, flag)| what + flag);
            install::history::add(&state, (common.scope != Scope::User).then_some(&project), what);
            vec![format!("Installed in {}. `codeanalyze doctor` checks the whole chain.", files[0].path.display())]
        }
        false => vec![format!("Already installed in {}.", files[0].path.display())],
    };
    if !left_out.is_empty() {
        lines.push(format!(
            "Left out, since this Claude Code is too old: {}. Install again after updating it.",
            left_out.join(", ")
        ));
    }
    for (file, hook, is_in_reach) in rivals {
        let verdict = match (*replace, is_in_reach) {
            (true, true) if common.dry_run => "Would replace",
            (true, true) => "Replaced",
            (false, true) => "`install --replace` would take out",
            (_, false) => "Also asks Ollama after edits, from another scope",
        };
        lines.push(format!("{verdict}: {} (in {})", shorten(&hook.command(), 120), file.display()));
    }
    if arguments.rule {
        lines.push(write_rule(&project, common.dry_run)?);
    }
    Ok(console::print(&lines.join("\n"))?)
}

fn write_rule(project: &Path, is_dry_run: bool) -> Result<String> {
    let path = rule::path(project);
    Ok(match rule::compose(&crate::project::Project::open(project)?) {
        None => "No rule is needed: the project has no large file.".to_owned(),
        Some(text) if is_dry_run => format!("Would write {}:\n{text}", path.display()),
        Some(text) => rule::write(&path, &text).map(|()| format!("Wrote {}.", path.display()))?,
    })
}

pub fn uninstall(arguments: &Common) -> Result<()> {
    let (project, features) = (client::project_folder()?, arguments.features());
    let files = install::uninstall(&project, arguments.scope, &features, &State::locate()?)?;
    let has_changed = carry_out(&files, arguments.dry_run)?;
    if arguments.dry_run {
        return Ok(());
    }
    let mut lines = vec![format!(
        "{} {}.",
        if has_changed { "Removed from" } else { "Nothing to remove in" },
        files[0].path.display()
    )];
    let remaining: Vec<_> =
        client::hooks::all_in(&project).into_iter().filter(|(_, hook)| Hook::is_ours(hook)).collect();
    if !remaining.iter().any(|(_, hook)| hook.event == "PreToolUse") && rule::is_untouched(&rule::path(&project)) {
        std::fs::remove_file(rule::path(&project))?;
    }
    for group in remaining.chunk_by(|(a, _), (b, _)| a == b).filter(|_| features.is_empty()) {
        let scope = Scope::ALL
            .into_iter()
            .find(|scope| scope.file(&project) == group[0].0)
            .and_then(|scope| scope.to_possible_value());
        let remedy = scope.map_or("claude plugin uninstall codeanalyze".to_owned(), |scope| {
            format!("codeanalyze uninstall --scope {}", scope.get_name())
        });
        lines.push(format!(
            "{} still has {} of codeanalyze; `{remedy}` removes them.",
            group[0].0.display(),
            count(group.len(), "hook")
        ));
    }
    Ok(console::print(&lines.join("\n"))?)
}

/// Saves the files, or prints their diffs. Returns whether any differs.
fn carry_out(files: &[SettingsFile], is_dry_run: bool) -> Result<bool> {
    for file in files {
        let [before, now] =
            [&file.before, &file.now].map(|document| Text::new(document.as_ref().map_or(&[][..], |it| it.bytes())));
        match is_dry_run {
            true => console::print_diff(&crate::fix::diff(&file.path, &before, &now))?,
            false => file.save()?,
        }
    }
    Ok(files.iter().any(|file| file.before != file.now))
}
