//! Tells by its shape the directive of a tool that no list names, where a foreign reason follows
//! it.

use super::vocabulary::{self, LATIN};
use super::{HumanLanguage, PROBABLY_FOREIGN, foreignness, labels};
use crate::base::text::listed;
use crate::syntax::case::has_hump;

/// What tools are told to do, after their name.
const COMMANDS: &str = "ignore disable enable allow skip suppress restore expect exclude off";
/// The same in a name of several parts, such as `cov-excl-start`.
const LAST_PARTS: &str = "excl start stop begin end line next";
/// With the articles, the words that open a reason. After a noun of the sentence, others would
/// stand.
const REASON_OPENERS: &str = "on il elle ce cette ces c'est car pour parce ici sinon pas ne nous \
    porque para weil da wir perché perche per omdat because we it this";

const MAX_ACRONYM_LETTERS: usize = 4;

/// The length of what opens a line and is for a program. That part is ASCII.
pub(super) fn directive_length(line: &str, target: HumanLanguage) -> usize {
    let words: Vec<_> = line.split(' ').collect();
    let prose =
        (0..words.len()).find(|&index| starts_prose(&words, index, target)).unwrap_or(words.len());
    let mut opening = &words[..prose];
    if is_surely_a_directive(opening) {
        // The reason may open with words that no list has.
        while let [before @ .., last] = opening
            && may_be_prose(last, before)
        {
            opening = before;
        }
    } else if !stands_apart(opening, words.get(prose).copied(), target) {
        return 0;
    }
    opening.join(" ").len()
}

fn starts_prose(words: &[&str], index: usize, target: HumanLanguage) -> bool {
    let word = words[index].trim_start_matches('(').to_lowercase();
    let is_elided = word.find('\'').is_some_and(|at| at > 0 && is_plain(&word[..at]));
    if !word.is_ascii() || is_elided {
        return true;
    }
    // It is French, unless it follows a tool's name.
    if word == "on" {
        return index == 0 || !is_plain(words[index - 1]);
    }
    let Some(languages) = vocabulary::listed_in(&word) else { return false };
    let is_own = LATIN.iter().zip(languages).any(|(language, has)| has && *language == target);
    !is_own && languages.contains(&false)
}

/// As in `+optional`, `language=SQL`, `CPD-OFF` and `Stryker disable all`.
fn is_surely_a_directive(opening: &[&str]) -> bool {
    let Some(first) = opening.first() else { return false };
    let has_sigil =
        first.strip_prefix(['#', '+', '!', '%', '~', ':']).is_some_and(starts_with_letter);
    let is_setting = first
        .split_once('=')
        .is_some_and(|(key, value)| starts_with_letter(key) && value.starts_with(|c| c != '='));
    let mut later_parts = first.split(['-', '_', ':', '.', '(', '[']).skip(1);
    let names_a_command = starts_with_letter(first)
        && later_parts.any(|part| {
            is_command(part) || part == "ON" || listed(LAST_PARTS, &part.to_lowercase())
        });
    let has_a_command = (is_shouted(first) && is_command(first))
        || opening.iter().skip(1).take(2).any(|word| is_command(word));
    has_sigil || is_setting || names_a_command || has_a_command
}

/// Whether the words are not foreign, and the sentence after them is whole without them.
fn stands_apart(opening: &[&str], next: Option<&str>, target: HumanLanguage) -> bool {
    let (Some(last), Some(next)) = (opening.last(), next.map(str::to_lowercase)) else {
        return false;
    };
    let is_set_off = last.ends_with(':') || last.chars().all(|c| c == '-') || next.starts_with('(');
    if !is_set_off && !labels::is_article(&next) && !listed(REASON_OPENERS, &next) {
        return false;
    }
    let words = opening.join(" ");
    let weight = foreignness(&words.to_lowercase(), target);
    match opening {
        // One plain word is the sentence's verb, unless it is like `NOCHECK` or `nocover`.
        [only] if is_plain(only) => {
            let is_negation = only.starts_with("no") && !only.ends_with('e');
            (is_shouted(only) || is_negation)
                && only.len() > MAX_ACRONYM_LETTERS
                && weight < PROBABLY_FOREIGN
        }
        [only] => {
            starts_with_letter(only) && !only.contains([',', '=']) && weight < PROBABLY_FOREIGN
        }
        _ if is_set_off => weight <= 0.0,
        // In `Django charge le fichier`, the verb only looks English.
        _ => {
            weight <= -PROBABLY_FOREIGN && (!is_plain(last) || is_english(last) || is_shouted(last))
        }
    }
}

/// Whether the last word of a directive's opening could be the first of its reason.
fn may_be_prose(word: &str, before: &[&str]) -> bool {
    let Some(previous) = before.last() else { return false };
    let is_argument = is_command(previous) && !previous.ends_with(':');
    let is_word = is_plain(word) && !is_shouted(word) && !has_hump(word);
    is_word && !is_command(word) && !is_argument && !is_english(word)
}

fn is_english(word: &str) -> bool {
    let word = word.to_lowercase();
    let is_listed = vocabulary::listed_in(&word).is_some_and(|languages| languages[0]);
    is_listed
        || listed(LAST_PARTS, &word)
        || foreignness(&word, HumanLanguage::English) <= -PROBABLY_FOREIGN
}

fn is_command(word: &str) -> bool {
    listed(COMMANDS, &word.split([':', '=', '[', '(']).next().unwrap_or_default().to_lowercase())
}

fn is_shouted(word: &str) -> bool {
    !word.contains(char::is_lowercase)
}

fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(char::is_alphabetic)
}

fn starts_with_letter(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ordinary_comment_is_sent_whole() {
        let lists = [
            include_str!("../../tests/fast/french-comments.txt"),
            include_str!("../../benches/meaning/tuning.txt"),
            include_str!("../../benches/meaning/held-out.txt"),
            "attend la réponse\non ignore les lignes vides\nsous-total de la commande\n\
             MAX_SIZE contient la taille\nDjango charge le fichier\ne-mail du client\n\
             notifie le client\nnormalise le chemin\nPeut-on le faire\nage==0 ou suivant les cas",
        ];
        let comments = lists.iter().flat_map(|list| list.lines());
        let cut: Vec<_> = comments
            .filter(|comment| directive_length(comment, HumanLanguage::English) > 0)
            .collect();
        assert_eq!(cut, [""; 0]);
    }
}
