//! `[glossary]`: what a project's own words mean, for the translations.

mod certainty;
mod english;

use std::collections::BTreeMap;

use serde::Deserialize;
use unicode_script::{Script, UnicodeScript};

use crate::base::text::{is_word_char, plain};

const MAX_ENTRY_CHARS: usize = 100;

/// How words are inflected: an ending, and what can take its place. Accents are left out.
const INFLECTIONS: [(&str, &str); 12] = [
    ("", "s x e es n en"),
    ("al", "aux ais"),
    ("ail", "aux"),
    ("er", "e es ee ees ent ez ons ant"),
    ("e", "er ent i"),
    ("ar", "a an ado ada ados adas"),
    ("en", "t et te"),
    ("a", "e"),
    ("o", "i"),
    ("ao", "oes"),
    ("z", "ces"),
    ("y", "ies"),
];

/// A shorter word is matched as it stands, since an ending would make another word of it.
const MIN_INFLECTED_CHARS: usize = 3;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<String, String>")]
pub struct Glossary {
    /// The terms with their folded words, those with the most words first.
    entries: Vec<(Vec<String>, Term)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub word: String,
    pub meaning: String,
    /// False where the text may have another word, as `porte` is for `port`.
    pub is_sure: bool,
}

impl TryFrom<BTreeMap<String, String>> for Glossary {
    type Error = String;

    fn try_from(table: BTreeMap<String, String>) -> Result<Self, String> {
        let mut entries = Vec::new();
        for (word, meaning) in table {
            let is_usable = |text: &str| {
                !folded_words(text).is_empty() && text.chars().count() <= MAX_ENTRY_CHARS
            };
            if !is_usable(&word) || !is_usable(&meaning) {
                return Err(format!(
                    "glossary entry `{word}`: a term and its meaning each need a word, and at \
                     most {MAX_ENTRY_CHARS} characters"
                ));
            }
            entries.push((
                folded_words(&word),
                Term { word: plain(&word), meaning: plain(&meaning), is_sure: true },
            ));
        }
        entries.sort_by_key(|(words, _)| std::cmp::Reverse(words.len()));
        Ok(Self { entries })
    }
}

impl Glossary {
    /// The terms that a text has, in any case or number. One that stands only inside a longer term
    /// does not count.
    pub fn terms_in(&self, text: &str) -> Vec<Term> {
        let spelled = lower_words(text);
        let mut words: Vec<_> = spelled.iter().map(|word| folded(word)).collect();
        let mut found = Vec::new();
        for (wanted, term) in &self.entries {
            let is_term =
                |run: &[String]| run.iter().zip(wanted).all(|(word, base)| is_form_of(word, base));
            let starts: Vec<_> = words
                .windows(wanted.len())
                .enumerate()
                .filter(|(_, run)| is_term(run))
                .map(|(start, _)| start)
                .collect();
            if starts.is_empty() {
                continue;
            }
            let is_sure = match &lower_words(&term.word)[..] {
                [only] => starts.iter().any(|&start| certainty::is_sure(only, &spelled, start)),
                _ => true,
            };
            found.push(Term { is_sure, ..term.clone() });
            if wanted.len() > 1 {
                for start in starts {
                    words[start..start + wanted.len()].fill(String::new());
                }
            }
        }
        found
    }
}

impl Term {
    /// Whether a translation has a word of this term's meaning, in some form.
    pub fn is_used_in(&self, translation: &str) -> bool {
        let translation = folded_words(translation).join(" ");
        let words = folded_words(&self.meaning);
        // Small words, as in "to follow up", are in any sentence.
        let shortest = words
            .iter()
            .map(|word| word.chars().count())
            .max()
            .unwrap_or(0)
            .min(english::STEM_CHARS);
        let mut telling = words.iter().filter(|word| word.chars().count() >= shortest);
        telling.any(|word| english::has_form_of(&translation, word))
    }
}

fn is_form_of(word: &str, base: &str) -> bool {
    match base.chars().next().map(|c| c.script()) {
        // No blank sets a word apart from its neighbours or its particles.
        Some(Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul | Script::Thai) => {
            word.contains(base)
        }
        _ if word == base => true,
        _ if base.chars().count() < MIN_INFLECTED_CHARS => false,
        Some(Script::Latin) => is_inflected(word, base),
        // Cases change the last vowel and add a few letters.
        _ => {
            let stem = base.trim_end_matches(|c| "аеиоыьяй".contains(c));
            word.strip_prefix(stem).is_some_and(|ending| ending.chars().count() <= 3)
        }
    }
}

