//! Tells the languages apart that are written in Latin letters.

use std::collections::HashSet;

use crate::base::text::listed;
use crate::prose::HumanLanguage;
use crate::prose::vocabulary::{self, LATIN};

/// The most that one word can count, so that a name or a loan word cannot decide alone.
pub(super) const WORD_WEIGHT: f64 = 4.5;

/// A capital inside a sentence is a German noun, or a name from anywhere.
const CAPITALISED_WEIGHT: f64 = 0.5;
/// English has no accents, so one speaks against it.
const ACCENT_AGAINST_ENGLISH_WEIGHT: f64 = 1.6;
/// Short words that no list has are abbreviations.
const ABBREVIATION_WEIGHT: f64 = 0.3;
const MAX_ABBREVIATION_CHARS: usize = 3;
/// Programmers coin words that look like anything.
const UNACCENTED_WEIGHT: f64 = 0.8;
/// One listed word of the target's outweighs this many words that no list has.
const UNLISTED_PER_LISTED: f64 = 3.0;
const MAX_UNLISTED_WORDS: usize = 40;

const LONE_WORD_CONFIDENCE: f64 = 0.5;
const CODE_CONFIDENCE: f64 = 0.4;
const CODE_MARKS: [char; 12] = ['(', '{', '[', '<', '=', '|', '@', '_', ';', '%', '>', '`'];
/// Prose has at least this many words for each of those marks.
const WORDS_PER_MARK: usize = 3;

/// The longest word that shows nothing: in capitals an acronym, after an apostrophe an ending.
const SHORT_WORD_BYTES: usize = 2;
const ELIDED_WORDS: &str = "l L d n s j c";
/// The small words in and before people's names.
const NAME_PARTICLES: &str =
    "de van von der den da di del dos la le d y and by et author auteur autor";

/// The evidence that a text, with these words, is in another language than `LATIN[own]`.
pub(super) fn foreignness(text: &str, words: &[&str], own: usize) -> f64 {
    let elision = if has_foreign_elision(text, LATIN[own]) { WORD_WEIGHT } else { 0.0 };
    (evidence_of_words(words, own) + elision) * confidence(text, words)
}

/// For each of [`LATIN`], how much likelier it is than the one at `own`.
struct Evidence {
    own: usize,
    totals: [f64; LATIN.len()],
}

impl Evidence {
    fn add(&mut self, likelihoods: [f64; LATIN.len()], weight: f64) {
        let own = likelihoods[self.own];
        for (total, likelihood) in self.totals.iter_mut().zip(likelihoods) {
            *total += weight * (likelihood - own).clamp(-WORD_WEIGHT, WORD_WEIGHT);
        }
    }

    fn of_likeliest_other(&self) -> f64 {
        let others = (0..LATIN.len()).filter(|&index| index != self.own);
        others.map(|index| self.totals[index]).fold(f64::MIN, f64::max)
    }
}

fn evidence_of_words(words: &[&str], own: usize) -> f64 {
    if is_a_name(words) {
        return 0.0;
    }
    let is_shouted = words.iter().all(|word| !word.contains(char::is_lowercase));
    let capitals_are_words = is_shouted && makes_a_phrase(words);
    let mut evidence = Evidence { own, totals: Default::default() };
    let (mut seen, mut unlisted) = (HashSet::new(), Vec::new());
    for (position, &word) in words.iter().enumerate() {
        let is_acronym = !word.contains(char::is_lowercase) && !capitals_are_words;
        // Of the single letters, only Spanish `y` is surely a word.
        let is_symbol = word.len() == 1 && word != "y";
        if is_acronym || is_symbol || !seen.insert(word) {
            continue;
        }
        // A byte of an old encoding is most often this letter.
        let lower = word.to_lowercase().replace(char::REPLACEMENT_CHARACTER, "é");
        if let Some(lists) = vocabulary::listed_in(&lower) {
            evidence.add(lists.map(|has| if has { WORD_WEIGHT } else { 0.0 }), 1.0);
        } else if position > 0 && !is_shouted && word.starts_with(char::is_uppercase) {
            unlisted.push((lower, CAPITALISED_WEIGHT));
        } else {
            unlisted.push((lower, 1.0));
        }
    }
    // Most comments are settled by their small words, which spares the tables.
    let so_far = evidence.of_likeliest_other();
    let is_outweighed = unlisted.len() as f64 * WORD_WEIGHT <= -UNLISTED_PER_LISTED * so_far;
    if so_far < 0.0 && is_outweighed && words.iter().all(|word| word.is_ascii()) {
        return so_far;
    }
    for (word, weight) in unlisted.iter().take(MAX_UNLISTED_WORDS) {
        evidence.add(vocabulary::likelihoods(word), spelling_weight(word, LATIN[own]) * weight);
    }
    evidence.of_likeliest_other()
}

