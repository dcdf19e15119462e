//! The one path from a change to its findings, which the command line and the hook share.

pub mod parsed;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use futures_util::StreamExt;

use crate::ask::plan::{Plan, Subject};
use crate::ask::task::{Claim, Part, Task};
use crate::ask::verify::{Verified, verify};
use crate::ask::{CallCost, Model};
use crate::base::text::{Text, plain};
use crate::config::Policy;
use crate::llm::failure::Failure;
use crate::llm::gate::Permit;
use crate::pipeline::parsed::{Parsed, without_panic};
use crate::rules::Finding;
use crate::rules::{Check, HouseStyle, Neighbours};
use crate::syntax::changes::Changes;
use crate::syntax::language::Language;
use crate::syntax::outline::Outline;

pub const UNRATED: &str = "the server reports no probabilities (logprobs), without which a verdict \
    cannot be told from a guess; use one that does, or set `suspected-bug = false` under [checks]";

/// A file's text before and now. Without a before, the whole file is the change.
pub struct Change {
    /// Relative to the project.
    pub path: PathBuf,
    pub language: &'static Language,
    pub before: Option<Text>,
    pub now: Text,
}

pub struct Analysis {
    /// Relative to the project.
    path: PathBuf,
    pub language: &'static Language,
    pub text: Text,
    /// The parser's findings by position, then the model's.
    pub findings: Vec<Finding>,
    /// What the model has not answered yet.
    pub parts: Vec<Part>,
    /// The translations and docstrings that passed verification.
    pub suggestions: Vec<(Task, String)>,
    /// Each thing that the model claimed, with what became of it.
    pub claims: Vec<String>,
    /// Why the model did not see all that it should have.
    pub unreviewed: Option<String>,
}

impl Analysis {
    /// Whether the change left the file unreadable, which makes every other question moot.
    pub fn is_broken(&self) -> bool {
        self.findings.iter().any(|finding| finding.rule.check == Check::Syntax)
    }

    fn absorb(&mut self, part: &Part, claims: &[Claim], model: &Model) {
        let evidence = model.evidence(part, &self.path, &self.text, self.language);
        for (task, claim) in part.tasks.iter().zip(claims) {
            if *claim == Claim::Unrated {
                self.unreviewed = Some(UNRATED.to_owned());
            }
            let Some(verdict) = verify(task, claim, &evidence) else { continue };
            let fate =
                verdict.as_ref().map_or_else(|why| format!("rejected: {why}"), |_| "kept".into());
            self.claims.push(format!("{}: {fate}", plain(&claim.words())));
            match verdict {
                Ok(Verified::Finding(finding)) => self.findings.push(finding),
                Ok(Verified::Suggestion { finding, text }) => {
                    let suggestion = &mut self.findings[finding].suggestion;
                    *suggestion = Some(
                        suggestion
                            .take()
                            .map_or(text.clone(), |earlier| format!("{earlier} {text}")),
                    );
                    self.suggestions.push((task.clone(), text));
                }
                Err(_) => {}
            }
        }
    }

    /// Takes the answers that are cached, and returns how many there were.
    pub fn recall(&mut self, model: &Model) -> usize {
        let asked = self.parts.len();
        for part in std::mem::take(&mut self.parts) {
            match model.cached(&part) {
                Some(claims) => self.absorb(&part, &claims, model),
                None => self.parts.push(part),
            }
        }
        asked - self.parts.len()
    }
}

/// The parser's half. A panic on one file becomes that file's error.
pub fn analyze(
    change: Change,
    policy: &Policy,
    neighbours: Neighbours,
    model: Option<&Model>,
) -> Result<Analysis> {
    without_panic(|| parse_and_check(change, policy, neighbours, model))
}

