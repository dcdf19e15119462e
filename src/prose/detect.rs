//! Weighs the evidence that a short text is not in a given language.

mod latin;

use unicode_script::{Script, UnicodeScript};

use super::vocabulary::LATIN;
use super::words::{is_latin, prose_words};
use super::{HumanLanguage, SURELY_FOREIGN};
use latin::WORD_WEIGHT;

/// Fewer letters of another script than this are symbols.
const MIN_FOREIGN_LETTERS: usize = 3;
/// A Chinese or Korean sign says as much as this many letters.
const LETTERS_IN_A_SIGN: usize = 3;
/// With two words' worth of evidence for the target, a text is a sentence in it.
const SURELY_OWN: f64 = -2.0 * WORD_WEIGHT;
/// Another script leaves no doubt.
const IN_ANOTHER_SCRIPT: f64 = 2.0 * SURELY_FOREIGN;

/// Positive if the text is more likely in another language than in `target`; roughly in log odds.
pub fn foreignness(text: &str, target: HumanLanguage) -> f64 {
    let (latin_words, other_words): (Vec<&str>, Vec<&str>) =
        prose_words(text).into_iter().partition(|word| word.chars().all(is_latin));
    let letters = Letters::count(&latin_words, &other_words, target);
    let Some(own) = LATIN.iter().position(|&language| language == target) else {
        if letters.are_foreign() {
            return IN_ANOTHER_SCRIPT;
        }
        let is_latin_prose = latin_words.len() > 1 && !latin::is_a_name(&latin_words);
        return if letters.own == 0 && is_latin_prose { SURELY_FOREIGN } else { 0.0 };
    };
    let evidence = latin::foreignness(text, &latin_words, own);
    let is_quoted_in_a_sentence = evidence <= SURELY_OWN && letters.latin > letters.foreign;
    if letters.are_foreign() && !is_quoted_in_a_sentence {
        return IN_ANOTHER_SCRIPT;
    }
    evidence
}

/// How much of a text is in Latin letters, in the target's other scripts, and in any others.
struct Letters {
    latin: usize,
    own: usize,
    foreign: usize,
}

impl Letters {
    fn count(latin_words: &[&str], other_words: &[&str], target: HumanLanguage) -> Self {
        let latin = latin_words.iter().map(|word| word.len()).sum();
        let mut letters = Self { latin, own: 0, foreign: 0 };
        // One letter alone is a symbol, as Greek ones are in formulas.
        let words = other_words.iter().filter(|word| word.chars().nth(1).is_some());
        for letter in words.flat_map(|word| word.chars()).filter(|&c| !is_latin(c)) {
            let script = letter.script();
            let weight = match script {
                Script::Common | Script::Inherited => continue,
                Script::Han | Script::Hangul => LETTERS_IN_A_SIGN,
                _ => 1,
            };
            if scripts(target).contains(&script) {
                letters.own += weight;
            } else {
                letters.foreign += weight;
            }
        }
        letters
    }

    /// Whether a foreign script has at least half as many letters as any other.
    fn are_foreign(&self) -> bool {
        self.foreign >= MIN_FOREIGN_LETTERS && self.foreign * 2 >= self.latin.max(self.own)
    }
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
