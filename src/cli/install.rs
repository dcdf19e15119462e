//! `codeanalyze install` and `codeanalyze uninstall`

use std::path::Path;

use anyhow::{Context, Result};

use super::console;
use crate::agent::hooks::Hook;
use crate::agent::settings::{Origin, Settings};
use crate::agent::{self, Scope};
use crate::base::files;
use crate::base::text::{Text, count, plain, shorten};
use crate::setup::install::entries::Feature;
use crate::setup::install::exclusion::Exclusion;
use crate::setup::install::{self, Installation, Records, SettingsFile, rule};
use crate::state::State;

const MAX_COMMAND_CHARS: usize = 120;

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
        let flags = [(self.guards, Feature::Guards), (self.session, Feature::Session)];
        flags.into_iter().filter(|(is_given, _)| *is_given).map(|(_, feature)| feature).collect()
    }
}

impl Install {
    /// The command as `audit` names it.
    fn name(&self) -> String {
        let mut name = "install".to_owned();
        for (is_given, flag) in [
            (self.common.guards, " --guards"),
            (self.common.session, " --session"),
            (self.replace, " --replace"),
        ] {
            if is_given {
                name += flag;
            }
        }
        name
    }
}

pub fn install(arguments: &Install) -> Result<()> {
    let Install { common, replace, .. } = arguments;
    let (project, state) = (agent::project_folder()?, State::locate()?);
    let settings = Settings::read(&project);
    let Installation { files, left_out } =
        install::install(&project, common.scope, &common.features(), *replace, &state)?;
    let (has_changed, target) = (carry_out(&files, common.dry_run)?, &files[0]);
    let mut lines = Vec::new();
    if has_changed && !common.dry_run {
        install::history::add(
            &state,
            (common.scope != Scope::User).then_some(target.project()),
            arguments.name(),
        );
        lines.push(format!(
            "Installed in {}. `codeanalyze doctor` checks the whole chain.",
            target.path.display()
        ));
    } else if !common.dry_run {
        lines.push(format!("Already installed in {}.", target.path.display()));
    }
    for file in files.iter().filter(|file| file.scope == Scope::Local && file.has_ours()) {
        lines.extend(exclude(file, common.dry_run));
    }
    if !left_out.is_empty() {
        lines.push(format!(
            "Left out, since this Claude Code is too old: {}. Install again after updating it.",
            left_out.join(", ")
        ));
    }
    if let Some(ban) = settings.ban(Origin::Scope(common.scope)) {
        lines.push(format!("Claude Code will not run the hook: {ban}."));
    }
    lines.extend(rivals(arguments, &settings, &files, &project));
    for file in &files {
        if common.dry_run || file.scope != Scope::Project || !file.has_changed() {
            continue;
        }
        lines.push(format!(
            "Once {} is committed, it gives your colleagues codeanalyze. They need it on their \
             PATH.",
            file.path.display()
        ));
    }
    if arguments.rule {
        lines.push(write_rule(&project, common.dry_run)?);
    }
    Ok(console::print(&lines.join("\n"))?)
}

/// Keeps a local settings file out of commits, and says so.
fn exclude(file: &SettingsFile, is_dry_run: bool) -> Option<String> {
    let name = file.path.display();
    if agent::settings::is_shared(file.scope, &file.path) {
        return Some(format!(
            "{name} is tracked by git, so it names no path of yours; codeanalyze must be on the \
             PATH."
        ));
    }
    let exclusion =
        Exclusion::of(&file.path).filter(|exclusion| exclusion.is_needed_for(&file.path))?;
    let list = exclusion.list.display();
    if is_dry_run {
        return Some(format!("Would keep {name} out of commits, in {list}."));
    }
    Some(match exclusion.add() {
        Ok(()) => format!("{list} now keeps it out of commits."),
        Err(error) => {
            format!("Do not commit {name}: {list} cannot be written ({}).", files::cause(&error))
        }
    })
}

/// What becomes of each hook that asks Ollama after edits.
fn rivals(
    arguments: &Install,
    settings: &Settings,
    files: &[SettingsFile],
    project: &Path,
) -> Vec<String> {
    let mut lines = Vec::new();
    for (source, hook) in settings.hooks() {
        let shown = |text: &str| shorten(&plain(text), MAX_COMMAND_CHARS);
        let place = format!("{} (in {})", shown(&hook.command()), source.path.display());
        if let Some(reason) = hook.reason_to_keep(project) {
            lines.push(format!(
                "Left in place: {place}. It may ask Ollama, but {}.",
                shown(&reason)
            ));
        }
        if !hook.asks_ollama_after_edits(project) {
            continue;
        }
        let verdict = if !files.iter().any(|file| file.path == source.path) {
            "Also asks Ollama after edits, from another scope"
        } else if !arguments.replace {
            "`install --replace` would take out"
        } else if arguments.common.dry_run {
            "Would replace"
        } else {
            "Replaced"
        };
        lines.push(format!("{verdict}: {place}"));
    }
    lines
}

