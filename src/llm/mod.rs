//! A prompt goes to a model server, and JSON with its probabilities comes back. Nothing here knows
//! of code.

pub mod answer;
pub mod client;
pub mod failure;
pub mod gate;
pub mod health;
mod ollama;
mod openai;
mod wire;

use serde_json::{Map, Value, json};

/// What a tokenizer would take for the start or the end of a turn.
const CONTROL_TOKENS: &str =
    "<| <｜ </s> <s> <start_of_turn> <end_of_turn> <think> </think> [INST] [/INST]";
/// How many of the likeliest tokens are asked for at each step.
const RIVALS: usize = 5;

pub struct Prompt {
    pub system: String,
    pub text: String,
    pub schema: Value,
    /// The most tokens that a complete answer can need.
    pub max_tokens: usize,
    /// Whether to ask which other tokens were likely, for which a server sorts all at each step.
    pub wants_rivals: bool,
}

impl Prompt {
    /// The answer is an object with these fields, in this order.
    pub fn new(system: &str, text: &str, fields: Vec<(String, Value)>, max_tokens: usize) -> Self {
        let mut text = text.to_owned();
        for token in CONTROL_TOKENS.split(' ') {
            text = text.replace(token, &format!("{} {}", &token[..1], &token[1..]));
        }
        let (system, schema) = (system.to_owned(), object(fields));
        Self { system, text, schema, max_tokens, wants_rivals: false }
    }

    fn rivals(&self) -> usize {
        if self.wants_rivals { RIVALS } else { 0 }
    }
}

pub fn object(fields: Vec<(String, Value)>) -> Value {
    let properties = Map::from_iter(fields);
    let required: Vec<_> = properties.keys().cloned().collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

pub fn string(max_chars: usize) -> Value {
    json!({"type": "string", "maxLength": max_chars})
}

pub fn one_of(choices: &[&str]) -> Value {
    json!({"type": "string", "enum": choices})
}
