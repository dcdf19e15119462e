//! Adds up entries, counting each reply and each call once however often it was copied.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::entry::{Action, Call, Entry, Event, Fault, ReadRange};
use super::sources::Transcript;
use super::usage::{
    Comparison, Consumer, Consumption, HookUse, LARGE_OUTPUT_TOKENS, LARGE_READ_TOKENS, Totals,
    ratio, tokens,
};
use crate::agent::transcript;
use crate::base::text::plain;
use crate::setup::install::history::Install;

type Consumers = HashMap<String, Consumer>;

pub struct Tally {
    installs: Vec<Install>,
    since: Option<f64>,
    zone: TimeZone,
    usage: Consumption,
    /// The totals between one install and the next.
    periods: Vec<Totals>,
    seen: HashSet<u64>,
    /// The counts of each reply so far. A later row of the same reply can have higher ones.
    replies: HashMap<u64, [u32; 5]>,
    context: Context,
    tools: Consumers,
    large_reads: Consumers,
    rereads: Consumers,
    large_outputs: Consumers,
    hooks: HashMap<String, HookUse>,
}

/// What is known of the transcript that is being read.
#[derive(Default)]
struct Context {
    /// Its index, its session and its agent's type.
    owner: Option<(usize, String, String)>,
    /// By day and by period.
    cells: BTreeMap<(Option<Date>, usize), Totals>,
    calls: HashMap<u64, Call>,
    /// For each file, the ranges that were read since it was edited or the context was compacted.
    read: HashMap<String, Vec<ReadRange>>,
    /// The hooks whose text has not entered the context yet, with its length.
    offers: Vec<(String, u64)>,
}

impl Tally {
    pub fn new(installs: Vec<Install>, since: Option<f64>) -> Self {
        Self {
            periods: vec![Totals::default(); installs.len() + 1],
            installs,
            since,
            zone: TimeZone::system(),
            usage: Consumption::default(),
            seen: HashSet::new(),
            replies: HashMap::new(),
            context: Context::default(),
            tools: HashMap::new(),
            large_reads: HashMap::new(),
            rereads: HashMap::new(),
            large_outputs: HashMap::new(),
            hooks: HashMap::new(),
        }
    }

    pub fn add(&mut self, transcript: &Transcript, entry: Entry) {
        if self.context.owner.as_ref().is_none_or(|(index, ..)| *index != transcript.index) {
            self.close_transcript();
            self.context.owner = Some((
                transcript.index,
                transcript.session.clone(),
                transcript.agent_type.clone().unwrap_or("main".into()),
            ));
        }
        match entry {
            Entry::Folder(_) => {}
            Entry::Fault(Fault::Unknown) => self.usage.rows.unknown += 1,
            Entry::Fault(Fault::Unreadable) => self.usage.rows.unreadable += 1,
            Entry::Fault(Fault::Oversized) => self.usage.rows.oversized += 1,
            Entry::Event { time, .. }
                if self.since.is_some_and(|since| time.is_none_or(|time| time < since)) => {}
            Entry::Event { id, time, event } => {
                let Some(counted) = self.count(id, event) else { return };
                let day = time
                    .and_then(|time| jiff::Timestamp::from_second(time as i64).ok())
                    .map(|time| self.zone.to_datetime(time).date());
                let period = self
                    .installs
                    .partition_point(|install| time.is_some_and(|time| install.time <= time));
                self.context.cells.entry((day, period)).or_default().add(&counted);
            }
        }
    }

    fn count(&mut self, id: Option<u64>, event: Event) -> Option<Totals> {
        let none = Totals::default();
        Some(match event {
            Event::Reply { usage, model } => {
                self.usage.models.insert(model);
                self.reply(id, usage)
            }
            _ if id.is_some_and(|id| !self.seen.insert(id)) => return None,
            Event::Call(call) => self.call(id?, call),
            Event::Result { call, characters, is_error } => {
                self.result(call, tokens(characters as u64), is_error)?
            }
            Event::HookRun { label, milliseconds, offered } => {
                let hook = self.hooks.entry(label.clone()).or_default();
                hook.runs += 1;
                hook.milliseconds = hook.milliseconds.saturating_add(milliseconds as u64);
                if offered > 0 {
                    self.context.offers.push((label, offered as u64));
                }
                Totals { hook_milliseconds: milliseconds as u64, ..none }
            }
            Event::Injection { hook_name, characters } => {
                let mut offers = std::mem::take(&mut self.context.offers);
                if offers.is_empty() {
                    offers.push((hook_name, 1));
                }
                let offered: u64 = offers.iter().map(|(_, length)| length).sum();
                for (label, length) in offers {
                    self.hooks.entry(label).or_default().injected_characters +=
                        characters as u64 * length / offered;
                }
                Totals { hook_characters: characters as u64, ..none }
            }
            Event::Compaction => {
                self.context.read.clear();
                Totals { compactions: 1, ..none }
            }
            Event::SlashCommand(name) => {
                self.usage.skills_used.insert(name);
                none
            }
        })
    }

