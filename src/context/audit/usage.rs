//! What the transcripts show. Token counts of requests are the API's; those of tool results are
//! estimates.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

/// A read above this many tokens is large.
pub const LARGE_READ_TOKENS: u64 = 5_000;
/// A command's output above this many tokens is large.
pub const LARGE_OUTPUT_TOKENS: u64 = 2_000;

#[derive(Default, Serialize)]
pub struct Consumption {
    pub totals: Totals,
    pub reads_per_search: Option<f64>,
    /// The share of tool calls that were large reads, re-reads or large outputs.
    pub waste_share: Option<f64>,
    pub by_day: BTreeMap<String, Totals>,
    pub by_week: BTreeMap<String, Totals>,
    pub by_session: BTreeMap<String, Totals>,
    pub by_agent_type: BTreeMap<String, Totals>,
    pub installs: Vec<Comparison>,
    /// Each of these lists has the largest first.
    pub tools: Vec<Consumer>,
    pub large_reads: Vec<Consumer>,
    pub rereads: Vec<Consumer>,
    pub large_outputs: Vec<Consumer>,
    pub hooks: Vec<HookUse>,
    pub skills_used: BTreeSet<String>,
    pub models: BTreeSet<String>,
    pub rows: Rows,
}

#[derive(Clone, Default, Serialize)]
pub struct Totals {
    pub requests: u64,
    pub input_tokens: u64,
    pub cache_creation_input_tokens: u64,
    pub cache_read_input_tokens: u64,
    pub output_tokens: u64,
    pub total_tokens: u64,
    pub thinking_tokens: u64,
    pub peak_context: u64,
    pub compactions: u64,
    pub tool_calls: u64,
    pub reads: u64,
    pub searches: u64,
    pub edits: u64,
    pub subagent_calls: u64,
    pub wasted_calls: u64,
    pub estimated_result_tokens: u64,
    pub estimated_wasted_tokens: u64,
    pub hook_characters: u64,
    pub hook_milliseconds: u64,
}

impl Totals {
    pub fn add(&mut self, other: &Self) {
        macro_rules! sum {
            ($($field:ident)*) => { $(self.$field = self.$field.saturating_add(other.$field);)* };
        }
        sum!(requests input_tokens cache_creation_input_tokens cache_read_input_tokens);
        sum!(output_tokens total_tokens thinking_tokens compactions);
        sum!(tool_calls reads searches edits subagent_calls wasted_calls);
        sum!(estimated_result_tokens estimated_wasted_tokens hook_characters hook_milliseconds);
        self.peak_context = self.peak_context.max(other.peak_context);
    }

    /// The estimated tokens that tool results and hooks add to the context, for each tool call.
    pub fn tokens_per_call(&self) -> Option<u64> {
        (self.estimated_result_tokens + tokens(self.hook_characters)).checked_div(self.tool_calls)
    }
}

pub fn tokens(characters: u64) -> u64 {
    crate::base::text::rough_tokens(characters as usize) as u64
}

/// The time up to an install and the time after it, each as far as the next one.
#[derive(Serialize)]
pub struct Comparison {
    pub what: String,
    pub time: String,
    pub before: Totals,
    pub after: Totals,
}

#[derive(Clone, Default, Serialize)]
pub struct Consumer {
    pub name: String,
    pub calls: u64,
    pub estimated_tokens: u64,
    /// Of all that tool results cost.
    pub share: f64,
    /// For a file: whether a call had no range.
    #[serde(skip)]
    pub was_read_whole: bool,
}

#[derive(Default, Serialize)]
pub struct HookUse {
    pub name: String,
    /// A run that printed nothing leaves no row, and is not counted.
    pub runs: u64,
    pub milliseconds: u64,
    pub injected_characters: u64,
}

/// The rows that could not be used.
#[derive(Default, Serialize)]
pub struct Rows {
    pub unknown: u64,
    pub unreadable: u64,
    pub oversized: u64,
}

/// `None` where there is no whole.
pub fn ratio(part: u64, whole: u64) -> Option<f64> {
    if whole == 0 {
        return None;
    }
    Some(part as f64 / whole as f64)
}
