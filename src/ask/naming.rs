//! Whether a new name misleads.

use serde_json::{Value, json};

use super::task::Claim;
use super::verify::{Evidence, Rejection};
use crate::base::text::{Span, essence, is_word_char};
use crate::llm::answer::Answer;
use crate::llm::{object, string};
use crate::rules::{Fault, Finding, misleading_name};
use crate::syntax::case::{self, Case};

const MAX_NAME_CHARS: usize = 60;
pub const ANSWER_TOKENS: usize = 32;

fn key(number: usize) -> String {
    format!("naming{number}")
}

/// A "no" ends its object, so that it costs no further tokens.
pub fn field(number: usize) -> (String, Value) {
    let verdict = |it: bool| ("misleads".to_owned(), json!({"type": "boolean", "enum": [it]}));
    let yes = object(vec![verdict(true), ("better".to_owned(), string(MAX_NAME_CHARS))]);
    (key(number), json!({"anyOf": [object(vec![verdict(false)]), yes]}))
}

pub fn instruction(number: usize, name: &str) -> String {
    format!("Judge the name `{name}` ({}).", key(number))
}

pub fn claim(number: usize, value: &Value, answer: &Answer) -> Option<Claim> {
    let verdict = &value[key(number)];
    if !verdict["misleads"].as_bool()? {
        return Some(Claim::Nothing);
    }
    let (start, written) = answer.written_from(&key(number))?;
    let (token, _) = answer.token_at(start + written.find("true")?)?;
    let better = verdict["better"].as_str()?.to_owned();
    Some(
        token
            .probability
            .map_or(Claim::Unrated, |probability| Claim::Misleading { probability, better }),
    )
}

pub fn verify(
    name: &str,
    span: &Span,
    better: &str,
    probability: f64,
    evidence: &Evidence,
) -> Result<Finding, Rejection> {
    if probability < evidence.threshold {
        return Err("the model is not sure enough");
    }
    let better =
        better_name(name, better, evidence).ok_or("its better name is none, or is taken")?;
    let fault = Fault::new(span.clone(), name, format!("`{name}` does not say what it does"));
    let fault = Fault { suggestion: Some(better), ..fault };
    let finding = Finding::new(&misleading_name::RULE, evidence.text, fault);
    Ok(Finding { probability: Some(probability), ..finding })
}

/// The proposed name in the old one's case, if it is a name that the file does not use yet.
fn better_name(name: &str, better: &str, evidence: &Evidence) -> Option<String> {
    let (_, core, _) = case::split(better.trim());
    let is_name = core.starts_with(char::is_alphabetic)
        && core.chars().all(is_word_char)
        && (3..MAX_NAME_CHARS).contains(&core.len());
    let source = String::from_utf8_lossy(evidence.text.bytes());
    let has_word = |text: &str| {
        text.split(|c| !is_word_char(c))
            .any(|word| essence(word).eq_ignore_ascii_case(&essence(core)))
    };
    if !is_name || has_word(&source) || has_word(evidence.system) || has_word(&evidence.part.path) {
        return None;
    }
    // One small word fits two cases, and the file's other names then decide.
    let leans_snake = source
        .split(|c| !is_word_char(c))
        .map(|word| i64::from(word.contains('_')) - i64::from(case::has_hump(word)))
        .sum::<i64>()
        > 0;
    let order = if leans_snake {
        [Case::Snake, Case::Pascal, Case::Camel]
    } else {
        [Case::Camel, Case::Pascal, Case::Snake]
    };
    let (head, _, tail) = case::split(name);
    Some(format!(
        "{head}{}{tail}",
        order
            .into_iter()
            .find(|case| case.fits(name))
            .map_or(core.to_owned(), |case| case.apply(core))
    ))
}
