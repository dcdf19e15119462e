//! Small models invent. A claim becomes a finding or a suggestion only if the code bears it out.

use std::path::Path;

use super::task::{Claim, Part, Task};
use super::{docstring, naming, review, team, translate};
use crate::base::text::{Text, essence, plain};
use crate::prose::{self, HumanLanguage, SURELY_FOREIGN};
use crate::rules::Finding;
use crate::syntax::language::Language;

/// The stems of an answer's keys.
const STEMS: [&str; 5] = ["translation", "docstring", "naming", "bug", "fix"];
const INSTRUCTIONS: [&str; 4] = [" meaning of \"", "Describe `", "Judge the name `", "has one bug"];
/// A shorter sentence may stand in a prompt by chance.
const MIN_ECHO_LETTERS: usize = 30;

/// Why a claim is not believed.
pub type Rejection = &'static str;

pub enum Verified {
    Finding(Finding),
    /// Completes the parser's finding of that index.
    Suggestion {
        finding: usize,
        text: String,
    },
}

/// What a claim is held against.
pub struct Evidence<'a> {
    pub part: &'a Part,
    pub path: &'a Path,
    pub text: &'a Text,
    pub language: &'static Language,
    pub system: &'a str,
    pub threshold: f64,
    pub target_language: HumanLanguage,
}

/// `None` if the model claimed nothing.
pub fn verify(
    task: &Task,
    claim: &Claim,
    evidence: &Evidence,
) -> Option<Result<Verified, Rejection>> {
    let suggestion = |finding: usize| move |text| Verified::Suggestion { finding, text };
    Some(match (task, claim) {
        (Task::Translate { finding, passage, .. }, Claim::Sentence(answer)) => {
            translate::verify(answer, passage, evidence).map(suggestion(*finding))
        }
        (Task::Docstring { finding, name, .. }, Claim::Sentence(answer)) => {
            docstring::verify(answer, name, evidence).map(suggestion(*finding))
        }
        (Task::Naming { name, span }, Claim::Misleading { probability, better }) => {
            naming::verify(name, span, better, *probability, evidence).map(Verified::Finding)
        }
        (Task::Review, Claim::Bug { quote, fix, probability }) => {
            review::verify(quote, fix, *probability, evidence).map(Verified::Finding)
        }
        (Task::Team(question), Claim::Breach { probability, is_old }) => {
            team::verify(question, *probability, *is_old, evidence).map(Verified::Finding)
        }
        _ => return None,
    })
}

/// An answer in words, as one plain line.
pub(super) fn sentence(
    answer: &str,
    limit: usize,
    evidence: &Evidence,
) -> Result<String, Rejection> {
    let line = plain(answer);
    if essence(&line).is_empty() || (line.starts_with('{') && line.contains(':')) {
        return Err("it is no sentence");
    }
    if is_cut(answer, limit) {
        return Err("it ran into its limit");
    }
    if is_echo(&line, evidence.system) {
        return Err("it repeats the prompt");
    }
    if prose::foreignness(&line, evidence.target_language) >= SURELY_FOREIGN {
        return Err("it is in another language");
    }
    Ok(line)
}

fn is_echo(line: &str, system: &str) -> bool {
    let letters = |text: &str| essence(text).to_lowercase();
    let said = letters(line);
    let lower = line.to_lowercase();
    let names_a_key = |stem: &&str| {
        lower.split(stem).skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    STEMS.iter().any(names_a_key)
        || INSTRUCTIONS.iter().any(|words| line.contains(words))
        || system.split('"').any(|example| letters(example) == said)
        || (said.len() > MIN_ECHO_LETTERS && letters(system).contains(&said))
}

pub(super) fn is_cut(answer: &str, limit: usize) -> bool {
    answer.chars().count() >= limit && !answer.trim_end().ends_with(['.', '。'])
}
