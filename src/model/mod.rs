//! Asks a model what the parser cannot decide, and trusts none of its answers unverified.

pub mod answer;
pub mod calibration;
pub mod client;
mod excerpt;
pub mod failure;
pub mod gate;
pub mod health;
pub mod meaning;
mod ollama;
mod openai;
pub mod plan;
pub mod prompts;
pub mod request;
pub mod task;
pub mod verify;
mod wire;

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};

use crate::base::text::{Text, digest};
use crate::config::{Config, Glossary, Policy};
use crate::prose::HumanLanguage;
use crate::rules::Rule;
use crate::state::{self, State};
use answer::Reader;
use calibration::Calibration;
use client::Client;
use failure::Failure;
use gate::{Gate, Permit};
use health::Health;
use plan::{Plan, Subject};
use request::Request;
use task::{Claim, Part, Task};

/// Beyond this, a longer prompt costs more than a further call and is read less well.
const MAX_CALL_TOKENS: usize = 3_000;
const MAX_CALL_TASKS: usize = 24;
/// In a long answer a model can lose its place, and a comment in the wrong place is worse than
/// none.
pub const MAX_CALL_TASKS_TO_FIX: usize = 4;

/// One model on one server, with one set of prompts.
pub struct Model {
    pub name: String,
    pub client: Client,
    pub gate: Gate,
    pub health: Health,
    /// What `eval --save` found, if it was run for this model and these prompts.
    pub calibration: Option<Calibration>,
    /// How sure a verdict must be.
    pub threshold: f64,
    /// Where answers are kept. `None` makes every question a call.
    pub cache: Option<State>,
    /// How many of a file's findings will be shown. The model writes no suggestion for the others.
    pub max_shown: usize,
    /// How many tasks share a call.
    pub max_tasks: usize,
    /// The constant start of every prompt.
    system: String,
    target_language: HumanLanguage,
    glossary: Glossary,
    /// The tokens left in one call for code, tasks and their answers.
    budget: usize,
}

/// What a call cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct CallCost {
    pub calls: usize,
    /// An estimate: a stream that is closed early does not report its count.
    pub prompt_tokens: usize,
    pub answer_tokens: usize,
    pub seconds: f64,
}

impl Model {
    pub fn new(config: &Config, prompt_folder: &Path, state: &State) -> Result<Self> {
        let system = prompts::system_prompt(prompt_folder, config.target_language)?;
        let context = config.server.context_tokens.get() as usize;
        let budget =
            (context * 9 / 10).saturating_sub(task::estimate_tokens(&system)).min(MAX_CALL_TOKENS);
        if budget < 400 {
            bail!(
                "{}: the prompts leave no room for code in {context} tokens; shorten them or \
                 raise server.context_tokens",
                prompt_folder.display()
            );
        }
        let calibration = calibration::load(state, &config.model, &system);
        let configured = config.review.threshold.map(|threshold| threshold.0);
        Ok(Self {
            name: config.model.clone(),
            client: Client::new(config.server.clone(), &config.model),
            gate: Gate::new(state, &config.server),
            health: Health::new(state, &config.server, &config.model),
            threshold: configured
                .or(calibration.as_ref().map(|saved| saved.threshold))
                .unwrap_or(calibration::DEFAULT_THRESHOLD),
            calibration,
            cache: Some(state.within(state::CACHE)),
            max_shown: usize::MAX,
            max_tasks: MAX_CALL_TASKS,
            system,
            target_language: config.target_language,
            glossary: config.glossary.clone(),
            budget,
        })
    }

    pub fn parallel(&self) -> usize {
        self.client.server.parallel.get().into()
    }

    pub fn save_calibration(
        &self,
        state: &State,
        calibration: &Calibration,
    ) -> std::io::Result<()> {
        calibration::save(state, &self.name, &self.system, calibration)
    }

    /// The questions about one change, in parts that each fit a call.
    pub fn plan(&self, subject: &Subject, policy: &Policy) -> Plan {
        let is_able = |rule: &&Rule| {
            self.calibration.as_ref().is_none_or(|saved| !saved.off.contains(&rule.check))
        };
        let rules: Vec<_> = policy.rules.iter().copied().filter(is_able).collect();
        let limits =
            plan::Limits { tokens: self.budget, tasks: self.max_tasks, shown: self.max_shown };
        plan::plan(subject, &rules, self.target_language, &self.glossary, &limits)
    }

    /// Groups parts, in order, into as few calls as hold them.
    pub fn batches<T>(&self, items: Vec<T>, part: impl Fn(&T) -> &Part) -> Vec<Vec<T>> {
        let mut batches: Vec<Vec<T>> = Vec::new();
        for item in items {
            let fits = |batch: &[T]| {
                let parts = || batch.iter().chain([&item]).map(&part);
                parts().map(|part| part.cost).sum::<usize>() <= self.budget
                    && parts().map(|part| part.tasks.len()).sum::<usize>() <= self.max_tasks
            };
            match batches.last_mut().filter(|batch| fits(batch)) {
                Some(batch) => batch.push(item),
                None => batches.push(vec![item]),
            }
        }
        batches
    }

    pub fn request(&self, parts: &[&Part]) -> Request {
        Request::new(&self.system, parts, self.target_language)
    }

    pub fn cached(&self, part: &Part) -> Option<Vec<Claim>> {
        let claims: Vec<Claim> =
            self.cache.as_ref()?.read(&self.cache_key(&self.request(&[part])))?;
        (claims.len() == part.tasks.len()).then_some(claims)
    }

    /// One call about some parts, behind the gate. The claims come back by part, then by task.
    pub async fn ask(
        &self,
        parts: &[&Part],
        permit: Option<Permit>,
    ) -> Result<(Vec<Vec<Claim>>, CallCost), Failure> {
        let _permit = match permit {
            Some(permit) => permit,
            None => self.gate.enter().await?,
        };
        // Whoever held the gate may have asked the same.
        if let Some(claims) = parts.iter().map(|part| self.cached(part)).collect() {
            return Ok((claims, CallCost::default()));
        }
        let request = self.request(parts);
        let mut reader = Reader::new(&request, parts, self.threshold);
        let start = Instant::now();
        let streamed = self.client.generate(&request, |token| reader.push(token)).await;
        let answer_tokens = reader.tokens;
        let claims = streamed.and_then(|()| reader.finish());
        self.health.record(claims.as_ref().map(|_| ()));
        let claims = claims?;
        for (cache, (part, claims)) in self.cache.iter().cycle().zip(parts.iter().zip(&claims)) {
            // An answer that cannot be kept is still an answer.
            let _ = cache.write(&self.cache_key(&self.request(&[part])), claims);
        }
        let prompt_tokens = task::estimate_tokens(&request.prompt);
        Ok((
            claims,
            CallCost {
                calls: 1,
                prompt_tokens,
                answer_tokens,
                seconds: start.elapsed().as_secs_f64(),
            },
        ))
    }

    pub fn verify(
        &self,
        task: &Task,
        claim: &Claim,
        part: &Part,
        text: &Text,
    ) -> Option<verify::Verified> {
        let criteria = verify::Criteria {
            system: &self.system,
            threshold: self.threshold,
            target_language: self.target_language,
        };
        verify::verify(task, claim, part, text, &criteria)
    }

    /// The threshold is part of the key because it decides where a stream is closed.
    fn cache_key(&self, Request { system, prompt, schema, .. }: &Request) -> String {
        digest(format!(
            "{}\0{}\0{}\0{system}\0{prompt}\0{schema}",
            self.client.server.url.identity(),
            self.name,
            self.threshold
        ))
    }
}
