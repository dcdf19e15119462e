//! Checks each link from the client's settings to the model's answer.

mod command;
mod linters;
mod settings;
mod variables;

use std::path::Path;

use anyhow::Result;

use crate::agent::settings::Settings;
use crate::ask::task::Claim;
use crate::ask::{Model, prompts};
use crate::base::files;
use crate::base::text::{Text, count};
use crate::config::Config;
use crate::llm::client::block_on;
use crate::pipeline::UNRATED;
use crate::state::stats::Stats;
use crate::state::{self, State, local_time};
use crate::syntax::languages;
use crate::workspace::project::{Project, root};

/// A fault says how to mend it.
pub enum Verdict {
    Fine(String),
    Note(String),
    Fault(String),
}

use Verdict::{Fault, Fine, Note};

type Tell<'a> = &'a mut dyn FnMut(&str, Verdict);

/// Call it before any thread is started: it takes on the hook's environment.
pub fn examine(folder: &Path, tell: Tell) -> Result<()> {
    let settings = Settings::read(folder);
    settings::examine(&settings, folder, tell);
    let variables = variables::adopt(&settings, tell);
    command::examine(&settings, folder, variables.search_path, tell);
    let state = &State::locate()?;
    let place = state.root().display();
    tell(
        "state",
        match state.write_bytes("probe", b"probe") {
            Ok(()) => Fine(format!(
                "{place} can be written; its file `{}` says what became of each edit",
                state::LOG
            )),
            Err(error) => Fault(format!(
                "cannot write to {place} ({}); mend that, or set CODEANALYZE_STATE_DIR",
                files::cause(&error)
            )),
        },
    );
    state.remove("probe");
    match Project::open(&root::find(folder, folder))
        .and_then(|project| Ok((project.model(state)?, project)))
    {
        Ok((model, project)) => {
            tell("config", Fine("the config and the prompts can be read".to_owned()));
            for advice in prompts::stale(&project.prompt_folder()) {
                tell("prompts", Note(advice));
            }
            linters::examine(&project, state, tell);
            history(&model, state, tell);
            if variables.has_foreign_server {
                tell(
                    "server",
                    Note("not tried; to try it, run `doctor` with those variables set".to_owned()),
                );
                return Ok(());
            }
            block_on(server(model, tell))?
        }
        Err(error) => {
            tell("config", Fault(format!("{error:#}")));
            Ok(())
        }
    }
}

fn history(model: &Model, state: &State, tell: Tell) {
    let (stats, record) = (Stats::read(state), model.health.read());
    tell(
        "history",
        match stats.last_burst {
            Some(time) => Fine(format!(
                "the hook has analysed {}, the last at {}",
                count(stats.edits, "edit"),
                local_time(time)
            )),
            None => Note("the hook has not analysed an edit yet".to_owned()),
        },
    );
    tell(
        "history",
        record.last_success.map_or(Note("last success: none".to_owned()), |time| {
            Fine(format!("last success: {}", local_time(time)))
        }),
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
            Some(saved) if saved.off.is_empty() => {
                Fine(format!("evaluated; the threshold is {:.2}", model.threshold))
            }
            Some(saved) => Note(format!(
                "evaluated; the model is not asked for {}",
                saved.off.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ")
            )),
            None => Note(format!(
                "{} is not evaluated with these prompts; `codeanalyze eval --save` does that",
                model.name
            )),
        },
    );
}

async fn server(mut model: Model, tell: Tell<'_>) -> Result<()> {
    let (client, name) = (&model.client, &model.name);
    let version = client.version().await;
    tell(
        "server",
        version.as_ref().map_or_else(
            |failure| Fault(failure.to_string()),
            |it| Fine(format!("{it} at {}", client.server.url)),
        ),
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
                Ok((claims, _)) if claims.concat().contains(&Claim::Unrated) => {
                    Fault(UNRATED.to_owned())
                }
                Ok((_, usage)) => Fine(format!("answered in {:.1} s", usage.seconds)),
                Err(failure) => Fault(failure.to_string()),
            },
        );
    }
    Ok(())
}
