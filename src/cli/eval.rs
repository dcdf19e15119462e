//! `codeanalyze eval`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::console::{self, Format};
use super::progress;
use crate::config::{Config, Flags, REPOSITORY_FOLDER};
use crate::eval::cases::{self, Case};
use crate::eval::score::{self, Score};
use crate::eval::{self, LOWEST_THRESHOLD, Outcome};
use crate::model::Model;
use crate::model::calibration::Calibration;
use crate::prose::HumanLanguage;
use crate::rules::Check;
use crate::state::State;
use crate::workspace::project::Project;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model to score; repeat it to compare
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
    /// A folder of prompts to score; repeat it to compare
    #[arg(long, value_name = "FOLDER")]
    prompts: Vec<PathBuf>,
    /// Score the parser alone
    #[arg(long, conflicts_with_all = ["model", "prompts", "save"])]
    no_model: bool,
    /// Run only the cases of these checks
    #[arg(long, value_name = "CHECK,..", value_delimiter = ',', conflicts_with = "save")]
    only: Vec<Check>,
    /// Run only the cases in this folder
    #[arg(long, value_name = "FOLDER")]
    cases: Option<PathBuf>,
    /// Store the threshold, and switch off what the model cannot do
    #[arg(long)]
    save: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Serialize)]
struct Run {
    model: Option<String>,
    prompts: Option<PathBuf>,
    threshold: Option<f64>,
    checks: BTreeMap<Check, Score>,
    saved: Option<Calibration>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (project, state) = (super::project_here()?, State::locate()?);
    let mut cases = cases::in_folder(
        &arguments.cases.clone().unwrap_or(project.root.join(REPOSITORY_FOLDER).join("cases")),
    )?;
    if arguments.cases.is_none() {
        let is_english = project.config.target_language == HumanLanguage::English;
        cases.extend(cases::bundled()?.into_iter().filter(|case| {
            is_english || !matches!(case.check, Check::Translate | Check::Docstring)
        }));
    }
    cases.retain(|case| arguments.only.is_empty() || arguments.only.contains(&case.check));
    ensure!(!cases.is_empty(), "there is no case to run");
    let runs = if arguments.no_model {
        let checks = score::by_check(&outcomes(&cases, &project.config, None)?, 0.0);
        vec![Run { model: None, prompts: None, threshold: None, checks, saved: None }]
    } else {
        run_models(arguments, &cases, &project, &state)?
    };
    match arguments.format {
        Format::Json => console::print_json(&serde_json::json!({"runs": runs}))?,
        Format::Text => console::print(&render(&runs))?,
    }
    Ok(())
}

/// Scores each model with each folder of prompts.
fn run_models(
    arguments: &Arguments,
    cases: &[Case],
    project: &Project,
    state: &State,
) -> Result<Vec<Run>> {
    let mut names = arguments.model.clone();
    if names.is_empty() {
        names.push(project.config.model.clone());
    }
    let mut folders: Vec<_> = arguments.prompts.iter().cloned().map(Some).collect();
    if folders.is_empty() {
        folders.push(None);
    }
    let mut runs = Vec::new();
    for name in names {
        let flags = Flags { model: Some(name), ..Flags::default() };
        let config = project.config.clone().with_flags(&flags);
        for prompts in &folders {
            if let Some(folder) = prompts {
                ensure!(folder.is_dir(), "{} is not a folder", folder.display());
            }
            let folder = prompts.clone().unwrap_or(project.prompt_folder());
            let model = Model::new(&config, &folder, state)?;
            let run = run_model(model, &config, cases, arguments.save, state)?;
            runs.push(Run { prompts: prompts.clone(), ..run });
        }
    }
    Ok(runs)
}

fn run_model(
    mut model: Model,
    config: &Config,
    cases: &[Case],
    saves: bool,
    state: &State,
) -> Result<Run> {
    let mut threshold = model.threshold;
    model.cache = None;
    model.calibration = None;
    if saves {
        model.threshold = LOWEST_THRESHOLD;
    }
    progress::offer_download(&model)?;
    let outcomes = outcomes(cases, config, Some(&model))?;
    let mut saved = None;
    if saves {
        let calibration = score::calibrate(&outcomes);
        model.save_calibration(state, &calibration).context("cannot save the result")?;
        threshold = calibration.threshold;
        saved = Some(calibration);
    }
    let checks = score::by_check(&outcomes, threshold);
    Ok(Run { model: Some(model.name), prompts: None, threshold: Some(threshold), checks, saved })
}

fn outcomes<'a>(
    cases: &'a [Case],
    config: &Config,
    model: Option<&Model>,
) -> Result<Vec<Outcome<'a>>> {
    let bar = progress::bar(cases.len(), "{spinner} Evaluating {wide_bar} {pos}/{len}, {eta} left");
    let all = async {
        let mut outcomes = Vec::new();
        for case in bar.wrap_iter(cases.iter()) {
            outcomes.push(eval::run(case, config, model).await?);
        }
        Ok(outcomes)
    };
    progress::interruptible(all)?.context("interrupted; nothing was saved")?
}

/// One column for each run.
fn render(runs: &[Run]) -> String {
    let row = |label: &str, cell: &dyn Fn(&Run) -> String| {
        [label.to_owned()].into_iter().chain(runs.iter().map(cell)).collect::<Vec<_>>()
    };
    let mut rows = vec![row("", &|run| run.model.clone().unwrap_or("no model".to_owned()))];
    if runs[0].prompts.is_some() {
        rows.push(row("prompts", &|run| {
            run.prompts.clone().unwrap_or_default().display().to_string()
        }));
    }
    if runs[0].threshold.is_some() {
        rows.push(row("threshold", &|run| run.threshold.unwrap_or_default().to_string()));
    }
    for (check, Score { faulty, correct, .. }) in &runs[0].checks {
        let mut add = |label: &str, cell: &dyn Fn(&Score) -> String| {
            rows.push(row(label, &|run| cell(&run.checks[check])))
        };
        add(&format!("{check}: {faulty} faulty, {correct} correct"), &|_| String::new());
        add("  parser: found / false alarms", &|it| {
            format!("{} / {}", it.parser.found, it.parser.false_alarms)
        });
        if runs[0].model.is_some() {
            match check {
                Check::Translate | Check::Docstring => {
                    add("  model: wrote well", &|it| it.model.found.to_string())
                }
                _ => add("  model: found / false alarms", &|it| {
                    format!("{} / {}", it.model.found, it.model.false_alarms)
                }),
            }
            add("  calls / unusable answers", &|it| {
                format!("{} / {}", it.calls + it.failed_calls, it.failed_calls)
            });
            add("  tokens in (estimate) / out", &|it| {
                format!("{} / {}", it.prompt_tokens, it.answer_tokens)
            });
            add("  seconds", &|it| format!("{:.1}", it.seconds));
        }
    }
    if runs[0].saved.is_some() {
        rows.push(row("saved; switched off for the model", &switched_off));
    }
    console::table(&rows)
}

fn switched_off(run: &Run) -> String {
    let checks = run.saved.iter().flat_map(|saved| &saved.off);
    let names: Vec<_> = checks.map(|check| check.name()).collect();
    if names.is_empty() { "nothing".to_owned() } else { names.join(",") }
}
