//! Asks a model what the parser cannot decide, and trusts none of its answers unverified.
//!
//! Each kind of question has one file, which words it, reads its answer and verifies that.

pub mod calibration;
mod correction;
mod docstring;
mod excerpt;
pub mod meaning;
mod naming;
pub mod plan;
pub mod prompts;
mod request;
mod review;
pub mod task;
mod team;
mod translate;
pub mod verify;

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};

use crate::base::text::{Text, digest};
use crate::config::{Config, Glossary, Policy};
use crate::llm::answer::Answer;
use crate::llm::client::Client;
use crate::llm::failure::Failure;
use crate::llm::gate::{Gate, Permit};
use crate::llm::health::Health;
use crate::llm::{self, Prompt};
use crate::prose::HumanLanguage;
use crate::rules::Rule;
use crate::rules::team::TeamRule;
use crate::state::{self, State};
use crate::syntax::language::Language;
use calibration::Calibration;
use plan::{Plan, Subject};
use request::Request;
use task::{Claim, Part, Task};
use verify::Evidence;

/// Beyond this, a longer prompt costs more than a further call and is read less well.
const MAX_CALL_TOKENS: usize = 3_000;
/// On a CPU each token costs more the more come before it, so only small files share a call.
const MAX_SHARED_TOKENS: usize = 1_000;
const MAX_CALL_TASKS: usize = 24;
/// In a long answer a model can lose its place, and a comment in the wrong place is worse than
/// none.
pub const MAX_CALL_TASKS_TO_FIX: usize = 4;

const CHOICE_KEY: &str = "answer";
const CHOICE_TOKENS: usize = 32;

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
        let system = prompts::system_prompt(prompt_folder, config)?;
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
        let mut questions = Vec::new();
        for rule in policy.team.iter().filter(|it| it.ask.is_some() && rules.contains(&it.rule)) {
            questions.extend(self.threshold_of(rule).map(|threshold| (rule.clone(), threshold)));
        }
        plan::plan(subject, &rules, &questions, self.target_language, &self.glossary, &limits)
    }

    /// How sure a "yes" to a team's question must be; `None` if the model cannot answer it.
    pub fn threshold_of(&self, rule: &TeamRule) -> Option<f64> {
        let saved = self.calibration.as_ref().and_then(|saved| saved.of_question(rule));
        saved.unwrap_or(Some(calibration::LOWEST_THRESHOLD))
    }

    /// Groups parts, in order, into as few calls as hold them.
    pub fn batches<T>(&self, items: Vec<T>, part: impl Fn(&T) -> &Part) -> Vec<Vec<T>> {
        let mut batches: Vec<Vec<T>> = Vec::new();
        for item in items {
            let fits = |batch: &[T]| {
                let parts = || batch.iter().chain([&item]).map(&part);
                let is_one_file = parts().all(|other| other.path == part(&item).path);
                let limit = if is_one_file { MAX_CALL_TOKENS } else { MAX_SHARED_TOKENS };
                parts().map(|part| part.cost).sum::<usize>() <= self.budget.min(limit)
                    && parts().map(|part| part.tasks.len()).sum::<usize>() <= self.max_tasks
            };
            match batches.last_mut().filter(|batch| fits(batch)) {
                Some(batch) => batch.push(item),
                None => batches.push(vec![item]),
            }
        }
        batches
    }

    /// The calls about some parts that do not depend on an answer.
    pub fn prompts(&self, parts: &[&Part]) -> Vec<Prompt> {
        let shared = Request::new(&self.system, parts, self.target_language);
        let mut prompts = Vec::from_iter(shared.map(|request| request.prompt));
        for part in parts {
            for task in &part.tasks {
                let Task::Team(question) = task else { continue };
                let code = excerpt::render(&part.path, &part.lines);
                prompts.push(self.choice(&question.after(&code), CHOICE_KEY, team::CHOICES));
            }
        }
        prompts
    }

    fn choice(&self, question: &str, key: &str, mut choices: [&str; 2]) -> Prompt {
        choices.sort_unstable();
        let fields = vec![(key.to_owned(), llm::one_of(&choices))];
        let max_tokens = CHOICE_TOKENS + choices.concat().len();
        Prompt { wants_rivals: true, ..Prompt::new(&self.system, question, fields, max_tokens) }
    }

    pub fn cached(&self, part: &Part) -> Option<Vec<Claim>> {
        let claims: Vec<Claim> = self.cache.as_ref()?.read(&self.key_of_part(part))?;
        (claims.len() == part.tasks.len()).then_some(claims)
    }

    /// One turn at the model, behind the gate. The claims come back by part, then by task.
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
        let mut caller = Caller { model: self, cost: CallCost::default() };
        let claims = caller.claims(parts).await;
        self.health.record(claims.as_ref().map(|_| ()));
        let claims = claims?;
        for (part, claims) in parts.iter().zip(&claims) {
            // A server that is set up anew may report probabilities after all.
            if let Some(cache) = &self.cache
                && !claims.contains(&Claim::Unrated)
            {
                // An answer that cannot be kept is still an answer.
                let _ = cache.write(&self.key_of_part(part), claims);
            }
        }
        Ok((claims, caller.cost))
    }

    pub fn evidence<'a>(
        &'a self,
        part: &'a Part,
        path: &'a Path,
        text: &'a Text,
        language: &'static Language,
    ) -> Evidence<'a> {
        let Self { system, threshold, target_language, .. } = self;
        Evidence {
            part,
            path,
            text,
            language,
            system,
            threshold: *threshold,
            target_language: *target_language,
        }
    }

    /// The thresholds are part of the key, because they decide which further calls are made.
    fn key_of_part(&self, part: &Part) -> String {
        let mut key = self.threshold.to_string();
        for prompt in self.prompts(&[part]) {
            key += &self.key_of(&prompt);
        }
        for task in &part.tasks {
            if let Task::Team(question) = task {
                key += &format!("{} {:?}", question.threshold, question.earlier);
            }
        }
        digest(key)
    }

    fn key_of(&self, Prompt { system, text, schema, .. }: &Prompt) -> String {
        let server = self.client.server.url.identity();
        digest(format!("{server}\0{}\0{system}\0{text}\0{schema}", self.name))
    }
}

