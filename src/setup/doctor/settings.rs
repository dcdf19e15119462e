//! Whether the client's settings register the hook, and allow it.

use std::collections::BTreeSet;
use std::path::Path;

use super::Tell;
use super::Verdict::{Fault, Fine, Note};
use crate::agent::hooks::Hook;
use crate::agent::settings::{Origin, Settings, Source};
use crate::agent::{self, Scope};
use crate::base::text::shorten;
use crate::setup::install::entries::{self, Feature};

const MAX_COMMAND_CHARS: usize = 80;

pub(super) fn examine(settings: &Settings, folder: &Path, tell: Tell) {
    for problem in &settings.problems {
        tell("settings", Fault(format!("{problem}; mend it, or Claude Code ignores its hooks")));
    }
    let installed = edit_hook(settings).map(|(source, _)| source);
    match installed {
        Some(source) => tell("settings", Fine(format!("the hook is in {}", source.path.display()))),
        None => tell(
            "settings",
            Fault("the hook is not installed here; run `codeanalyze install`".to_owned()),
        ),
    }
    if let Some(ban) =
        settings.ban(installed.map_or(Origin::Scope(Scope::Local), |source| source.origin))
    {
        tell("settings", Fault(ban));
    }
    let (ours, others): (Vec<_>, Vec<_>) =
        settings.hooks().into_iter().partition(|(_, hook)| hook.is_ours());
    let (wanted, _) = entries::wanted(&[Feature::Analysis], "", agent::version());
    let mut missing: Vec<_> = wanted.into_iter().map(|hook| hook.event).collect();
    missing.retain(|event| !ours.iter().any(|(_, hook)| hook.event == *event));
    if !ours.is_empty() && !missing.is_empty() {
        let missing = missing.join(", ");
        tell(
            "settings",
            Note(format!(
                "without {missing}, summaries come later; `codeanalyze install` adds them"
            )),
        );
    }
    let mut notes = BTreeSet::new();
    for (source, hook) in &ours {
        if let Origin::Scope(scope) = source.origin
            && hook.call() == hook.command().trim_end()
        {
            notes.insert(format!(
                "the command in {} fails where codeanalyze is missing; `codeanalyze install{}` \
                 mends that",
                source.path.display(),
                scope.flag()
            ));
        }
    }
    for (source, hook) in others.iter().filter(|(_, hook)| hook.asks_ollama_after_edits(folder)) {
        let remedy =
            source.replacing_command().map(|command| format!("; `{command}` takes it out"));
        let (command, file) = (shorten(&hook.command(), MAX_COMMAND_CHARS), source.path.display());
        notes.insert(format!(
            "`{command}` in {file} also asks Ollama{}",
            remedy.unwrap_or_default()
        ));
    }
    for (source, hook) in &others {
        if let Some(reason) = hook.reason_to_keep(folder) {
            let (command, file) =
                (shorten(&hook.command(), MAX_COMMAND_CHARS), source.path.display());
            notes.insert(format!(
                "`{command}` in {file} may ask Ollama too; `--replace` leaves it, since {reason}"
            ));
        }
    }
    for note in notes {
        tell("settings", Note(note));
    }
}

/// The entry that sees edits: one that may run, if there is any.
pub(super) fn edit_hook(settings: &Settings) -> Option<(&Source, Hook)> {
    let sees_edits =
        |hook: &Hook| hook.is_ours() && hook.event == "PostToolUse" && hook.fires_on("Edit");
    let entries = settings.hooks().into_iter().filter(|(_, hook)| sees_edits(hook));
    entries.min_by_key(|(source, _)| settings.ban(source.origin).is_some())
}
