//! `codeanalyze eval`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::console::{self, Format};
use super::progress;
use crate::ask::Model;
use crate::ask::calibration::{Calibration, LOWEST_THRESHOLD};
use crate::base::text::plain;
use crate::config::{Config, Flags, REPOSITORY_FOLDER};
use crate::eval::cases::{self, Case};
use crate::eval::score::{self, Score};
use crate::eval::{self, Outcome};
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
    /// Review each form as a whole file, and not as an edit of the other
    #[arg(long)]
    whole_files: bool,
    /// List what the model claimed, and why each claim was rejected
    #[arg(long, conflicts_with = "no_model")]
    claims: bool,
    /// Store the thresholds, and switch off what the model cannot do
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
    /// The team's rules that have cases.
    rules: BTreeMap<&'static str, RuleScore>,
    saved: Option<Calibration>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    claims: Vec<String>,
}

#[derive(Serialize)]
struct RuleScore {
    /// `None` if the model is not asked.
    threshold: Option<f64>,
    #[serde(flatten)]
    score: Score,
}

impl Run {
    fn new(outcomes: &[Outcome], config: &Config, model: Option<&Model>) -> Self {
        let mut rules = BTreeMap::new();
        for rule in config.team.iter().map(|entry| &entry.rule) {
            let threshold = rule.ask.as_ref().and(model).and_then(|it| it.threshold_of(rule));
            let score = score::of_rule(outcomes, rule.rule.id, threshold.unwrap_or(f64::INFINITY));
            rules.extend(score.map(|score| (rule.rule.id, RuleScore { threshold, score })));
        }
        let threshold = model.map(|model| model.threshold);
        Self {
            model: model.map(|model| model.name.clone()),
            prompts: None,
            threshold,
            checks: score::by_check(outcomes, threshold.unwrap_or_default()),
            rules,
            saved: None,
            claims: Vec::new(),
        }
    }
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
        vec![Run::new(&outcomes(&cases, &project.config, None, arguments)?, &project.config, None)]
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
            let run = run_model(model, &config, cases, arguments, state)?;
            runs.push(Run { prompts: prompts.clone(), ..run });
        }
    }
    Ok(runs)
}

fn run_model(
    mut model: Model,
    config: &Config,
    cases: &[Case],
    arguments: &Arguments,
    state: &State,
) -> Result<Run> {
    // Claims are gathered without the calibration, and then counted with it.
    let in_use = model.calibration.take();
    model.cache = None;
    if arguments.save {
        model.threshold = LOWEST_THRESHOLD;
    }
    progress::offer_download(&model)?;
    let outcomes = outcomes(cases, config, Some(&model), arguments)?;
    let saved = arguments.save.then(|| score::calibrate(&outcomes, config));
    if let Some(calibration) = &saved {
        model.save_calibration(state, calibration).context("cannot save the result")?;
        model.threshold = calibration.threshold;
    }
    model.calibration = saved.clone().or(in_use);
    let mut run = Run { saved, ..Run::new(&outcomes, config, Some(&model)) };
    if arguments.claims {
        run.claims = outcomes.into_iter().flat_map(|outcome| outcome.claims).collect();
    }
    Ok(run)
}

fn outcomes<'a>(
    cases: &'a [Case],
    config: &Config,
    model: Option<&Model>,
    arguments: &Arguments,
) -> Result<Vec<Outcome<'a>>> {
    let bar = progress::bar(cases.len(), "{spinner} Evaluating {wide_bar} {pos}/{len}, {eta} left");
    let all = async {
        let mut outcomes = Vec::new();
        for case in bar.wrap_iter(cases.iter()) {
            outcomes.push(eval::run(case, config, model, arguments.whole_files).await?);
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
    for (id, RuleScore { score, .. }) in &runs[0].rules {
        let title = format!("{id}: {} faulty, {} correct", score.faulty, score.correct);
        rows.push(row(&title, &|_| String::new()));
        rows.push(row("  found / false alarms", &|run| {
            let Score { parser, model, .. } = &run.rules[id].score;
            format!("{} / {}", parser.found + model.found, parser.false_alarms + model.false_alarms)
        }));
        rows.push(row("  threshold", &|run| {
            run.rules[id].threshold.map_or("not asked".to_owned(), |it| it.to_string())
        }));
    }
    if runs[0].saved.is_some() {
        rows.push(row("saved; switched off for the model", &switched_off));
    }
    let claims = runs.iter().flat_map(|run| &run.claims).map(|claim| plain(claim) + "\n");
    claims.collect::<String>() + &console::table(&rows)
}

fn switched_off(run: &Run) -> String {
    let checks = run.saved.iter().flat_map(|saved| &saved.off);
    let names: Vec<_> = checks.map(|check| check.name()).collect();
    if names.is_empty() { "nothing".to_owned() } else { names.join(",") }
}
