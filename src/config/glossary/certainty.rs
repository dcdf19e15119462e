//! Tells a word that is surely a term from one that may be another word, spelled alike.

use super::folded;
use crate::base::text::listed;

const DETERMINERS: &str = "le la l les un une des du au aux ce cet cette ces son sa ses leur leurs \
    mon ma mes notre nos votre vos chaque aucun aucune quel quelle nouvel el los las una der die \
    das den dem ein eine einen";
/// What stands before a verb, and what after it.
const SUBJECTS: &str = "on il elle ils elles je j qui ne n se s ça ca cela";
const OBJECTS: &str = "le la l les un une";
/// Verbs of any sentence, which are also nouns of a trade.
const AUXILIARIES: &str =
    "avoir etre devoir pouvoir savoir haber deber poder haben soll avere dovere";

const PLURALS: [(&str, &str); 5] =
    [("", "s x n en"), ("al", "aux ais"), ("ail", "aux"), ("ao", "oes"), ("z", "ces")];
/// The endings of a verb in -er that a noun seldom has.
const VERB_ENDINGS: &str = "er é és ée ées ee ees ent ez ons";

/// `words` are those of a text, in lower case, and the one at `index` is a form of `term`.
pub(super) fn is_sure(term: &str, words: &[String], index: usize) -> bool {
    let (base, word) = (folded(term), folded(&words[index]));
    if !base.is_ascii() {
        return true;
    }
    let before = index.checked_sub(1).map_or("", |index| &*words[index]);
    let after = words.get(index + 1).map_or("", String::as_str);
    let is_noun = listed(DETERMINERS, before);
    let is_verb = !is_noun && (listed(SUBJECTS, before) || listed(OBJECTS, after));
    if listed(AUXILIARIES, &base) {
        return is_noun || word != base;
    }
    let is_same_noun = word == base || is_plural(&word, &base) || is_plural(&base, &word);
    if let Some(stem) = base.strip_suffix("er") {
        let ending: String = words[index].chars().skip(stem.len()).collect();
        return is_same_noun || is_verb || (!is_noun && listed(VERB_ENDINGS, &ending));
    }
    let is_infinitive = base.ends_with("ir") || base.ends_with("dre") || base.ends_with("ttre");
    is_same_noun && (!is_verb || is_infinitive) && has_same_accents(term, &words[index])
}

fn is_plural(word: &str, singular: &str) -> bool {
    PLURALS.iter().any(|(ending, others)| {
        let other = singular.strip_suffix(ending).and_then(|stem| word.strip_prefix(stem));
        other.is_some_and(|other| listed(others, other))
    })
}

/// Accents are often left out, but the last one tells `marché` from `marche`.
fn has_same_accents(term: &str, word: &str) -> bool {
    let [term, word] = [term, word].map(|it| it.trim_end_matches(['s', 'x']));
    let [term_ends_plain, word_ends_plain] =
        [term, word].map(|it| it.ends_with(|c: char| c.is_ascii()));
    term == word || (term_ends_plain == word_ends_plain && (term.is_ascii() || word.is_ascii()))
}
