//! A JSON object as it streams in, with the probabilities of its tokens.

use serde_json::Value;

use super::failure::Failure;
use crate::base::text::without_spaces;

const MAX_ANSWER_BYTES: usize = 64 << 10;
const THINKING: (&str, &str) = ("<think>", "</think>");
/// A model that mostly wanted to write neither of two choices is not sure of the likelier one.
const MIN_CHANCE_OF_CHOICES: f64 = 0.5;
const FENCE: &str = "```json";

#[derive(Default)]
pub struct Token {
    pub text: String,
    /// `None` if the server reported none that can be believed.
    pub probability: Option<f64>,
    /// The likeliest tokens for this place, this one among them, if the server reported them.
    pub rivals: Vec<(String, f64)>,
    /// Whether the server sent it as the model's thinking.
    pub is_thought: bool,
}

impl Token {
    /// How likely the model was to write here a token that passes a test.
    fn chance_of(&self, passes: impl Fn(&str) -> bool) -> Option<f64> {
        let own = self.probability?;
        if self.rivals.is_empty() {
            return Some(if passes(&self.text) { own } else { 1.0 - own });
        }
        let passing = self.rivals.iter().filter(|(text, _)| passes(text));
        Some(passing.fold(0.0, |sum, (_, probability)| sum + probability))
    }
}

#[derive(Default)]
pub struct Answer {
    /// What came before the object, without finished thoughts.
    preamble: String,
    json: String,
    /// Each with the place in `json` where it ends.
    tokens: Vec<(usize, Token)>,
    depth: usize,
    in_string: bool,
    escaped: bool,
    is_invalid: bool,
}

impl Answer {
    pub(super) fn push(&mut self, token: Token) {
        for c in token.text.chars() {
            if self.is_over() {
                break;
            }
            self.is_invalid = self.preamble.len() + self.json.len() > MAX_ANSWER_BYTES;
            if self.depth > 0 || (c == '{' && !self.preamble.starts_with(THINKING.0)) {
                self.push_json(c);
            } else {
                self.push_preamble(c);
            }
        }
        if !self.json.is_empty() {
            self.tokens.push((self.json.len(), token));
        }
    }

    /// Some servers let a code fence or an empty thought through the schema.
    fn push_preamble(&mut self, c: char) {
        if !c.is_whitespace() {
            self.preamble.push(c.to_ascii_lowercase());
        }
        if self.preamble.ends_with(THINKING.1) {
            self.preamble.clear();
        }
        let text = &*self.preamble;
        self.is_invalid |= !text.starts_with(THINKING.0)
            && ![THINKING.0, THINKING.1, FENCE].iter().any(|mark| mark.starts_with(text));
    }

    fn push_json(&mut self, c: char) {
        // A grammar may let a line break into a string.
        self.json.push(if c.is_control() { ' ' } else { c });
        if self.in_string {
            self.in_string = self.escaped || c != '"';
            self.escaped = !self.escaped && c == '\\';
            return;
        }
        match c {
            '"' => self.in_string = true,
            '{' => self.depth += 1,
            '}' => self.depth -= 1,
            _ => {}
        }
    }

    pub(super) fn is_complete(&self) -> bool {
        self.depth == 0 && !self.json.is_empty()
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_invalid || self.is_complete()
    }

    /// Ends an answer whose rest is not wanted.
    pub(super) fn close(&mut self) {
        if self.escaped {
            self.json.pop();
        }
        if self.in_string {
            self.json.push('"');
        }
        self.json += &"}".repeat(std::mem::take(&mut self.depth));
    }

    pub fn value(&self) -> Result<Value, Failure> {
        let problem = match serde_json::from_str(&self.json) {
            Ok(value) => return Ok(value),
            Err(_) if self.is_over() => "was not the JSON that was asked for",
            Err(_) if self.json.is_empty() => {
                "was empty, as that of a model that must think can be"
            }
            Err(_) => "was cut off",
        };
        Err(Failure::bad_answer(problem))
    }

    /// The JSON from the start of a field's value on, and its place.
    pub fn written_from(&self, key: &str) -> Option<(usize, &str)> {
        let (_, rest) = self.json.split_once(&format!("\"{key}\""))?;
        let value = rest.trim_start().strip_prefix(':')?.trim_start();
        Some((self.json.len() - value.len(), value))
    }

    /// The token that holds a place, and what of it comes before that place.
    pub fn token_at(&self, place: usize) -> Option<(&Token, &str)> {
        let index = self.tokens.partition_point(|(end, _)| *end <= place);
        let start = index.checked_sub(1).map_or(0, |before| self.tokens[before].0);
        Some((&self.tokens.get(index)?.1, self.json.get(start..place)?))
    }

    pub fn tokens(&self) -> impl ExactSizeIterator<Item = &Token> {
        self.tokens.iter().map(|(_, token)| token)
    }

    /// A field's text, also while it is being written.
    pub fn string_so_far(&self, key: &str) -> Option<String> {
        let (_, written) = self.written_from(key)?;
        let closed = format!("{written}\"");
        serde_json::Deserializer::from_str(&closed).into_iter().next()?.ok()
    }

    /// Whether a field's value has passed the place where two choices part.
    pub fn has_chosen(&self, key: &str, a: &str, b: &str) -> bool {
        self.place_of(key, Fork::new(a, b).shared).is_some()
    }

    /// How far the model preferred `wanted` to `other` as the value of a field, at the token where
    /// the two part.
    pub fn preference(&self, key: &str, wanted: &str, other: &str) -> Option<f64> {
        let fork = Fork::new(wanted, other);
        let Some(place) = self.place_of(key, fork.shared) else { return Some(0.0) };
        let (token, agreed) = self.token_at(place)?;
        let chance = |choice| token.chance_of(|text| fork.taken_by(text, agreed) == Some(choice));
        let (for_it, against) = (chance(0)?, chance(1)?);
        Some(for_it / (for_it + against).max(MIN_CHANCE_OF_CHOICES))
    }

    /// Where a field's value has come after so many characters that are not blank.
    fn place_of(&self, key: &str, characters: usize) -> Option<usize> {
        let (start, written) = self.written_from(key)?;
        let mut solid = written.char_indices().filter(|(_, c)| !c.is_whitespace());
        Some(start + solid.nth(characters)?.0)
    }
}

/// Two texts as JSON strings, without their blanks.
struct Fork {
    /// How many characters they start with alike.
    shared: usize,
    rests: [String; 2],
}

impl Fork {
    fn new(a: &str, b: &str) -> Self {
        let texts = [a, b].map(|text| without_spaces(&Value::from(text).to_string()));
        let shared = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
        Self { shared, rests: texts.map(|text| text.chars().skip(shared).collect()) }
    }

    /// Which of the two a token leads to, if it is written in place of one that starts with
    /// `agreed`. "Yes" leads where "yes" does.
    fn taken_by(&self, token: &str, agreed: &str) -> Option<usize> {
        let token = without_spaces(token);
        let next = token.strip_prefix(&without_spaces(agreed)).filter(|it| !it.is_empty())?;
        let leading = |next: &str| {
            self.rests.iter().position(|rest| rest.starts_with(next) || next.starts_with(rest))
        };
        leading(next).or_else(|| leading(&next.to_lowercase()))
    }
}
