//! A team's `ask` rules: one yes-or-no question for each changed function, after its code.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::excerpt::{self, Line, Selection};
use super::plan::Subject;
use super::task::{Claim, Part, Task, estimate_tokens};
use super::verify::{Evidence, Rejection};
use super::{CHOICE_KEY, Caller, Failure};
use crate::rules::Finding;
use crate::rules::team::TeamRule;
use crate::syntax::language::Kind;
use crate::syntax::outline::{Declaration, Outline};

pub const CHOICES: [&str; 2] = ["yes", "no"];
const ANSWER_TOKENS: usize = 16;

#[derive(Clone, Debug)]
pub struct Question {
    pub rule: Arc<TeamRule>,
    /// How sure a "yes" must be.
    pub threshold: f64,
    /// Where a breach is reported.
    line: usize,
    /// The function as it was before the change, as the model reads it.
    pub earlier: Option<String>,
}

impl Question {
    pub fn after(&self, code: &str) -> String {
        // The schema binds the model without telling it, so the choices must be named.
        format!("{code}\n\n{} Answer yes or no.", self.rule.ask.as_deref().unwrap_or_default())
    }
}

/// One part for each changed function that a rule has a question about. `rules` come with their
/// thresholds.
pub fn parts(subject: &Subject, rules: &[(Arc<TeamRule>, f64)], max_tokens: usize) -> Vec<Part> {
    if rules.is_empty() {
        return Vec::new();
    }
    let blank = Selection::new(subject.now);
    let mut asked: BTreeMap<Option<usize>, Vec<(usize, usize)>> = BTreeMap::new();
    for (index, (rule, _)) in rules.iter().enumerate() {
        for line in lines_to_ask_about(subject, rule) {
            let function = blank.functions_at(line).next().map(|it| it.span.start);
            asked.entry(function).or_default().push((index, line));
        }
    }
    let mut parts = Vec::new();
    for asked in asked.into_values() {
        let mut selection = blank.clone();
        for &(_, line) in &asked {
            selection.add_changed(line);
        }
        let function = blank.functions_at(asked[0].1).next();
        let earlier = function.and_then(|it| as_it_was(it, subject, max_tokens));
        for lines in chunks(selection.lines(), max_tokens) {
            let mut part = Part { cost: cost(&lines), lines, ..Part::default() };
            let shown = part.lines[0].number..=part.lines[part.lines.len() - 1].number;
            for of_one_rule in asked.chunk_by(|a, b| a.0 == b.0) {
                let Some(&(index, line)) = of_one_rule.iter().find(|it| shown.contains(&it.1))
                else {
                    continue;
                };
                let (rule, threshold) = rules[index].clone();
                let question = Question { rule, threshold, line, earlier: earlier.clone() };
                part.cost += estimate_tokens(&question.after("")) + ANSWER_TOKENS;
                part.tasks.push(Task::Team(question));
            }
            parts.push(part);
        }
    }
    parts.retain(|part| !part.tasks.is_empty());
    parts
}

fn lines_to_ask_about(subject: &Subject, rule: &TeamRule) -> Vec<usize> {
    let mut lines = Vec::from_iter(subject.changes.code.iter().copied());
    lines.retain(|&line| !is_frame(subject.now, line));
    if rule.regex.is_some() {
        let matches = rule.matches(subject.now).into_iter();
        lines = matches.map(|span| subject.now.text().line_of(span.start)).collect();
        lines.retain(|line| subject.changes.touched.contains(line));
    }
    // The model judges a function, so a comment above the function silences all of it.
    let is_silenced = |line: usize| {
        let text = subject.now.text();
        let around = subject.now.enclosing(text.trim(text.line_span(line)).start);
        let mut places = around.map(|it| text.line_of(it.name_span.start)).chain([line]);
        places.any(|line| subject.suppressions.covers(rule.rule, line))
    };
    lines.retain(|&line| !is_silenced(line));
    lines
}

/// Whether a line only opens a type or closes a block, and so does nothing to ask about.
fn is_frame(outline: &Outline, line: usize) -> bool {
    let text = outline.text();
    let content = text.trim(text.line_span(line));
    let mut around = outline.enclosing(content.end.saturating_sub(1));
    let opens_type = around.next().is_some_and(|innermost| {
        matches!(innermost.kind, Kind::Type | Kind::Group)
            && text.line_of(innermost.name_span.start) == line
            && text.lines_of(&innermost.span).len() > 1
    });
    opens_type || !text.line(line).contains(char::is_alphanumeric)
}

fn as_it_was(function: &Declaration, subject: &Subject, max_tokens: usize) -> Option<String> {
    let before = subject.before?;
    let is_same = |old: &&Declaration| old.kind == function.kind && old.name == function.name;
    let mut selection = Selection::new(before);
    selection.add_whole(before.declarations.iter().find(is_same)?);
    let lines = chunks(selection.lines(), max_tokens).into_iter().next()?;
    Some(excerpt::render(&subject.shown_path(), &lines))
}

fn cost(lines: &[Line]) -> usize {
    lines.iter().map(Line::cost).sum()
}

/// Cuts code into pieces that leave half of a call for the questions.
fn chunks(lines: Vec<Line>, max_tokens: usize) -> Vec<Vec<Line>> {
    let (mut chunks, mut spent) = (Vec::<Vec<Line>>::new(), 0);
    for line in lines {
        let line = line.within(max_tokens / 2);
        spent += line.cost();
        match chunks.last_mut() {
            Some(chunk) if spent <= max_tokens / 2 => chunk.push(line),
            _ => {
                spent = line.cost();
                chunks.push(vec![line]);
            }
        }
    }
    chunks
}

pub async fn ask(
    question: &Question,
    part: &Part,
    caller: &mut Caller<'_>,
) -> Result<Claim, Failure> {
    let [yes, no] = CHOICES;
    let code = excerpt::render(&part.path, &part.lines);
    let Some(probability) = caller.choose(&question.after(&code), CHOICE_KEY, yes, no).await?
    else {
        return Ok(Claim::Unrated);
    };
    let mut is_old = false;
    if probability >= question.threshold
        && let Some(earlier) = &question.earlier
    {
        let before = caller.choose(&question.after(earlier), CHOICE_KEY, yes, no).await?;
        is_old = before.is_some_and(|before| before >= question.threshold);
    }
    Ok(Claim::Breach { probability, is_old })
}

pub fn verify(
    question: &Question,
    probability: f64,
    is_old: bool,
    evidence: &Evidence,
) -> Result<Finding, Rejection> {
    if probability < question.threshold {
        return Err("the model is not sure enough");
    }
    if is_old {
        return Err("the function did so before the change");
    }
    let text = evidence.text;
    let fault = question.rule.fault(text, text.trim(text.line_span(question.line)));
    Ok(Finding { probability: Some(probability), ..Finding::new(question.rule.rule, text, fault) })
}
