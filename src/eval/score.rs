//! Counts outcomes, and finds the threshold that keeps false alarms rare.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;

use super::Outcome;
use crate::ask::calibration::{Calibration, DEFAULT_THRESHOLD, LOWEST_THRESHOLD};
use crate::base::text::Text;
use crate::config::Config;
use crate::rules::Finding;
use crate::rules::{Check, Source};
use crate::syntax::changes::new_lines;

const MAX_FALSE_ALARMS: f64 = 0.05;
const THRESHOLDS: [f64; 9] = [LOWEST_THRESHOLD, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999];

#[derive(Default, Serialize)]
pub struct Score {
    /// The faulty files for this check, and the correct files that it ran on.
    pub faulty: usize,
    pub correct: usize,
    pub parser: Share,
    /// For translations and docstrings, `found` counts those that say what the correct form says.
    pub model: Share,
    pub calls: usize,
    pub failed_calls: usize,
    /// Estimated.
    pub prompt_tokens: usize,
    pub answer_tokens: usize,
    pub seconds: f64,
    /// The ids of the faulty cases that nothing found, and of the correct ones that were accused.
    pub missed: Vec<String>,
    pub accused: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Share {
    pub found: usize,
    pub false_alarms: usize,
}

impl Score {
    fn add_correct(&mut self, outcome: &Outcome, counts: impl Fn(&Finding) -> bool) {
        let is_from =
            |source| outcome.on_good.iter().any(|it| counts(it) && it.rule.source() == source);
        let (by_parser, by_model) = (is_from(Source::Parser), is_from(Source::Model));
        self.correct += 1;
        self.parser.false_alarms += usize::from(by_parser);
        self.model.false_alarms += usize::from(by_model);
        if by_parser || by_model {
            self.accused.push(outcome.case.id.clone());
        }
    }

    fn add_faulty(&mut self, outcome: &Outcome, bad: &str, counts: impl Fn(&Finding) -> bool) {
        let case = outcome.case;
        let faulty_lines = new_lines(&Text::new(&*case.good), &Text::new(bad));
        let hits = |source| {
            let own = outcome.on_bad.iter().filter(|it| counts(it) && it.rule.source() == source);
            own.filter(|finding| is_in_place(finding, &faulty_lines)).collect::<Vec<_>>()
        };
        let by_parser = hits(Source::Parser);
        let mut suggestions = by_parser.iter().flat_map(|finding| &finding.suggestion);
        let by_model = match case.check {
            Check::Translate | Check::Docstring => {
                suggestions.any(|it| agrees(it, &case.good, bad))
            }
            _ => by_parser.is_empty() && !hits(Source::Model).is_empty(),
        };
        self.faulty += 1;
        self.parser.found += usize::from(!by_parser.is_empty());
        self.model.found += usize::from(by_model);
        if by_parser.is_empty() && !by_model {
            self.missed.push(case.id.clone());
        }
    }

    fn add(&mut self, outcome: &Outcome, threshold: f64) {
        let counts = |finding: &Finding| counts(finding, outcome.case.check, threshold);
        self.add_correct(outcome, counts);
        if let Some(bad) = &outcome.case.bad {
            self.add_faulty(outcome, bad, counts);
        }
        self.failed_calls += outcome.failures;
        for usage in &outcome.usage {
            self.calls += usage.calls;
            self.prompt_tokens += usage.prompt_tokens;
            self.answer_tokens += usage.answer_tokens;
            self.seconds += usage.seconds;
        }
    }

    fn is_safe(&self) -> bool {
        (self.model.false_alarms as f64) < MAX_FALSE_ALARMS * self.correct as f64
    }

    fn is_of_use(&self) -> bool {
        self.is_safe() && (self.model.found > 0 || self.faulty == self.parser.found)
    }
}

fn counts(finding: &Finding, check: Check, threshold: f64) -> bool {
    finding.rule.check == check && finding.probability.is_none_or(|it| it >= threshold)
}

/// The scores of all checks but the team's.
pub fn by_check(outcomes: &[Outcome], threshold: f64) -> BTreeMap<Check, Score> {
    let mut scores: BTreeMap<Check, Score> = BTreeMap::new();
    for outcome in outcomes.iter().filter(|it| it.case.rule.is_none()) {
        scores.entry(outcome.case.check).or_default().add(outcome, threshold);
        // Correct code has fair names too.
        if outcome.case.check == Check::Review {
            let names = scores.entry(Check::Naming).or_default();
            names.add_correct(outcome, |finding| counts(finding, Check::Naming, threshold));
        }
    }
    scores
}

/// `None` if no case is for this rule of the team's.
pub fn of_rule(outcomes: &[Outcome], id: &str, threshold: f64) -> Option<Score> {
    let mut score = Score::default();
    for outcome in outcomes.iter().filter(|it| it.case.rule.as_deref() == Some(id)) {
        score.add(outcome, threshold);
    }
    (score.correct > 0).then_some(score)
}

/// A fault that only removes lines can be reported anywhere, and so can a breach of a team's rule.
/// The parser may point at the line beside a change, but the model must name the very line.
fn is_in_place(finding: &Finding, faulty_lines: &BTreeSet<usize>) -> bool {
    let slack = usize::from(finding.rule.source() == Source::Parser);
    finding.rule.check == Check::Team
        || faulty_lines.is_empty()
        || faulty_lines.iter().any(|line| line.abs_diff(finding.line) <= slack)
}

/// Whether a text has at least half of the longer words on the lines that only the correct form
/// has.
fn agrees(text: &str, good: &str, bad: &str) -> bool {
    let stems = |text: &str| {
        let words =
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.chars().count() > 3);
        words
            .map(|word| word.to_lowercase().chars().take(4).collect::<String>())
            .collect::<HashSet<_>>()
    };
    let good = Text::new(good);
    let expected: HashSet<_> = new_lines(&Text::new(bad), &good)
        .into_iter()
        .flat_map(|line| stems(&good.line(line)))
        .collect();
    expected.intersection(&stems(text)).count() * 2 >= expected.len()
}

/// The lowest thresholds that are safe, and what the model is of no use for at them.
pub fn calibrate(outcomes: &[Outcome], config: &Config) -> Calibration {
    let is_safe = |it: &f64| by_check(outcomes, *it).get(&Check::Review).is_none_or(Score::is_safe);
    let mut threshold = THRESHOLDS.into_iter().find(is_safe).unwrap_or(DEFAULT_THRESHOLD);
    let scores = by_check(outcomes, threshold);
    if !scores.contains_key(&Check::Review) {
        threshold = DEFAULT_THRESHOLD;
    }
    let mut off = Vec::new();
    for (check, score) in scores {
        let is_of_use = match check {
            Check::Translate | Check::Docstring => score.model.found * 2 >= score.parser.found,
            Check::Review | Check::Naming => score.is_of_use(),
            Check::Syntax | Check::Reference | Check::Team | Check::Lint | Check::Shortcut => true,
        };
        if !is_of_use {
            off.push(check);
        }
    }
    let mut questions = BTreeMap::new();
    for entry in &config.team {
        let score = |threshold| of_rule(outcomes, entry.rule.rule.id, threshold);
        if let (Some(question), Some(_)) = (&entry.rule.ask, score(threshold)) {
            let is_of_use = |it: &f64| score(*it).is_some_and(|score| score.is_of_use());
            questions.insert(question.clone(), THRESHOLDS.into_iter().find(is_of_use));
        }
    }
    Calibration { threshold, off, questions }
}
