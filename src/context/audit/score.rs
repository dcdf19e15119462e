//! The score from 0 to 100. `docs/audit.md` gives the same formula.

use serde::Serialize;

use super::brief;
use super::setup::{Setup, listing_tokens};
use super::usage::{Usage, tokens};

#[derive(Serialize)]
pub struct Part {
    pub name: &'static str,
    pub weight: u32,
    /// `None` where there is no data, which earns nothing.
    pub points: Option<f64>,
    /// What was measured, in words.
    pub measure: String,
}

pub fn total(parts: &[Part]) -> u32 {
    parts.iter().filter_map(|part| part.points).sum::<f64>().round() as u32
}

pub fn parts(usage: &Usage, setup: &Setup) -> Vec<Part> {
    let totals = &usage.totals;
    let per = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
    let waste = per(totals.estimated_wasted_tokens, totals.estimated_result_tokens)
        .filter(|_| totals.tool_calls > 0);
    let reads = per(totals.reads, totals.searches.max(1)).filter(|_| totals.tool_calls > 0);
    let hook_text = per(tokens(totals.hook_characters), totals.tool_calls);
    let is_readable = setup.problems.is_empty();
    let model_hooks = setup.hooks_on_edit.iter().filter(|hook| hook.calls_a_model).count();
    let fixed = setup.instruction_tokens()
        + listing_tokens(&setup.skills)
        + listing_tokens(&setup.subagents);
    vec![
        part("Waste", 35, waste, (0.05, 0.6), &|share| {
            format!(
                "~{:.0}% of tool output, in {} of {} calls",
                share * 100.0,
                totals.wasted_calls,
                totals.tool_calls
            )
        }),
        part("Searching", 15, reads, (2.0, 10.0), &|_| {
            format!("{} reads to {} searches (1-2 to 1 is healthy)", totals.reads, totals.searches)
        }),
        part("Hook text", 15, hook_text, (10.0, 200.0), &|tokens| {
            format!("~{tokens:.0} tokens for each tool call")
        }),
        part(
            "Hooks on an edit",
            15,
            is_readable.then_some(model_hooks as f64),
            (0.0, 4.0),
            &|_| {
                format!(
                    "{} fire, {model_hooks} of them waiting on a model",
                    setup.hooks_on_edit.len()
                )
            },
        ),
        part("Fixed cost", 20, is_readable.then_some(fixed as f64), (3_000.0, 20_000.0), &|_| {
            format!("~{} tokens of instructions and listings in each request", brief(fixed))
        }),
    ]
}

/// Full marks up to the healthy value, none from the bad one, and a straight line between.
fn part(
    name: &'static str,
    weight: u32,
    value: Option<f64>,
    (healthy, bad): (f64, f64),
    describe: &dyn Fn(f64) -> String,
) -> Part {
    let points =
        value.map(|value| f64::from(weight) * ((bad - value) / (bad - healthy)).clamp(0.0, 1.0));
    Part { name, weight, points, measure: value.map_or("no data".to_owned(), describe) }
}