/// Three words, or two that are not short.
fn makes_a_phrase(words: &[&str]) -> bool {
    match words {
        [] | [_] => false,
        [first, second] => first.len() > SHORT_WORD_BYTES && second.len() > SHORT_WORD_BYTES,
        _ => true,
    }
}

/// How much the letters of a word that no list has can count.
fn spelling_weight(word: &str, target: HumanLanguage) -> f64 {
    let is_accented = !word.is_ascii();
    if is_accented && target == HumanLanguage::English {
        return ACCENT_AGAINST_ENGLISH_WEIGHT;
    }
    if word.chars().count() <= MAX_ABBREVIATION_CHARS {
        return ABBREVIATION_WEIGHT;
    }
    if is_accented { 1.0 } else { UNACCENTED_WEIGHT }
}

/// Whether the text has a word such as `l'heure`, which only French and Italian have.
fn has_foreign_elision(text: &str, target: HumanLanguage) -> bool {
    if matches!(target, HumanLanguage::French | HumanLanguage::Italian) {
        return false;
    }
    // It may stand in a quotation.
    if text.contains(['"', '`']) {
        return false;
    }
    text.split([' ', '(']).any(is_elided)
}

fn is_elided(word: &str) -> bool {
    let Some((article, rest)) = word.split_once(['\'', '’']) else { return false };
    listed(ELIDED_WORDS, article)
        && rest.len() > SHORT_WORD_BYTES
        && rest.starts_with(char::is_lowercase)
}

/// How far the words of a text can be believed: less if there is only one, or if they stand in
/// code.
fn confidence(text: &str, words: &[&str]) -> f64 {
    let telling: Vec<_> =
        words.iter().filter(|word| word.len() > 1 && word.contains(char::is_lowercase)).collect();
    let is_lone = match telling[..] {
        [] => words.len() <= 1,
        [only] => !tells_alone(only),
        _ => false,
    };
    let mut confidence = if is_lone { LONE_WORD_CONFIDENCE } else { 1.0 };
    let marks = text.matches(CODE_MARKS).count();
    if marks > 1 && marks * WORDS_PER_MARK > telling.len() {
        confidence *= CODE_CONFIDENCE;
    }
    confidence
}

fn tells_alone(word: &str) -> bool {
    !word.is_ascii() || (word.len() > MAX_ABBREVIATION_CHARS && is_common(word))
}

fn is_common(word: &str) -> bool {
    vocabulary::listed_in(&word.to_lowercase()).is_some()
}

/// Whether the words are capitalised throughout, as those of a person or a place are.
pub(super) fn is_a_name(words: &[&str]) -> bool {
    let parts: Vec<_> =
        words.iter().filter(|word| !listed(NAME_PARTICLES, &word.to_lowercase())).collect();
    // As in "by Maria".
    let is_credit = parts.len() < words.len() && !words[0].starts_with(char::is_uppercase);
    if parts.len() <= 1 && !is_credit {
        return false;
    }
    parts.iter().all(|word| is_capitalised(word) && !is_common(word))
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && (word.len() == 1 || word.contains(char::is_lowercase))
}
