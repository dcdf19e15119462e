//! The translation of a foreign comment.

use serde_json::Value;

use super::task::{Part, Task};
use super::verify::{Evidence, Rejection, sentence};
use crate::base::text::{essence, is_word_char};
use crate::config::Term;
use crate::llm;
use crate::prose::{self, HumanLanguage, Passage, SURELY_FOREIGN};

/// The longest passage that is sent for translation. A grammar cannot bound a much longer answer.
pub const MAX_PASSAGE_CHARS: usize = 800;

/// The longest translation that is accepted for a passage.
pub fn max_chars(passage: &str) -> usize {
    (passage.len() * 2 + 40).min(2 * MAX_PASSAGE_CHARS)
}

pub fn key(number: usize) -> String {
    format!("translation{number}")
}

pub fn field(number: usize, passage: &Passage) -> (String, Value) {
    (key(number), llm::string(max_chars(&passage.text)))
}

pub fn instruction(
    number: usize,
    passage: &Passage,
    terms: &[Term],
    target: HumanLanguage,
) -> String {
    let glossary = glossary_line(terms);
    format!("{glossary}Give the {target} meaning of \"{}\" ({}).", passage.text, key(number))
}

/// The line that goes before a passage to translate; nothing, if it has no term of the glossary.
pub fn glossary_line(terms: &[Term]) -> String {
    if terms.is_empty() {
        return String::new();
    }
    let mut entries = Vec::new();
    for Term { word, meaning, is_sure } in terms {
        let means = if *is_sure { "means" } else { "may mean" };
        entries.push(format!("\"{word}\" {means} \"{meaning}\""));
    }
    format!("Glossary: {}.\n", entries.join(", "))
}

pub fn verify(answer: &str, passage: &Passage, evidence: &Evidence) -> Result<String, Rejection> {
    let original = &*passage.text;
    let translation = sentence(answer, max_chars(original), evidence)?;
    let foreignness = |text| prose::foreignness(text, evidence.target_language);
    if essence(&translation).to_lowercase() == essence(original).to_lowercase()
        || foreignness(&translation) >= foreignness(original).min(SURELY_FOREIGN) - 1.0
    {
        return Err("it is not translated");
    }
    if translation.chars().count() * 3 < original.chars().count() {
        return Err("it is too short");
    }
    if !prose::code_words(original).all(|word| translation.contains(word)) {
        return Err("it loses a name or a number");
    }
    if is_about_another(&translation, original, evidence.part) {
        return Err("it is about another comment");
    }
    Ok(translation)
}

/// Whether a translation has an identifier, acronym or number from another comment of the call, and
/// not from its own.
fn is_about_another(translation: &str, original: &str, part: &Part) -> bool {
    let is_acronym =
        |word: &&str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    let marks = |text: &str| -> Vec<String> {
        let acronyms = text.split(|c| !is_word_char(c)).filter(is_acronym);
        prose::code_words(text).chain(acronyms).map(str::to_lowercase).collect()
    };
    let own = original.to_lowercase();
    let added: Vec<_> = marks(translation).into_iter().filter(|mark| !own.contains(mark)).collect();
    part.tasks.iter().any(|task| {
        let Task::Translate { passage, .. } = task else { return false };
        marks(&passage.text).iter().any(|mark| added.contains(mark))
    })
}
