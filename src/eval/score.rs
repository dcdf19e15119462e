//! Counts outcomes, and finds the threshold that keeps false alarms rare.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;

use super::cases::Case;
use super::{LOWEST_THRESHOLD, Outcome};
use crate::base::text::Text;
use crate::model::calibration::Calibration;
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

pub fn by_check(outcomes: &[Outcome], threshold: f64) -> BTreeMap<Check, Score> {
    let mut scores: BTreeMap<Check, Score> = BTreeMap::new();
    let is = |finding: &Finding, check, source| {
        finding.rule.check == check
            && finding.rule.source() == source
            && finding.probability.is_none_or(|it| it >= threshold)
    };
    for Outcome { case, on_good, on_bad, usage, failures } in outcomes {
        // Correct code has fair names too.
        let judged: &[Check] = match case.check {
            Check::Review => &[Check::Review, Check::Naming],
            check => &[check],
        };
        for &check in judged {
            let [by_parser, by_model] = [Source::Parser, Source::Model]
                .map(|source| on_good.iter().any(|finding| is(finding, check, source)));
            let score = scores.entry(check).or_default();
            score.correct += 1;
            score.parser.false_alarms += usize::from(by_parser);
            score.model.false_alarms += usize::from(by_model);
            if by_parser || by_model {
                score.accused.push(case.id.clone());
            }
        }
        let faulty_lines = new_lines(&Text::new(&*case.good), &Text::new(&*case.bad));
        let hits = |source| {
            on_bad
                .iter()
                .filter(|finding| {
                    is(finding, case.check, source) && is_near(finding, &faulty_lines)
                })
                .collect::<Vec<_>>()
        };
        let by_parser = hits(Source::Parser);
        let by_model = match case.check {
            Check::Translate | Check::Docstring => by_parser
                .iter()
                .flat_map(|finding| &finding.suggestion)
                .any(|text| agrees(text, case)),
            _ => by_parser.is_empty() && !hits(Source::Model).is_empty(),
        };
        let score = scores.entry(case.check).or_default();
        score.faulty += 1;
        score.parser.found += usize::from(!by_parser.is_empty());
        score.model.found += usize::from(by_model);
        if by_parser.is_empty() && !by_model {
            score.missed.push(case.id.clone());
        }
        score.failed_calls += failures;
        for usage in usage {
            score.calls += usage.calls;
            score.prompt_tokens += usage.prompt_tokens;
            score.answer_tokens += usage.answer_tokens;
            score.seconds += usage.seconds;
        }
    }
    scores
}

/// A fault that only removes lines can be reported anywhere.
fn is_near(finding: &Finding, faulty_lines: &BTreeSet<usize>) -> bool {
    faulty_lines.is_empty() || faulty_lines.iter().any(|line| line.abs_diff(finding.line) <= 1)
}

/// Whether a text has at least half of the longer words on the lines that only the correct form
/// has.
fn agrees(text: &str, case: &Case) -> bool {
    let stems = |text: &str| {
        let words =
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.chars().count() > 3);
        words
            .map(|word| word.to_lowercase().chars().take(4).collect::<String>())
            .collect::<HashSet<_>>()
    };
    let good = Text::new(&*case.good);
    let expected: HashSet<_> = new_lines(&Text::new(&*case.bad), &good)
        .into_iter()
        .flat_map(|line| stems(&good.line(line)))
        .collect();
    expected.intersection(&stems(text)).count() * 2 >= expected.len()
}

/// The lowest threshold that is safe, and the checks in which the model is of no use at it.
pub fn calibrate(outcomes: &[Outcome]) -> Calibration {
    let is_safe =
        |score: &Score| (score.model.false_alarms as f64) < MAX_FALSE_ALARMS * score.correct as f64;
    let is_safe_for_review =
        |threshold: &f64| by_check(outcomes, *threshold).get(&Check::Review).is_none_or(is_safe);
    let threshold = THRESHOLDS
        .into_iter()
        .find(is_safe_for_review)
        .unwrap_or(crate::model::calibration::DEFAULT_THRESHOLD);
    let is_useless = |(check, score): &(Check, Score)| match check {
        Check::Translate | Check::Docstring => score.model.found * 2 < score.parser.found,
        Check::Review | Check::Naming => {
            !is_safe(score) || (score.model.found == 0 && score.faulty > score.parser.found)
        }
        Check::Syntax | Check::Lint => false,
    };
    Calibration {
        threshold,
        off: by_check(outcomes, threshold)
            .into_iter()
            .filter(is_useless)
            .map(|(check, _)| check)
            .collect(),
    }
}
