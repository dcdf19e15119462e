//! Weighs the evidence that a short text is not in a given language.

use unicode_script::{Script, UnicodeScript};

use super::vocabulary::{self, LATIN};
use super::words::{is_latin, prose_words};
use super::{HumanLanguage, SURELY_FOREIGN};
use crate::base::text::listed;

/// The most that one word can count, so that a name or a loan word cannot decide alone.
const WORD_WEIGHT: f64 = 4.5;

/// Positive if the text is more likely in another language than in `target`; roughly in log odds.
pub fn foreignness(text: &str, target: HumanLanguage) -> f64 {
    let words = prose_words(text);
    let (latin, other): (Vec<&str>, Vec<&str>) =
        words.iter().partition(|word| word.chars().all(is_latin));
    let mut foreign_letters = 0;
    let mut own_letters = 0;
    // One letter alone is a symbol, as Greek ones are in formulas.
    for letter in other
        .iter()
        .filter(|word| word.chars().nth(1).is_some())
        .flat_map(|word| word.chars())
        .filter(|&c| !is_latin(c))
    {
        let weight = if matches!(letter.script(), Script::Han | Script::Hangul) { 3 } else { 1 };
        match letter.script() {
            Script::Common | Script::Inherited => {}
            script if scripts(target).contains(&script) => own_letters += weight,
            _ => foreign_letters += weight,
        }
    }
    let latin_letters: usize = latin.iter().map(|word| word.len()).sum();
    let own_latin = LATIN.iter().position(|&language| language == target);
    let among_latin = own_latin.map(|own| {
        (latin_evidence(&latin, own) + elision(text, target)) * confidence(text, &latin)
    });
    let is_quoted_in_a_sentence = among_latin
        .is_some_and(|evidence| evidence <= -2.0 * WORD_WEIGHT)
        && latin_letters > foreign_letters;
    if foreign_letters >= 3
        && foreign_letters * 2 >= latin_letters.max(own_letters)
        && !is_quoted_in_a_sentence
    {
        return 2.0 * SURELY_FOREIGN;
    }
    among_latin.unwrap_or(if own_letters == 0 && latin.len() >= 2 && !is_a_name(&latin) {
        SURELY_FOREIGN
    } else {
        0.0
    })
}

/// The evidence of a word such as `l'heure`, which only French and Italian have.
fn elision(text: &str, target: HumanLanguage) -> f64 {
    let is_elided = |word: &str| {
        word.split_once(['\'', '’']).is_some_and(|(article, rest)| {
            listed("l L d n s j c", article)
                && rest.len() > 2
                && rest.starts_with(char::is_lowercase)
        })
    };
    let counts = !matches!(target, HumanLanguage::French | HumanLanguage::Italian)
        && !text.contains(['"', '`']);
    if counts && text.split([' ', '(']).any(is_elided) { WORD_WEIGHT } else { 0.0 }
}

/// How far the words of a text can be believed: less if there is only one, or if they stand in
/// code.
fn confidence(text: &str, words: &[&str]) -> f64 {
    let telling: Vec<_> =
        words.iter().filter(|word| word.len() > 1 && word.contains(char::is_lowercase)).collect();
    let is_known = |word: &str| {
        !word.is_ascii()
            || (word.len() > 3 && vocabulary::listed_in(&word.to_lowercase()).is_some())
    };
    let marks = text.matches(['(', '{', '[', '<', '=', '|', '@', '_', ';', '%', '>', '`']).count();
    let is_lone = match telling[..] {
        [] => words.len() < 2,
        [only] => !is_known(only),
        _ => false,
    };
    (if is_lone { 0.5 } else { 1.0 })
        * (if marks >= 2 && marks * 3 > telling.len() { 0.4 } else { 1.0 })
}

fn scripts(language: HumanLanguage) -> &'static [Script] {
    match language {
        HumanLanguage::Russian => &[Script::Cyrillic],
        HumanLanguage::Chinese => &[Script::Han],
        HumanLanguage::Japanese => &[Script::Han, Script::Hiragana, Script::Katakana],
        HumanLanguage::Korean => &[Script::Hangul],
        _ => &[],
    }
}

