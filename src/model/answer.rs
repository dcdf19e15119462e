//! Reads the model's answer as it streams, and stops as soon as the rest cannot matter.

use std::ops::ControlFlow;

use serde_json::Value;

use super::failure::Failure;
use super::request::Request;
use super::task::{Claim, Part, Task};
use super::verify;

pub(super) const MAX_ANSWER_BYTES: usize = 64 << 10;

/// A piece of the answer, with the probability that the model gave it.
pub struct Token {
    pub text: String,
    /// `None` from a server that reports none; its verdicts are then taken as given.
    pub probability: Option<f64>,
}

pub struct Reader<'a> {
    request: &'a Request,
    parts: &'a [&'a Part],
    threshold: f64,
    json: PartialJson,
    pub tokens: usize,
}

impl<'a> Reader<'a> {
    pub fn new(request: &'a Request, parts: &'a [&'a Part], threshold: f64) -> Self {
        Self { request, parts, threshold, json: PartialJson::default(), tokens: 0 }
    }

    /// Takes the next token, and says whether to go on reading.
    pub fn push(&mut self, token: Token) -> ControlFlow<()> {
        self.tokens += 1;
        for c in token.text.chars() {
            self.json.push(c, token.probability.unwrap_or(1.0));
        }
        if self.json.is_over() || self.is_settled() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Whether the last slot is a verdict that can no longer become a finding.
    fn is_settled(&self) -> bool {
        let Some(last) = self.request.slots.last().filter(|_| self.json.depth == 2) else {
            return false;
        };
        let Some(answer) = self.json.so_far() else { return false };
        let verdict = &answer[&last.key];
        let Some(probability) = verdict["bug"].as_f64().or(verdict["misleads"].as_f64()) else {
            return false;
        };
        let is_hopeless = |quote| !verify::could_be_quoted(quote, self.parts[last.part]);
        probability == 0.0
            || probability < self.threshold
            || verdict["quote"].as_str().is_some_and(is_hopeless)
    }

    /// The claims by part, then by task.
    pub fn finish(self) -> Result<Vec<Vec<Claim>>, Failure> {
        let is_complete = (self.json.is_over() && self.json.depth == 0) || self.is_settled();
        let answer = self.json.so_far().filter(|_| is_complete).ok_or_else(|| {
            match self.json.text.trim() {
                "" if !self.json.is_invalid => {
                    Failure::bad_answer("was empty, as a thinking model's can be")
                }
                _ if self.json.is_invalid => {
                    Failure::bad_answer("was not the JSON that was asked for")
                }
                _ => Failure::bad_answer("was cut off"),
            }
        })?;
        let mut claims: Vec<_> =
            self.parts.iter().map(|part| vec![Claim::Nothing; part.tasks.len()]).collect();
        for slot in &self.request.slots {
            let claim = claim(&self.parts[slot.part].tasks[slot.task], &answer[&slot.key]);
            claims[slot.part][slot.task] =
                claim.ok_or_else(|| Failure::bad_answer("did not follow the schema"))?;
        }
        Ok(claims)
    }
}

fn claim(task: &Task, value: &Value) -> Option<Claim> {
    let text = |key: &str| value[key].as_str().unwrap_or_default().to_owned();
    Some(match task {
        Task::Translate { .. } | Task::Docstring { .. } => {
            Claim::Sentence(value.as_str()?.to_owned())
        }
        Task::Naming { .. } => match value["misleads"].as_f64()? {
            0.0 => Claim::Nothing,
            probability => Claim::Misleading { probability, better: text("better") },
        },
        Task::Review => match value["bug"].as_f64()? {
            0.0 => Claim::Nothing,
            probability => Claim::Bug { probability, quote: text("quote"), reason: text("reason") },
        },
    })
}

/// The start of a JSON object of strings and booleans, in which each `true` is replaced by its
/// probability and each `false` by 0. A number that the model states itself becomes `null`.
#[derive(Default)]
struct PartialJson {
    text: String,
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The bare word being read, with the probability of its first token.
    word: Option<(String, f64)>,
    is_invalid: bool,
    length: usize,
}

impl PartialJson {
    fn is_over(&self) -> bool {
        self.is_invalid || (self.depth == 0 && !self.text.is_empty())
    }

    fn push(&mut self, c: char, probability: f64) {
        if self.is_over() {
            return;
        }
        self.length += c.len_utf8();
        self.is_invalid =
            self.length > MAX_ANSWER_BYTES || (self.depth == 0 && c != '{' && !c.is_whitespace());
        if self.in_string {
            self.in_string = self.escaped || c != '"';
            self.escaped = !self.escaped && c == '\\';
            self.text.push(if c.is_control() { ' ' } else { c });
        } else if c.is_alphanumeric() || matches!(c, '.' | '-' | '+') {
            let (word, first) = self.word.get_or_insert((String::new(), probability));
            word.push(c);
            if let Some(value) = match word.as_str() {
                "true" => Some(first.clamp(1e-9, 1.0)),
                "false" => Some(0.0),
                _ => None,
            } {
                self.text.push_str(&value.to_string());
                self.word = None;
            }
        } else if !c.is_whitespace() {
            self.text.push_str(self.word.take().map_or("", |_| "null"));
            self.text.push(c);
            self.in_string = c == '"';
            self.depth =
                self.depth + usize::from(c == '{') - usize::from(c == '}' && self.depth > 0);
        }
    }

    /// The value with all that is open closed; `None` where that is no JSON, as after a key.
    fn so_far(&self) -> Option<Value> {
        let closed = format!(
            "{}{}{}",
            self.text,
            if self.in_string { "\"" } else { "" },
            "}".repeat(self.depth)
        );
        serde_json::from_str(&closed).ok().filter(|_| !self.is_invalid)
    }
}
