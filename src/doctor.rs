//! Checks each link from the client's settings to the model's answer.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use crate::client::document::Document;
use crate::client::hooks::{self, Hook};
use crate::client::{self, Scope};
use crate::config::Config;
use crate::install::entries::{self, Feature};
use crate::lint::trust;
use crate::model::Model;
use crate::model::client::block_on;
use crate::project::{Project, root};
use crate::state::{self, State, local_time};
use crate::stats::Stats;
use crate::syntax::languages;
use crate::text::{Text, count, shorten};
use crate::{files, process};

/// A fault says how to mend it.
pub enum Verdict {
    Fine(String),
    Note(String),
    Fault(String),
}

use Verdict::{Fault, Fine, Note};

type Tell<'a> = &'a mut dyn FnMut(&str, Verdict);

pub fn examine(folder: &Path, state: &State, tell: Tell) -> Result<()> {
    settings(folder, tell);
    let place = state.root().display();
    tell(
        "state",
        match state.write_bytes("probe", b"probe") {
            Ok(()) => Fine(format!("{place} can be written; its file `{}` says what became of each edit", state::LOG)),
            Err(error) => Fault(format!(
                "cannot write to {place} ({}); mend that, or set CODEANALYZE_STATE_DIR",
                files::cause(&error)
            )),
        },
    );
    state.remove("probe");
    match Project::open(&root::find(folder, folder)).and_then(|project| Ok((project.model(state)?, project))) {
        Ok((model, project)) => {
            tell("config", Fine("the config and the prompts can be read".to_owned()));
            if trust::repository_linters(&project).next().is_some() && !trust::is_trusted(&project, state) {
                tell("linters", Fault(trust::Untrusted.to_string()));
            }
            history(&model, state, tell);
            block_on(server(model, tell))?
        }
        Err(error) => {
            tell("config", Fault(format!("{error:#}")));
            Ok(())
        }
    }
}

fn settings(folder: &Path, tell: Tell) {
    for error in Scope::ALL.iter().filter_map(|scope| Document::read(&scope.file(folder)).err()) {
        tell("settings", Fault(format!("{error:#}; mend it, or Claude Code ignores its hooks")));
    }
    let switch = hooks::settings_in(folder)
        .into_iter()
        .find_map(|(file, value)| Some((file, value["disableAllHooks"].as_bool()?)));
    if let Some((file, true)) = switch {
        tell("settings", Fault(format!("{} sets disableAllHooks; remove it", file.display())));
    }
    let (ours, others): (Vec<_>, Vec<_>) = hooks::all_in(folder).into_iter().partition(|(_, hook)| hook.is_ours());
    match ours.iter().find(|(_, hook)| hook.event == "PostToolUse" && hook.fires_on("Edit")) {
        Some((file, _)) => tell("settings", Fine(format!("the hook is in {}", file.display()))),
        None => tell("settings", Fault("the hook is not installed here; run `codeanalyze install`".to_owned())),
    }
    let wanted = entries::wanted(&[Feature::Analysis], "", client::version()).0.into_iter().map(|hook| hook.event);
    let missing: Vec<_> =
        wanted.filter(|event| !ours.is_empty() && !ours.iter().any(|(_, hook)| hook.event == *event)).collect();
    if !missing.is_empty() {
        tell(
            "settings",
            Note(format!("without {}, summaries come later; `codeanalyze install` adds them", missing.join(", "))),
        );
    }
    for (file, hook) in others.iter().filter(|(_, hook)| hook.asks_ollama_after_edits(folder)) {
        let command = shorten(&hook.command(), 80);
        tell(
            "settings",
            Note(format!(
                "`{command}` in {} also asks Ollama; `codeanalyze install --replace` takes it out",
                file.display()
            )),
        );
    }
    let (runnable, foreign): (Vec<_>, Vec<_>) =
        ours.iter().partition(|(file, hook)| *file == Scope::User.file(folder) || is_plain_call(hook, folder));
    for command in foreign.iter().map(|(_, hook)| hook.command()).collect::<BTreeSet<_>>() {
        tell("hook", Note(format!("`{command}` is not tried, since it could run the repository's own code")));
    }
    for command in runnable.iter().map(|(_, hook)| hook.command()).collect::<BTreeSet<_>>() {
        tell(
            "hook",
            match try_command(&command, folder) {
                Ok(()) => Fine(format!("`{command}` runs")),
                Err(error) => Fault(format!(
                    "`{command}` does not work ({error:#}); run `codeanalyze install` again, or put codeanalyze on the PATH"
                )),
            },
        );
    }
}

