//! The score from 0 to 100. `docs/audit.md` gives the same formula.

use serde::Serialize;

use super::brief;
use super::setup::{Setup, listing_tokens};
use super::usage::{Consumption, Totals, ratio, tokens};

/// Full marks up to the healthy value, none from the bad one, and a straight line between.
struct Scale {
    name: &'static str,
    weight: u32,
    healthy: f64,
    bad: f64,
}

const WASTE: Scale = Scale { name: "Waste", weight: 35, healthy: 0.05, bad: 0.6 };
const SEARCHING: Scale = Scale { name: "Searching", weight: 15, healthy: 2.0, bad: 10.0 };
const HOOK_TEXT: Scale = Scale { name: "Hook text", weight: 15, healthy: 10.0, bad: 200.0 };
const EDIT_HOOKS: Scale = Scale { name: "Hooks on an edit", weight: 15, healthy: 0.0, bad: 4.0 };
const FIXED_COST: Scale = Scale { name: "Fixed cost", weight: 20, healthy: 3_000.0, bad: 20_000.0 };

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

pub fn parts(usage: &Consumption, setup: &Setup) -> Vec<Part> {
    let totals = &usage.totals;
    vec![waste(totals), searching(totals), hook_text(totals), edit_hooks(setup), fixed_cost(setup)]
}

fn waste(totals: &Totals) -> Part {
    let Totals { tool_calls, wasted_calls, .. } = *totals;
    let share = ratio(totals.estimated_wasted_tokens, totals.estimated_result_tokens);
    let (Some(share), 1..) = (share, tool_calls) else { return WASTE.without_data() };
    let percent = share * 100.0;
    let measure = format!("~{percent:.0}% of tool output, in {wasted_calls} of {tool_calls} calls");
    WASTE.rate(share, measure)
}

fn searching(totals: &Totals) -> Part {
    let Totals { tool_calls, reads, searches, .. } = *totals;
    if tool_calls == 0 {
        return SEARCHING.without_data();
    }
    let measure = format!("{reads} reads to {searches} searches (1-2 to 1 is healthy)");
    SEARCHING.rate(reads as f64 / searches.max(1) as f64, measure)
}

fn hook_text(totals: &Totals) -> Part {
    let Some(per_call) = ratio(tokens(totals.hook_characters), totals.tool_calls) else {
        return HOOK_TEXT.without_data();
    };
    HOOK_TEXT.rate(per_call, format!("~{per_call:.0} tokens for each tool call"))
}

fn edit_hooks(setup: &Setup) -> Part {
    if !setup.problems.is_empty() {
        return EDIT_HOOKS.without_data();
    }
    let all = setup.hooks_on_edit.len();
    let waiting = setup.hooks_on_edit.iter().filter(|hook| hook.calls_a_model).count();
    EDIT_HOOKS.rate(waiting as f64, format!("{all} fire, {waiting} of them waiting on a model"))
}

fn fixed_cost(setup: &Setup) -> Part {
    if !setup.problems.is_empty() {
        return FIXED_COST.without_data();
    }
    let listings = listing_tokens(&setup.skills) + listing_tokens(&setup.subagents);
    let fixed = setup.instruction_tokens() + listings;
    let measure = format!("~{} tokens of instructions and listings in each request", brief(fixed));
    FIXED_COST.rate(fixed as f64, measure)
}

impl Scale {
    fn rate(&self, value: f64, measure: String) -> Part {
        let Self { name, weight, healthy, bad } = *self;
        let share = ((bad - value) / (bad - healthy)).clamp(0.0, 1.0);
        Part { name, weight, points: Some(f64::from(weight) * share), measure }
    }

    fn without_data(&self) -> Part {
        Part { name: self.name, weight: self.weight, points: None, measure: "no data".to_owned() }
    }
}
