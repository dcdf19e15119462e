//! One sentence for a declaration that has no documentation.

use serde_json::Value;

use super::task::Part;
use super::verify::{Evidence, Rejection, is_cut, sentence};
use crate::base::text::essence;
use crate::llm;
use crate::prose::{self, HumanLanguage};

const MAX_CHARS: usize = 100;
pub const ANSWER_TOKENS: usize = 64;

pub fn key(number: usize) -> String {
    format!("docstring{number}")
}

pub fn field(number: usize) -> (String, Value) {
    (key(number), llm::string(MAX_CHARS))
}

pub fn instruction(number: usize, name: &str, target: HumanLanguage) -> String {
    format!("Describe `{name}` in {target} ({}).", key(number))
}

pub fn verify(mut answer: &str, name: &str, evidence: &Evidence) -> Result<String, Rejection> {
    // A model that runs on into the limit has often finished one sentence.
    if is_cut(answer, MAX_CHARS)
        && let Some(stop) = answer.find(". ")
    {
        answer = &answer[..=stop];
    }
    let docstring = sentence(answer, MAX_CHARS, evidence)?;
    if !is_statement(&docstring, evidence.part) || essence(&docstring) == essence(name) {
        return Err("it only asks, or repeats the code");
    }
    Ok(docstring)
}

/// Whether text says something in words, rather than asking or repeating code.
fn is_statement(text: &str, part: &Part) -> bool {
    let words = prose::prose_words(text);
    let has_words =
        words.len() >= 2 || words.iter().any(|word| !word.is_ascii() && word.chars().count() > 3);
    let bare_text = essence(text);
    has_words
        && !text.ends_with('?')
        && !part.lines.iter().any(|line| {
            essence(&line.text).contains(&bare_text) && !line.text.starts_with(['/', '#'])
        })
}
