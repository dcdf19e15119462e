//! Runs labelled cases through the real pipeline, to score a model and its prompts.

pub mod cases;
pub mod score;

use anyhow::{Result, anyhow};

use crate::base::text::Text;
use crate::config::Config;
use crate::model::{CallCost, Model};
use crate::pipeline::{self, Change};
use crate::rules::Finding;
use crate::rules::{self, Check};
use crate::workspace::project::admit;
use cases::Case;

/// The lowest threshold that is considered. Verdicts are gathered down to it.
pub const LOWEST_THRESHOLD: f64 = 0.5;

/// What the pipeline made of one case.
pub struct Outcome<'a> {
    pub case: &'a Case,
    pub on_good: Vec<Finding>,
    pub on_bad: Vec<Finding>,
    pub usage: Vec<CallCost>,
    /// The calls whose answer was unusable.
    pub failures: usize,
}

/// Analyses both forms of a case, each in a call of its own. An outage is an error.
pub async fn run<'a>(
    case: &'a Case,
    config: &Config,
    model: Option<&Model>,
) -> Result<Outcome<'a>> {
    let mut policy = config.policy(&case.file);
    // Correct code for the review also shows how often the model objects to good names.
    let is_scored =
        |check| check == case.check || (case.check, check) == (Check::Review, Check::Naming);
    policy.rules = rules::ALL.iter().copied().filter(|rule| is_scored(rule.check)).collect();
    let mut outcome =
        Outcome { case, on_good: Vec::new(), on_bad: Vec::new(), usage: Vec::new(), failures: 0 };
    for (source, findings) in [(&case.good, &mut outcome.on_good), (&case.bad, &mut outcome.on_bad)]
    {
        let language = admit::by_content(&case.file, source.as_bytes(), true)
            .map_err(|refusal| anyhow!("case {}: {}", case.id, refusal))?;
        let change =
            Change { path: case.file.clone(), language, before: None, now: Text::new(&**source) };
        let mut analysis = pipeline::analyze(change, &policy, &|_| None, model)?;
        let mut outage = None;
        if let Some(model) = model {
            let observe = |call: pipeline::Call| match call.outcome {
                Ok(usage) => outcome.usage.push(usage),
                Err(failure) if failure.is_outage() => outage = Some(failure.clone()),
                Err(_) => outcome.failures += 1,
            };
            pipeline::consult(model, &mut [&mut analysis], None, observe).await;
        }
        *findings = outage.map_or(Ok(analysis.findings), Err)?;
    }
    Ok(outcome)
}