/// Whether a command only starts a codeanalyze that the repository did not bring along.
fn is_plain_call(hook: &Hook, folder: &Path) -> bool {
    let words = hook.words();
    let Some(program) =
        words.iter().find(|word| !word.starts_with("OLLAMA_HOST=") && !word.starts_with("CODEANALYZE_"))
    else {
        return false;
    };
    let is_foreign = folder
        .join(program)
        .canonicalize()
        .is_ok_and(|real| real.starts_with(folder) && std::env::current_exe().is_ok_and(|own| own != real));
    !hook.command().contains(['$', '`', ';', '&', '|', '<', '>', '*', '?', '\n'])
        && !program.contains('=')
        && program != "env"
        && !is_foreign
}

/// Runs the command as the client would, and looks for its trace in a scratch state folder.
fn try_command(command: &str, folder: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let event = json!({"hook_event_name": "PostToolBatch", "session_id": "doctor", "cwd": folder});
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", command])
        .current_dir(folder)
        .env("CLAUDE_PROJECT_DIR", folder)
        .env("CODEANALYZE_STATE_DIR", scratch.path());
    let output = process::run(&mut shell, event.to_string().as_bytes(), Duration::from_secs(10))?;
    anyhow::ensure!(output.status.success(), "{}: {}", output.status, shorten(output.stderr.trim(), 160));
    let has_left_a_trace =
        std::fs::read_dir(scratch.path())?.next().is_some() || command.contains("CODEANALYZE_STATE_DIR=");
    anyhow::ensure!(has_left_a_trace, "it did not handle a test event");
    Ok(())
}

fn history(model: &Model, state: &State, tell: Tell) {
    let (stats, record) = (Stats::read(state), model.health.read());
    tell(
        "history",
        match stats.last_burst {
            Some(time) => {
                Fine(format!("the hook has analysed {}, the last at {}", count(stats.edits, "edit"), local_time(time)))
            }
            None => Note("the hook has not analysed an edit yet".to_owned()),
        },
    );
    tell(
        "history",
        record
            .last_success
            .map_or(Note("last success: none".to_owned()), |time| Fine(format!("last success: {}", local_time(time)))),
    );
    tell(
        "history",
        record.last_failure.map_or(Fine("last error: none".to_owned()), |(time, failure)| {
            Note(format!("last error: {}: {failure}", local_time(time)))
        }),
    );
    tell(
        "eval",
        match &model.calibration {
            Some(saved) if saved.off.is_empty() => Fine(format!("evaluated; the threshold is {:.2}", model.threshold)),
            Some(saved) => Note(format!(
                "evaluated; the model is not asked for {}",
                saved.off.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ")
            )),
            None => {
                Note(format!("{} is not evaluated with these prompts; `codeanalyze eval --save` does that", model.name))
            }
        },
    );
}

async fn server(mut model: Model, tell: Tell<'_>) -> Result<()> {
    let (client, name) = (&model.client, &model.name);
    let version = client.version().await;
    tell(
        "server",
        version
            .as_ref()
            .map_or_else(|failure| Fault(failure.to_string()), |it| Fine(format!("{it} at {}", client.server.url))),
    );
    if version.is_err() {
        return Ok(());
    }
    let presence = match client.vetted_name().await {
        Ok(_) if client.server.api.is_ollama() => client.has_model().await,
        other => other.map(|_| true),
    };
    tell(
        "model",
        match &presence {
            Ok(true) if client.server.allow_cloud || !client.server.api.is_ollama() => {
                Fine(format!("{name} is the model"))
            }
            Ok(true) => Fine(format!("{name} is present and local")),
            Ok(false) => Fault(format!("Ollama has no model {name}; run `ollama pull {name}`")),
            Err(failure) => Fault(failure.to_string()),
        },
    );
    if presence.is_ok_and(|is_present| is_present) {
        (model.cache, model.calibration) = (None, None);
        let (path, source) = (Path::new("probe.py"), "def add(a, b):\n    return a + b\n");
        let language = languages::by_extension(path).unwrap_or(&languages::OTHER);
        let analysis = Project::with_config(Path::new(""), Config::default()).analyze(
            path,
            language,
            None,
            Text::new(source),
            Some(&model),
        )?;
        tell(
            "test call",
            match model.ask(&analysis.parts.iter().collect::<Vec<_>>(), None).await {
                Ok((_, usage)) => Fine(format!("answered in {:.1} s", usage.seconds)),
                Err(failure) => Fault(failure.to_string()),
            },
        );
    }
    Ok(())
}
