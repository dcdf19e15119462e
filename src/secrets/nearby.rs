//! What stands beside a secret's name, in a form that no other rule knows.

use super::bare::is_literal;
use super::bound::CARRIERS;
use super::expression::{is_incidental, key_of};
use super::lexer::{self, Kind, Token};
use super::names::{self, Mark};
use super::search::{Found, Line};
use super::statement::is_plain;
use super::values::{looks_like_password, may_be_secret, without_placeholders};
use crate::base::text::{Span, is_word_char, listed};

const COMPARING_CALLS: &str = "equals Equals equalsIgnoreCase strcmp hash_equals compare_digest \
    secure_compare assertEqual assertEquals assertSame assert_eq assert_equal";
const COMMENT_MARKS: &str = "# // /* * -";
const IS: &str = "is est es ist lautet";

pub(super) fn find(line: &Line, found: &mut Found) {
    let is_comment = line.tokens.first().is_some_and(|token| token.is(COMMENT_MARKS));
    let is_marked = line.names.iter().any(|name| name.mark > Mark::Hint);
    let is_about_login =
        is_comment && line.names.iter().any(|name| name.text.eq_ignore_ascii_case("login"));
    if is_marked {
        strings(line, found);
    }
    if is_marked || is_about_login {
        words_in_prose(line, found);
    }
    if is_marked && is_comment {
        found.bare.extend(stated_value(line));
        found.near.extend(passwords_below(line));
    }
}

/// The lone word that ends a remark such as "the password of the test base: …" or "… is … (ask
/// Ann)".
fn stated_value(comment: &Line) -> Option<Span> {
    const MAX_WORDS_BETWEEN: usize = 7;
    let name = comment.names.iter().find(|name| name.mark > Mark::Hint)?;
    let rest = &comment.text[name.span.end..comment.span.end];
    let clause = rest.split(['(', ',']).next()?.trim_end_matches([' ', '\r', '.', '*', '/']);
    let (before, word) = clause.rsplit_once(' ')?;
    let link = before.split_whitespace().next_back()?;
    let is_password = name.mark == Mark::Line || name.text == "passe";
    let is_stated =
        link.ends_with([':', '=']) || (is_password && listed(IS, link) && !is_adjective(word));
    let is_word =
        word.len() > 5 && word.chars().all(|c| is_word_char(c) || c == '-') && !is_plain(word);
    let is_near = before.split_whitespace().count() <= MAX_WORDS_BETWEEN;
    let end = name.span.end + clause.len();
    (is_stated && is_word && is_near && is_literal(word, Mark::Value))
        .then(|| end - word.len()..end)
}

/// A comment with stars is not translated, so "the password is wrong" stays, in each language.
fn is_adjective(word: &str) -> bool {
    const ENDINGS: &str = "ed ing ect id ty ong ble ent al ly é ée és ide ire is if ive ant el \
        ourt ta to da do ia io ga go ig ich sch ekt en";
    ENDINGS.split(' ').any(|ending| word.ends_with(ending))
}

/// The strings that look like passwords on the line that a comment is about.
fn passwords_below(comment: &Line) -> Vec<Span> {
    let start = (comment.span.end + 1).min(comment.text.len());
    let tokens = lexer::tokens(comment.text, start..lexer::line_end(comment.text, start));
    tokens
        .filter(|token| token.kind == Kind::String && may_be_secret(token.text, Mark::Hint))
        .map(|token| token.span)
        .collect()
}

fn strings(line: &Line, found: &mut Found) {
    let is_in_code = line
        .names
        .iter()
        .any(|name| name.mark == Mark::Line && line.string_around(&name.span).is_none());
    let is_comparing = line.tokens.iter().any(|token| token.is(COMPARING_CALLS));
    for (index, string) in
        line.tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::String)
    {
        if is_incidental(&line.tokens, index) || !may_be_secret(string.text, Mark::Value) {
            continue;
        }
        let is_marked_by_another =
            line.names.iter().any(|name| !string.span.contains(&name.span.start));
        let is_compared = is_comparing
            || line.tokens.get(index + 1).is_some_and(|next| next.is("== === != !== in"));
        let is_beside = is_in_code
            && (is_loose_word(line, index)
                || is_next_argument(line, index)
                || is_remarked(line, index));
        // The other rules take `name=value` apart.
        let is_password = looks_like_password(&without_placeholders(string.text))
            && !string.text.contains(['=', ':']);
        if is_password || (is_marked_by_another && (is_compared || is_beside)) {
            found.near.push(string.span.clone());
        }
    }
}

/// As in `"…"  # the password`.
fn is_remarked(line: &Line, index: usize) -> bool {
    let mut after = line.tokens[index + 1..].iter().take(4);
    after
        .find(|token| !token.is(", ; )"))
        .is_some_and(|mark| mark.is("# // /*") && mark.span.end <= line.names[0].span.start)
}

/// As in `verify(password, "…")` and `verify("…", password)`.
fn is_next_argument(line: &Line, index: usize) -> bool {
    let is_name = |token: &Token| line.names.iter().any(|name| name.span == token.span);
    let follows =
        matches!(&line.tokens[..index], [.., name, comma] if comma.is(",") && is_name(name));
    let precedes = matches!(&line.tokens[index + 1..], [comma, name, end, ..] if comma.is(",") && is_name(name) && end.is(")"));
    follows || (precedes && !line.tokens[index].text.contains(['%', '{', ':', '?']))
}

/// Whether a string is one word that is given to no other name. In a comment, backticks are for
/// code.
fn is_loose_word(line: &Line, index: usize) -> bool {
    let string: &Token = &line.tokens[index];
    !string.text.contains(' ')
        && names::mark(string.text).is_none()
        && !line.text[string.outer.start..].starts_with('`')
        && key_of(&line.tokens, index).is_none_or(|key| listed(CARRIERS, key))
}

/// As in "the password for the admin is Tr0ub4dor".
fn words_in_prose(line: &Line, found: &mut Found) {
    let (mut start, mut previous) = (line.span.start, ["", ""]);
    for piece in line.text[line.span.clone()].split([' ', '\t', '"', '\'', '`']) {
        let word = piece.trim_end_matches([',', '.', ';', ':', ')', '\r']);
        let span = start..start + word.len();
        start += piece.len() + 1;
        let is_code = word.contains(['(', '[', '{', '<', '>', '=', '.', '/', '\\', ':', '%'])
            || !word.starts_with(char::is_alphanumeric);
        let is_stated = listed(IS, previous[1])
            && (previous[0] == "passe" || names::mark(previous[0]) == Some(Mark::Line));
        if !is_code && looks_like_password(word) {
            let is_variable = word.chars().all(is_word_char) && !is_stated;
            if is_variable { &mut found.bare } else { &mut found.near }.push(span);
        } else if !is_code && is_stated && may_be_stated_value(line, &span, previous[1]) {
            found.bare.push(span);
        }
        previous = [previous[1], word];
    }
}

/// Whether the word after "the password is" may be the password, and not a word such as "wrong".
fn may_be_stated_value(line: &Line, span: &Span, verb: &str) -> bool {
    let word = &line.text[span.clone()];
    let is_plain_value = listed("is lautet", verb)
        && word.len() > 5
        && span.end + 2 >= line.span.end
        && !is_adjective(word);
    is_plain_value || word.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
}