fn write_rule(project: &Path, is_dry_run: bool) -> Result<String> {
    let path = rule::path(project);
    Ok(match rule::compose(&crate::workspace::project::Project::open(project)?) {
        None => "No rule is needed: the project has no large file.".to_owned(),
        Some(text) if is_dry_run => format!("Would write {}:\n{text}", path.display()),
        Some(text) => rule::write(&path, &text).map(|()| format!("Wrote {}.", path.display()))?,
    })
}

pub fn uninstall(arguments: &Common) -> Result<()> {
    let (project, state, features) =
        (agent::project_folder()?, State::locate()?, arguments.features());
    let files = install::uninstall(&project, arguments.scope, &features, &state)?;
    let has_changed = carry_out(&files, arguments.dry_run)?;
    if arguments.dry_run {
        return Ok(());
    }
    let mut lines = Vec::new();
    for file in files.iter().filter(|file| file.has_changed()) {
        lines.push(format!("Removed from {}.", file.path.display()));
    }
    if !has_changed {
        lines.push(format!("Nothing to remove in {}.", files[0].path.display()));
    }
    let settings = Settings::read(&project);
    let has_guards =
        settings.hooks().iter().any(|(_, hook)| hook.is_ours() && hook.event == "PreToolUse");
    if !has_guards && rule::is_untouched(&rule::path(&project)) {
        std::fs::remove_file(rule::path(&project))?;
    }
    if features.is_empty() {
        for file in files
            .iter()
            .filter(|file| file.scope == Scope::Local && (file.has_changed() || !file.has_ours()))
        {
            let Some(exclusion) = Exclusion::of(&file.path) else { continue };
            exclusion
                .remove()
                .with_context(|| format!("cannot write {}", exclusion.list.display()))?;
        }
        lines.extend(account_of_record(&files[0], &state));
        lines.extend(remaining(&settings, &files));
    }
    Ok(console::print(&lines.join("\n"))?)
}

/// Says so if the record of the install was not where it was expected.
fn account_of_record(file: &SettingsFile, state: &State) -> Vec<String> {
    if let Some(former) = &file.former_path {
        return vec![format!(
            "The project was moved; the record of {} was used.",
            former.display()
        )];
    }
    if file.had_record || !file.has_changed() {
        return Vec::new();
    }
    let mut lines = vec![
        "There is no record of that install here, so no replaced hook was put back.".to_owned(),
    ];
    for (place, hook) in Records::new(state).stranded_hooks() {
        let Hook { event, matcher, .. } = &hook;
        let (matcher, command) = (matcher.as_deref().unwrap_or("*"), hook.command());
        let words = plain(&format!("{event} on {matcher}: {command}"));
        lines.push(format!("If this file was {}, add again: {words}", place.display()));
    }
    lines
}

/// The files that still have hooks of codeanalyze, each with its remedy.
fn remaining(settings: &Settings, files: &[SettingsFile]) -> Vec<String> {
    let mut ours = settings.hooks();
    ours.retain(|(_, hook)| hook.is_ours());
    let mut lines = Vec::new();
    for group in ours.chunk_by(|(a, _), (b, _)| a.path == b.path) {
        let source = group[0].0;
        let (path, hooks) = (source.path.display(), count(group.len(), "hook"));
        if files.iter().any(|file| file.path == source.path && file.has_changed()) {
            lines.push(format!(
                "{path} keeps {hooks} of codeanalyze from before the install, for you to keep or \
                 delete."
            ));
            continue;
        }
        let remedy = match source.origin {
            Origin::Scope(scope) => format!("`codeanalyze uninstall{}`", scope.flag()),
            Origin::Plugin { is_managed: false } => {
                "`claude plugin uninstall codeanalyze`".to_owned()
            }
            Origin::Managed | Origin::Plugin { is_managed: true } => {
                "only your administrator".to_owned()
            }
        };
        lines.push(format!("{path} still has {hooks} of codeanalyze; {remedy} removes them."));
    }
    lines
}

/// Saves the files, or prints their diffs. Returns whether any differs.
fn carry_out(files: &[SettingsFile], is_dry_run: bool) -> Result<bool> {
    for file in files {
        if !is_dry_run {
            file.save()?;
            continue;
        }
        let [before, now] = [&file.before, &file.now]
            .map(|document| Text::new(document.as_ref().map_or(&[][..], |it| it.bytes())));
        console::print_diff(&crate::scan::fix::diff(&file.path, &before, &now))?;
    }
    Ok(files.iter().any(SettingsFile::has_changed))
}