/// The evidence for the likeliest language other than `LATIN[own]`.
fn latin_evidence(words: &[&str], own: usize) -> f64 {
    if is_a_name(words) {
        return 0.0;
    }
    let shouted = words.iter().all(|word| !word.contains(char::is_lowercase));
    let mut evidence = [0.0; 7];
    let mut unlisted = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for (position, word) in words.iter().enumerate().filter(|(_, word)| seen.insert(**word)) {
        let is_acronym = !word.contains(char::is_lowercase)
            && (!shouted
                || words.iter().filter(|word| word.len() > 2).count() < 2 && words.len() < 3);
        if is_acronym || (word.len() == 1 && *word != "y") {
            continue;
        }
        // A byte of an old encoding is most often this letter.
        let lower = word.to_lowercase().replace(char::REPLACEMENT_CHARACTER, "é");
        match vocabulary::listed_in(&lower) {
            Some(has) => {
                add(&mut evidence, has.map(|has| f64::from(u8::from(has)) * WORD_WEIGHT), own, 1.0)
            }
            // A capital inside a sentence is a German noun, or a name from anywhere.
            None => unlisted.push((
                if position > 0 && !shouted && word.starts_with(char::is_uppercase) {
                    0.5
                } else {
                    1.0
                },
                lower,
            )),
        }
    }
    let best = |evidence: &[f64; 7]| {
        (0..7).filter(|&index| index != own).map(|index| evidence[index]).fold(f64::MIN, f64::max)
    };
    // Most comments are settled by their small words, which spares the tables.
    if best(&evidence) < 0.0
        && words.iter().all(|word| word.is_ascii())
        && unlisted.len() as f64 * WORD_WEIGHT <= -3.0 * best(&evidence)
    {
        return best(&evidence);
    }
    for (weight, word) in unlisted.iter().take(40) {
        let accented = !word.is_ascii();
        let weight = match word.chars().count() {
            _ if accented && LATIN[own] == HumanLanguage::English => 1.6 * weight,
            // Short words that no list has are abbreviations.
            ..=3 => 0.3 * weight,
            _ if accented => *weight,
            // Programmers coin words that look like anything.
            _ => 0.8 * weight,
        };
        add(&mut evidence, vocabulary::likelihoods(word), own, weight);
    }
    best(&evidence)
}

fn add(evidence: &mut [f64; 7], likelihoods: [f64; 7], own: usize, weight: f64) {
    for (total, likelihood) in evidence.iter_mut().zip(likelihoods) {
        *total += weight * (likelihood - likelihoods[own]).clamp(-WORD_WEIGHT, WORD_WEIGHT);
    }
}

/// Whether the words are capitalised throughout, as those of a person or a place are.
fn is_a_name(words: &[&str]) -> bool {
    let is_particle = |word: &str| {
        listed(
            "de van von der den da di del dos la le d y and by et author auteur autor",
            &word.to_lowercase(),
        )
    };
    let capitalised = |word: &str| {
        word.starts_with(char::is_uppercase)
            && (word.len() == 1 || word.contains(char::is_lowercase))
    };
    let parts: Vec<_> = words.iter().filter(|word| !is_particle(word)).collect();
    let is_credit = parts.len() < words.len() && !words[0].starts_with(char::is_uppercase);
    (parts.len() >= 2 || is_credit)
        && parts
            .iter()
            .all(|word| capitalised(word) && vocabulary::listed_in(&word.to_lowercase()).is_none())
}

#[cfg(test)]
mod tests {
    use super::HumanLanguage::*;
    use super::*;

    #[test]
    fn short_and_unaccented_comments_are_foreign() {
        let comments = [
            "Calcul du total",
            "verifie les droits",
            "Vérification",
            "Devuelve el usuario",
            "Benutzer nicht gefunden",
            "Calcola il totale",
            "Retorna o valor do pedido",
            "Haal de gebruiker op",
            "Проверяем права",
            "计算总价",
            "ユーザーを取得する",
            "R\u{FFFD}cup\u{FFFD}re le panier",
        ];
        for comment in comments {
            assert!(
                foreignness(comment, English) >= SURELY_FOREIGN,
                "{comment}: {}",
                foreignness(comment, English)
            );
        }
    }

    #[test]
    fn english_names_and_symbols_are_not() {
        let comments = [
            "Constructor",
            "Sanitize input",
            "Parse de facto standard dates",
            "José García",
            "Miguel de Icaza",
            "Thanks to François Müller",
            "Shows \"Bonjour tout le monde\"",
            "angle θ in radians",
            "The word for Russian is русский in that locale",
        ];
        for comment in comments {
            assert!(
                foreignness(comment, English) < SURELY_FOREIGN,
                "{comment}: {}",
                foreignness(comment, English)
            );
        }
    }

    #[test]
    fn the_target_can_be_any_language() {
        assert!(foreignness("Apply the discount before tax", French) >= SURELY_FOREIGN);
        assert!(foreignness("Appliquer la remise avant la taxe", French) < 0.0);
        assert!(foreignness("Apply the discount", Japanese) >= SURELY_FOREIGN);
        assert!(foreignness("割引を適用する", Japanese) < SURELY_FOREIGN);
    }
}