    fn reply(&mut self, id: Option<u64>, usage: transcript::TokenCounts) -> Totals {
        let thinking = usage.output_tokens_details.unwrap_or_default().thinking_tokens;
        let counts = [
            usage.input_tokens,
            usage.cache_creation_input_tokens,
            usage.cache_read_input_tokens,
            usage.output_tokens,
            thinking,
        ];
        let mut unnamed = [0; 5];
        let known = id.map_or(&mut unnamed, |id| self.replies.entry(id).or_default());
        let requests = u64::from(*known == [0; 5]);
        let [input, creation, read, output, thinking] = std::array::from_fn(|index| {
            let more = counts[index].saturating_sub(known[index].into());
            known[index] += more as u32;
            more
        });
        Totals {
            requests,
            input_tokens: input,
            cache_creation_input_tokens: creation,
            cache_read_input_tokens: read,
            output_tokens: output,
            total_tokens: input + creation + read + output,
            thinking_tokens: thinking,
            peak_context: usage.last_pass().context(),
            ..Totals::default()
        }
    }

    fn call(&mut self, id: u64, call: Call) -> Totals {
        let mut counted = Totals { tool_calls: 1, ..Totals::default() };
        match &call.action {
            Action::Read { .. } => counted.reads = 1,
            Action::Edit { path } => {
                counted.edits = 1;
                self.context.read.remove(path);
            }
            Action::Search | Action::Command { searches: true, .. } => counted.searches = 1,
            Action::Subagent => counted.subagent_calls = 1,
            Action::Skill(name) => _ = self.usage.skills_used.insert(name.clone()),
            Action::Command { .. } | Action::Other => {}
        }
        self.tools.entry(call.tool.clone()).or_default().calls += 1;
        self.context.calls.insert(id, call);
        counted
    }

    fn result(&mut self, id: u64, tokens: u64, is_error: bool) -> Option<Totals> {
        let Call { tool, action } = self.context.calls.remove(&id)?;
        self.tools.entry(tool).or_default().estimated_tokens += tokens;
        let mut is_waste = false;
        let mut blame = |consumers: &mut Consumers, name: &str| {
            let consumer = consumers.entry(name.to_owned()).or_default();
            consumer.calls += 1;
            consumer.estimated_tokens += tokens;
            is_waste = true;
        };
        match action {
            Action::Read { path, range } if !is_error => {
                let ranges = self.context.read.entry(path.clone()).or_default();
                let is_repeat = ranges.contains(&range);
                if is_repeat {
                    blame(&mut self.rereads, &path);
                } else {
                    ranges.push(range);
                }
                if tokens > LARGE_READ_TOKENS {
                    blame(&mut self.large_reads, &path);
                    self.large_reads.entry(path).or_default().was_read_whole |=
                        matches!(range, (None | Some(0 | 1), None));
                }
            }
            Action::Command { kind, .. } if tokens > LARGE_OUTPUT_TOKENS => {
                blame(&mut self.large_outputs, &kind)
            }
            _ => {}
        }
        let wasted_calls = u64::from(is_waste);
        Some(Totals {
            estimated_result_tokens: tokens,
            wasted_calls,
            estimated_wasted_tokens: tokens * wasted_calls,
            ..Totals::default()
        })
    }

    fn close_transcript(&mut self) {
        let Context { owner: Some((_, session, agent_type)), cells, .. } =
            std::mem::take(&mut self.context)
        else {
            return;
        };
        let Consumption { totals, by_day, by_week, by_session, by_agent_type, .. } =
            &mut self.usage;
        for ((day, period), cell) in cells {
            let named = |format: &str| {
                day.map_or("undated".to_owned(), |day| day.strftime(format).to_string())
            };
            let groups = [
                (&mut *by_day, named("%F")),
                (by_week, named("%G-W%V")),
                (by_session, session.clone()),
                (by_agent_type, agent_type.clone()),
            ];
            for (group, key) in groups {
                group.entry(key).or_default().add(&cell);
            }
            self.periods[period].add(&cell);
            totals.add(&cell);
        }
    }

    /// Paths are shown relative to `project`.
    pub fn finish(mut self, project: &Path) -> Consumption {
        self.close_transcript();
        let totals = &self.usage.totals;
        let ranked = |consumers: Consumers| {
            let named = |(name, consumer): (String, Consumer)| Consumer {
                name: plain(
                    &Path::new(&name)
                        .strip_prefix(project)
                        .unwrap_or(Path::new(&name))
                        .to_string_lossy(),
                ),
                share: ratio(consumer.estimated_tokens, totals.estimated_result_tokens)
                    .unwrap_or(0.0),
                ..consumer
            };
            let mut list: Vec<_> = consumers.into_iter().map(named).collect();
            list.sort_by(|a, b| (b.estimated_tokens, &a.name).cmp(&(a.estimated_tokens, &b.name)));
            list
        };
        let mut hooks: Vec<_> =
            self.hooks.into_iter().map(|(name, hook)| HookUse { name, ..hook }).collect();
        hooks.sort_by(|a, b| {
            (b.injected_characters, &a.name).cmp(&(a.injected_characters, &b.name))
        });
        let compare = |(install, pair): (Install, &[Totals])| Comparison {
            what: install.what,
            time: crate::state::local_time(install.time),
            before: pair[0].clone(),
            after: pair[1].clone(),
        };
        Consumption {
            reads_per_search: ratio(totals.reads, totals.searches),
            waste_share: ratio(totals.wasted_calls, totals.tool_calls),
            installs: self.installs.into_iter().zip(self.periods.windows(2)).map(compare).collect(),
            tools: ranked(self.tools),
            large_reads: ranked(self.large_reads),
            rereads: ranked(self.rereads),
            large_outputs: ranked(self.large_outputs),
            hooks,
            ..self.usage
        }
    }
}
