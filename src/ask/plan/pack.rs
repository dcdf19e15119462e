//! Cuts the chosen lines and their tasks into parts that each fit a call.

use std::collections::BTreeMap;

use super::{Limits, Plan};
use crate::ask::excerpt::{Line, Selection, abridge_repeats};
use crate::ask::task::{Part, Task, estimate_tokens};
use crate::ask::translate::glossary_line;

const INSTRUCTION_TOKENS: usize = 24;
/// A review names one line, so a part takes no further function once it has this many tokens.
const REVIEW_TOKENS: usize = 700;

/// What one line of the file brings to a part.
#[derive(Default)]
pub(super) struct Item {
    pub line: Option<Line>,
    pub tasks: Vec<Task>,
}

/// An item with its place and its cost.
struct Placed {
    number: usize,
    /// Where the outermost function around the line starts.
    function: Option<usize>,
    cost: usize,
    item: Item,
}

/// Fills parts in order. A function goes into one part whole, unless it is too large for any.
pub(super) fn pack(
    items: BTreeMap<usize, Item>,
    selection: &Selection,
    path: &str,
    limits: &Limits,
) -> Plan {
    let mut placed = Vec::new();
    for (number, item) in items {
        let function = selection.functions_at(number).last().map(|it| it.span.start);
        let tasks_cost: usize = item.tasks.iter().map(task_cost).sum();
        let cost = item.line.as_ref().map_or(0, Line::cost) + tasks_cost;
        placed.push(Placed { number, function, cost, item });
    }
    let mut packer = Packer::new(selection, path, limits);
    for unit in placed.chunk_by(|a, b| a.function.is_some() && a.function == b.function) {
        packer.add_unit(unit);
    }
    packer.close_part();
    packer.plan
}

struct Packer<'a> {
    selection: &'a Selection<'a>,
    path: &'a str,
    max_tokens: usize,
    max_tasks: usize,
    part: Part,
    plan: Plan,
}

impl<'a> Packer<'a> {
    fn new(selection: &'a Selection<'a>, path: &'a str, limits: &Limits) -> Self {
        // Any part may get a review when it is closed.
        let name_tokens = estimate_tokens(path);
        Self {
            selection,
            path,
            max_tokens: limits.tokens - name_tokens - task_cost(&Task::Review),
            max_tasks: limits.tasks - 1,
            part: Part::default(),
            plan: Plan::default(),
        }
    }

    /// Adds the lines of one function, or one line outside any.
    fn add_unit(&mut self, unit: &[Placed]) {
        let unit_cost = unit.iter().map(|it| it.cost).sum();
        let unit_tasks = unit.iter().map(|it| it.item.tasks.len()).sum();
        let is_full =
            self.part.cost >= REVIEW_TOKENS && self.part.lines.iter().any(|it| it.is_open);
        if is_full || !self.has_room(unit_cost, unit_tasks) {
            self.close_part();
        }
        for next in unit {
            if next.cost > self.max_tokens {
                let reason = format!("line {} is too long for the model's context", next.number);
                self.plan.left_out = Some(reason);
                continue;
            }
            if !self.has_room(next.cost, next.item.tasks.len()) {
                self.close_part();
                self.repeat_signature(unit, next);
            }
            self.part.cost += next.cost;
            self.part.lines.extend(next.item.line.clone());
            self.part.tasks.extend(next.item.tasks.iter().cloned());
        }
    }

    /// The rest of a function still needs its name and parameters.
    fn repeat_signature(&mut self, unit: &[Placed], next: &Placed) {
        let Some(function) = self.selection.functions_at(next.number).next() else { return };
        let signature = self.selection.signature(function);
        for earlier in unit.iter().take_while(|it| it.number < next.number) {
            let Some(line) = &earlier.item.line else { continue };
            if signature.contains(&earlier.number) && self.has_room(next.cost + line.cost(), 0) {
                self.part.cost += line.cost();
                self.part.lines.push(Line { is_open: false, ..line.clone() });
            }
        }
    }

    fn has_room(&self, cost: usize, tasks: usize) -> bool {
        self.part.cost + cost <= self.max_tokens && self.part.tasks.len() + tasks <= self.max_tasks
    }

    fn close_part(&mut self) {
        let mut part = std::mem::take(&mut self.part);
        abridge_repeats(&mut part.lines);
        if part.lines.iter().any(|line| line.is_open) {
            part.tasks.push(Task::Review);
            part.cost += task_cost(&Task::Review);
        }
        if part.tasks.is_empty() {
            return;
        }
        part.number = self.plan.parts.len();
        part.path = self.path.to_owned();
        self.plan.parts.push(part);
    }
}

fn task_cost(task: &Task) -> usize {
    let quoted = match task {
        Task::Translate { terms, .. } => {
            task.answer_tokens() / 2 + estimate_tokens(&glossary_line(terms))
        }
        _ => 0,
    };
    INSTRUCTION_TOKENS + quoted + task.answer_tokens()
}
