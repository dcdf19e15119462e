//! Runs labelled cases through the real pipeline, to score a model and its prompts.

pub mod cases;
pub mod score;

use anyhow::{Result, anyhow, ensure};

use crate::ask::{CallCost, Model};
use crate::base::text::Text;
use crate::config::{Config, Policy};
use crate::pipeline::{self, Change, UNRATED};
use crate::rules::Finding;
use crate::rules::{self, Check};
use crate::workspace::project::admit;
use cases::Case;

/// What the pipeline made of one case.
pub struct Outcome<'a> {
    pub case: &'a Case,
    pub on_good: Vec<Finding>,
    pub on_bad: Vec<Finding>,
    /// What the model claimed of either form, and what became of it.
    pub claims: Vec<String>,
    pub usage: Vec<CallCost>,
    /// The calls whose answer was unusable.
    pub failures: usize,
}

/// Analyses both forms of a case, each in a call of its own. An outage is an error.
///
/// The review sees each form as an edit of the other, as the hook would, unless `whole_files`. A
/// reviewer that always prefers the old line is then wrong as often as it is right.
pub async fn run<'a>(
    case: &'a Case,
    config: &Config,
    model: Option<&Model>,
    whole_files: bool,
) -> Result<Outcome<'a>> {
    let policy = policy_for(case, config)?;
    let (mut on_good, mut on_bad) = (Vec::new(), Vec::new());
    let (mut claims, mut usage, mut failures) = (Vec::new(), Vec::new(), 0);
    let (good, bad) = (Some(&case.good), case.bad.as_ref());
    for (form, source, other, findings) in
        [("good", good, bad, &mut on_good), ("bad", bad, good, &mut on_bad)]
    {
        let Some(source) = source else { continue };
        let language = admit::by_content(&case.file, source.as_bytes(), true)
            .map_err(|refusal| anyhow!("case {}: {}", case.id, refusal))?;
        let mut before = case.before.as_ref();
        if case.check == Check::Review && !whole_files {
            before = before.or(other);
        }
        let (before, now) = (before.map(|it| Text::new(&**it)), Text::new(&**source));
        let change = Change { path: case.file.clone(), language, before, now };
        let mut analysis = pipeline::analyze(change, &policy, &|_| None, model)?;
        let mut outage = None;
        if let Some(model) = model {
            let observe = |call: pipeline::Call| match call.outcome {
                Ok(cost) => usage.push(cost),
                Err(failure) if failure.is_outage() => outage = Some(failure.clone()),
                Err(_) => failures += 1,
            };
            pipeline::consult(model, &mut [&mut analysis], None, observe).await;
        }
        ensure!(analysis.unreviewed.as_deref() != Some(UNRATED), UNRATED);
        claims.extend(analysis.claims.iter().map(|it| format!("{} ({form}): {it}", case.id)));
        *findings = outage.map_or(Ok(analysis.findings), Err)?;
    }
    Ok(Outcome { case, on_good, on_bad, claims, usage, failures })
}

/// The rules of the case's check, also where the config has switched them off.
fn policy_for(case: &Case, config: &Config) -> Result<Policy> {
    let mut policy = config.policy(&case.file);
    let Some(id) = &case.rule else {
        policy.rules = rules::ALL.to_vec();
        // Correct code for the review also shows how often the model objects to good names.
        policy.rules.retain(|rule| {
            rule.check == case.check
                || (case.check == Check::Review
                    && rule.check == Check::Naming
                    && config.may_run(rule))
        });
        return Ok(policy);
    };
    policy.rules = policy.team.iter().map(|it| it.rule).filter(|rule| rule.id == id).collect();
    ensure!(!policy.rules.is_empty(), "case {}: no rule `{id}` applies to its file", case.id);
    Ok(policy)
}