fn parse_and_check(
    change: Change,
    policy: &Policy,
    neighbours: Neighbours,
    model: Option<&Model>,
) -> Result<Analysis> {
    let Change { path, language, before, now } = change;
    let before = before.filter(|text| !text.bytes().trim_ascii().is_empty());
    let before = before.map(|text| Outline::new(&path, text, language)).transpose()?;
    let now = Outline::new(&path, now, language)?;
    let style = HouseStyle::new(policy.naming, before.as_ref().unwrap_or(&now), neighbours);
    let before = before.map(|outline| Parsed::new(outline, policy, &style));
    let now = Parsed::new(now, policy, &style);
    let changes = std::cell::LazyCell::new(|| {
        Changes::between(before.as_ref().map(|it| &it.outline), &now.outline)
    });

    let mut findings = match &before {
        Some(before) => now.introduced(before, &changes, policy),
        None => now.findings().cloned().collect(),
    };
    let is_broken = findings.iter().any(|finding| finding.rule.check == Check::Syntax);
    findings.retain(|finding| !is_broken || finding.rule.check == Check::Syntax);
    findings.sort_by_key(Finding::position);

    let mut plan = Plan::default();
    if !is_broken && let Some(model) = model {
        let subject = Subject {
            path: &path,
            before: before.as_ref().map(|before| &before.outline),
            now: &now.outline,
            changes: &changes,
            findings: &findings,
            suppressions: &now.suppressions,
        };
        plan = model.plan(&subject, policy);
    }
    let Plan { parts, left_out } = plan;
    drop(changes);
    Ok(Analysis {
        path,
        claims: Vec::new(),
        language,
        text: now.outline.tree.text,
        findings,
        parts,
        suggestions: Vec::new(),
        unreviewed: left_out,
    })
}

/// How one call went.
pub struct Call<'a> {
    /// The estimated tokens of the parts that it was for.
    pub cost: usize,
    pub outcome: Result<CallCost, &'a Failure>,
    /// The analyses that it was the last call for, with their indices.
    pub completed: Vec<(usize, &'a Analysis)>,
}

/// The model's half: asks what is left of the analyses, in as few calls as fit.
///
/// `permit` is a place at the gate that the caller already holds. Dropping the future keeps the
/// answers so far. After an outage the remaining calls are not tried.
pub async fn consult(
    model: &Model,
    analyses: &mut [&mut Analysis],
    mut permit: Option<Permit>,
    mut observe: impl FnMut(Call),
) {
    let parts = analyses
        .iter()
        .enumerate()
        .flat_map(|(index, analysis)| analysis.parts.iter().map(move |part| (index, part.clone())));
    let batches = model.batches(parts.collect(), |(_, part)| part);
    let calls = futures_util::stream::iter(batches).map(|batch| {
        let permit = permit.take();
        async move {
            let answer =
                model.ask(&batch.iter().map(|(_, part)| part).collect::<Vec<_>>(), permit).await;
            (batch, answer)
        }
    });
    let mut calls = calls.buffer_unordered(model.parallel());
    while let Some((batch, answer)) = calls.next().await {
        for (position, (index, part)) in batch.iter().enumerate() {
            let analysis = &mut analyses[*index];
            analysis.parts.retain(|waiting| waiting.number != part.number);
            match &answer {
                Ok((claims, _)) => analysis.absorb(part, &claims[position], model),
                Err(failure) => analysis.unreviewed = Some(failure.to_string()),
            }
        }
        let indices: BTreeSet<_> = batch.iter().map(|(index, _)| *index).collect();
        let completed = indices
            .into_iter()
            .map(|index| (index, &*analyses[index]))
            .filter(|(_, it)| it.parts.is_empty())
            .collect();
        let cost = batch.iter().map(|(_, part)| part.cost).sum();
        observe(Call { cost, outcome: answer.as_ref().map(|(_, usage)| *usage), completed });
        if let Some(outage) = answer.err().filter(Failure::is_outage) {
            for analysis in analyses.iter_mut().filter(|analysis| !analysis.parts.is_empty()) {
                analysis.unreviewed = Some(outage.to_string());
            }
            return;
        }
    }
}