fn is_inflected(word: &str, base: &str) -> bool {
    // A term in -s may be a plural itself, and takes no ending: `devise` is no form of `devis`.
    if let Some(singular) = base.strip_suffix('s') {
        return word == singular && singular.len() >= MIN_INFLECTED_CHARS;
    }
    INFLECTIONS.iter().any(|(ending, others)| {
        let other = base.strip_suffix(ending).and_then(|stem| word.strip_prefix(stem));
        other.is_some_and(|other| crate::base::text::listed(others, other))
    })
}

fn lower_words(text: &str) -> Vec<String> {
    let is_break = |c: char| !is_word_char(c) && !('\u{300}'..='\u{36F}').contains(&c);
    text.split(is_break).filter(|word| word.contains(is_word_char)).map(str::to_lowercase).collect()
}

fn folded_words(text: &str) -> Vec<String> {
    lower_words(text).iter().map(|word| folded(word)).collect()
}

/// A word without its accents, which comments often leave out.
fn folded(word: &str) -> String {
    let mut folded = String::new();
    for c in word.chars() {
        match c {
            'à'..='å' => folded.push('a'),
            'ç' => folded.push('c'),
            'è'..='ë' => folded.push('e'),
            'ì'..='ï' => folded.push('i'),
            'ñ' => folded.push('n'),
            'ò'..='ö' => folded.push('o'),
            'ù'..='ü' => folded.push('u'),
            'œ' => folded.push_str("oe"),
            'ß' => folded.push_str("ss"),
            '\u{300}'..='\u{36F}' => {}
            _ => folded.push(c),
        }
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(terms: &[&str], text: &str) -> Vec<String> {
        let table: BTreeMap<_, _> =
            terms.iter().map(|term| ((*term).to_owned(), "meaning".to_owned())).collect();
        Glossary::try_from(table)
            .unwrap()
            .terms_in(text)
            .into_iter()
            .map(|term| term.word)
            .collect()
    }

    #[test]
    fn a_term_is_found_in_any_of_its_forms() {
        let forms = [
            ("avoir", "Annule l'Avoir"),
            ("avoir", "Liste d’avoirs."),
            ("échéance", "les ECHEANCES"),
            ("échéance", "l'e\u{301}che\u{301}ance"),
            ("relancer", "pas encore relancée"),
            ("bon de commande", "les bons de commande"),
            ("main d'oeuvre", "la main-d'œuvre"),
            ("bail", "les baux"),
            ("congés payés", "un congé payé"),
            ("Gutschrift", "alle Gutschriften"),
            ("fattura", "le fatture"),
            ("накладная", "по накладной"),
            ("发票", "计算发票总价"),
        ];
        for (term, text) in forms {
            assert_eq!(found(&[term], text), [term], "{text}");
        }
    }

    #[test]
    fn a_word_that_may_be_another_is_not_sure() {
        let cases = [
            ("régler", "La règle est appliquée", false),
            ("régler", "Règles de calcul", false),
            ("régler", "Le client a déjà réglé", true),
            ("régler", "Il faut régler la facture", true),
            ("relancer", "Relance le client", true),
            ("port", "On ferme la porte", false),
            ("port", "Ajoute les frais de port", true),
            ("avoir", "Il faut avoir un compte", false),
            ("avoir", "après avoir payé", false),
            ("avoir", "Il faut avoir émis un avoir", true),
            ("compte", "Compte les lignes", false),
            ("compte", "Ferme les comptes", true),
            ("marché", "la marche à suivre", false),
            ("tâche", "la tache du jour", true),
            ("Gutschrift", "alle Gutschriften", true),
        ];
        for (term, text, is_sure) in cases {
            let glossary =
                Glossary::try_from(BTreeMap::from([(term.to_owned(), "meaning".to_owned())]))
                    .unwrap();
            assert_eq!(glossary.terms_in(text)[0].is_sure, is_sure, "{text}");
        }
    }

    #[test]
    fn a_meaning_counts_in_any_of_its_forms() {
        let is_used = |meaning: &str, text| {
            Term { word: String::new(), meaning: meaning.to_owned(), is_sure: true }
                .is_used_in(text)
        };
        let forms = [
            ("pay", "unpaid"),
            ("repay", "repaid"),
            ("sold", "sell"),
            ("copy", "copies"),
            ("taxes", "tax"),
        ];
        for (meaning, form) in forms {
            assert!(is_used(meaning, form), "{form}");
            assert!(!is_used(meaning, "It has already adjusted the rule"), "{meaning}");
        }
    }

    #[test]
    fn another_word_is_not_taken_for_it() {
        for (term, text) in [
            ("avoir", "il faut savoir"),
            ("devis", "la devise"),
            ("HT", "le hte"),
            ("bon de commande", "bon"),
        ] {
            assert_eq!(found(&[term], text), [""; 0], "{text}");
        }
        assert_eq!(found(&["bon", "bon de commande"], "le bon de commande"), ["bon de commande"]);
    }
}