/// The calls of one turn, and what they cost.
struct Caller<'a> {
    model: &'a Model,
    cost: CallCost,
}

impl Caller<'_> {
    async fn claims(&mut self, parts: &[&Part]) -> Result<Vec<Vec<Claim>>, Failure> {
        let model = self.model;
        let mut claims: Vec<_> =
            parts.iter().map(|it| vec![Claim::Nothing; it.tasks.len()]).collect();
        if let Some(request) = Request::new(&model.system, parts, model.target_language) {
            let is_settled = |answer: &Answer| request.is_settled(answer);
            request.read(&self.call(&request.prompt, is_settled).await?, &mut claims)?;
        }
        for (part, claims) in parts.iter().zip(&mut claims) {
            for (task, claim) in part.tasks.iter().zip(claims) {
                match task {
                    Task::Review => *claim = review::confirm(claim.clone(), part, self).await?,
                    Task::Team(question) => *claim = team::ask(question, part, self).await?,
                    _ => {}
                }
            }
        }
        Ok(claims)
    }

    /// How far the model prefers one answer to the other; `None` if the server does not say.
    async fn choose(
        &mut self,
        question: &str,
        key: &str,
        wanted: &str,
        other: &str,
    ) -> Result<Option<f64>, Failure> {
        let prompt = self.model.choice(question, key, [wanted, other]);
        let has_chosen = |answer: &Answer| answer.has_chosen(key, wanted, other);
        let answer = self.call(&prompt, has_chosen).await?;
        if !answer.value()?[key].is_string() {
            return Err(Failure::bad_answer("did not follow the schema"));
        }
        Ok(answer.preference(key, wanted, other))
    }

    async fn call(
        &mut self,
        prompt: &Prompt,
        is_settled: impl Fn(&Answer) -> bool,
    ) -> Result<Answer, Failure> {
        let start = Instant::now();
        let answer = self.model.client.generate(prompt, is_settled).await?;
        self.cost.calls += 1;
        self.cost.prompt_tokens += task::estimate_tokens(&prompt.text);
        self.cost.answer_tokens += answer.tokens().len();
        self.cost.seconds += start.elapsed().as_secs_f64();
        Ok(answer)
    }
}
