//! The value that is given to a secret's name, or compared with it.
//!
//! Reading starts afresh at each name, so it works the same in code, in a comment and inside a
//! string.

use super::lexer::{self, Kind, after_blanks, line_end};
use super::names::{self, DESCRIPTORS, Mark};
use super::search::{Found, Line, Name};
use super::values::{SCHEMES, may_be_secret};
use super::{bare, blocks, expression};
use crate::base::text::{Span, is_word_char, listed};

const COMPARISONS: [&str; 11] =
    ["===", "!==", "==", "!=", "<>", "eq ", "ne ", "in ", "not in ", ".equals", ".Equals"];
const ASSIGNMENTS: [&str; 12] =
    ["=>", ":=", ":-", "<-", "||=", "??=", "?=", "+=", ".=", "=", ":", "："];
/// The words that hold the value where the name is itself a value: `name="password" value="…"`.
pub(super) const CARRIERS: &str =
    "value Value values VALUES default defaultValue content valeur valor wert";

const DIRECTIVES: [&str; 5] = ["login ", "ENV ", "config ", "configure ", "setenv "];

/// Where a value is looked for.
pub(super) struct Place<'a> {
    /// The text, cut where the string that the name is in ends.
    pub text: &'a str,
    pub name: &'a Name<'a>,
    /// The line up to the name.
    pub before: &'a str,
    pub is_in_string: bool,
}

/// `IDENTIFIED BY` is SQL's way to say password.
pub(super) fn sql_mark(word: &str, after: &str) -> Option<Mark> {
    if !word.eq_ignore_ascii_case("identified") {
        return None;
    }
    let (_, next) = lexer::words(after).next()?;
    listed("by with", &next.to_lowercase()).then_some(Mark::Value)
}

pub(super) fn find(line: &Line, name: &Name, found: &mut Found) {
    let string = line.string_around(&name.span);
    // A name that ends its string is a key, and its value is outside.
    let inside = string.filter(|string| {
        !matches!(&line.text[name.span.end.min(string.span.end)..string.span.end], "" | "}")
    });
    let text = &line.text[..inside.map_or(line.text.len(), |string| string.span.end)];
    let place = Place {
        text,
        name,
        before: &text[line.span.start..name.span.start],
        is_in_string: inside.is_some(),
    };
    if let Some(content) = blocks::element(&place) {
        found.marked.extend(
            Some(content).filter(|content| may_be_secret(&text[content.clone()], name.mark)),
        );
        return;
    }
    let at = after_name(&place);
    let rest = &text[at..];
    // As in a sentence about `password`: …
    if text[name.span.end..].starts_with("`:") {
        return;
    }
    let is_other_colon = rest.starts_with("::") || text[name.span.end..].starts_with("():");
    if sql_mark(name.text, &text[name.span.end..]).is_some() {
        identified(&place, found);
    } else if let Some(sign) = COMPARISONS.iter().find(|sign| rest.starts_with(**sign)) {
        found.marked.extend(expression::operand(text, at + sign.len(), name.mark));
        bare::compared(&place, at + sign.len(), found);
    } else if let Some(sign) =
        ASSIGNMENTS.iter().find(|sign| rest.starts_with(**sign) && !is_other_colon)
    {
        assigned(&place, at + sign.len(), found);
    } else {
        without_sign(&place, at, found);
    }
}

/// Skips what closes a name: the quote and bracket of a key, `?`, `[]`, or C#'s `{ get; set; }`.
fn after_name(place: &Place) -> usize {
    let (text, end) = (place.text, place.name.span.end);
    let rest = text[end..].trim_start_matches(['\\', '"', '\'', '`', ']', '}', ')']);
    let mut at = text.len() - rest.len();
    // In `password"…"` the quote opens a value.
    if text[at..].starts_with(is_word_char) {
        return end;
    }
    for suffix in ["[]", "()", "?:", "!:"] {
        if text[at..].starts_with(suffix) {
            at += suffix.trim_end_matches(':').len();
        }
    }
    at = after_blanks(text, at);
    let accessors =
        text[at..].strip_prefix("{ get").and_then(|_| text[at..line_end(text, at)].find('}'));
    accessors.map_or(at, |length| after_blanks(text, at + length + 1))
}

fn assigned(place: &Place, at: usize, found: &mut Found) {
    let (text, mark) = (place.text, place.name.mark);
    if let Some(block) = blocks::block(place, after_blanks(text, at)) {
        if mark > Mark::Hint {
            found.marked.push(block);
        }
        return;
    }
    // As in `user, password = "…", "…"`.
    let is_unpacked =
        place.before.trim_end().ends_with(',') && !place.before.contains(['(', '[', '{', '=', ':']);
    found.marked.extend(expression::value(text, at, mark, is_unpacked));
    bare::assigned(place, at, found);
    if mark > Mark::Hint {
        found.bare.extend(blocks::items(place, at));
    }
}

fn identified(place: &Place, found: &mut Found) {
    let clause = place.name.span.end..place.text.len();
    let mut tokens = lexer::tokens(place.text, clause).take(6);
    if let Some(by) = tokens.find(|token| token.is("BY by AS as")) {
        found.marked.extend(expression::operand(place.text, by.span.end, Mark::Line));
        bare::last_word(place, by.span.end, found);
    }
}

fn without_sign(place: &Place, at: usize, found: &mut Found) {
    let (text, name) = (place.text, place.name);
    let (rest, is_glued) = (&text[at..], at == name.span.end);
    let is_key = text[name.span.end..at].contains(['"', '\'']);
    if name.mark == Mark::Hint {
        return;
    }
    found.near.extend(later_value(place));
    if is_glued && rest.starts_with(['(', '{']) {
        // `getPassword("Who?")` gives one, and `setPassword("…")` takes one.
        if !expression::is_lookup(name.text) {
            found.near.extend(expression::operand(text, at, name.mark));
        }
    } else if is_key && rest.starts_with(',') && is_first_argument(place.before) {
        found.near.extend(expression::value(text, at + 1, name.mark, false));
    } else if rest.starts_with("<<") {
        found.marked.extend(blocks::block(place, at));
    } else if !is_key && name.text != "pass" && lexer::quoted(text, at).is_some() {
        found.near.extend(expression::operand(text, at, name.mark));
    } else if listed(SCHEMES, &name.text.to_lowercase()) && !is_glued && !is_key {
        bare::after_scheme(place, at, found);
    } else if !is_glued && !is_key && is_directive(place) {
        bare::last_word(place, at, found);
    }
    carried(place, found);
}

/// The strings after a sign that a type or a call keeps from the name: `token string = …`,
/// `token.trim() == …`.
fn later_value(place: &Place) -> Vec<Span> {
    const MAX_TOKENS: usize = 8;
    let (text, name) = (place.text, place.name);
    let start = text.len() - text[name.span.end..].trim_start_matches(['"', '\'']).len();
    let tokens: Vec<_> = lexer::tokens(text, start..text.len()).take(MAX_TOKENS).collect();
    let is_looked_up = start > name.span.end && tokens.first().is_some_and(|token| token.is(") ]"));
    for (index, token) in tokens.iter().enumerate() {
        let (end, next) = (token.outer.end, tokens.get(index + 1));
        let is_apart = text[..token.outer.start].ends_with(' ');
        if token.is("=") && is_apart || is_looked_up && index == 1 && token.is("? ?? || or {") {
            return expression::value(text, end, name.mark, false);
        }
        // A getter's result and a switch's first case.
        let is_result = token.is("return") && tokens[0].is("(")
            || token.is("case") && place.before.contains("switch");
        if token.is("== === != !==") || is_result {
            return expression::operand(text, end, name.mark);
        }
        let is_field =
            index > 0 && tokens[index - 1].is(". -> ?.") && !next.is_some_and(|next| next.is("("));
        let is_about = token.kind == Kind::Word && (is_field || listed(DESCRIPTORS, token.text));
        let is_over = token.is_line_end() && !next.is_some_and(|next| next.is("return case"));
        if is_about || is_over || token.is(", ; && || ? and or if in is") {
            break;
        }
    }
    Vec::new()
}

/// Whether a key's string opens the arguments of a call, as in `define('DB_PASS', …)`.
fn is_first_argument(before: &str) -> bool {
    let outside = before
        .trim_end_matches(|c| is_word_char(c) || "-.:".contains(c))
        .trim_end_matches(['"', '\'', '\\']);
    outside.trim_end().ends_with('(') || outside.trim().is_empty() && names::words(before).len() > 1
}

/// Whether the line has the form of `ENV DB_PASSWORD …` or `login bob password …`, and not that of
/// a sentence.
fn is_directive(place: &Place) -> bool {
    let is_setting = place.name.text.contains('_') || place.before.trim().is_empty();
    (is_setting && place.name.mark == Mark::Line)
        || DIRECTIVES.iter().any(|word| place.before.contains(word))
}

/// Looks for `value` on the rest of the line and at the start of the next.
fn carried(place: &Place, found: &mut Found) {
    let (text, name) = (place.text, place.name);
    let end = line_end(text, name.span.end);
    let is_named = place.before.contains("name")
        || place.before.contains("key")
        || place.before.contains("INTO");
    let next_line =
        if is_named { &text[end..line_end(text, (end + 1).min(text.len()))] } else { "" };
    let next_line =
        lexer::words(next_line).take(1).map(|(offset, word)| (end - name.span.end + offset, word));
    let mut words = lexer::words(&text[name.span.end..end]).chain(next_line);
    let Some((offset, word)) = words.find(|(_, word)| listed(CARRIERS, word)) else { return };
    let start = name.span.end + offset;
    let carrier = Name { text: word, span: start..start + word.len(), mark: name.mark };
    let before = text[..start].rsplit('\n').next().unwrap_or_default();
    let place = Place { name: &carrier, before, ..*place };
    let at = after_name(&place);
    if text[at..].starts_with(['=', ':']) && !text[at..].starts_with("==") {
        assigned(&place, at + 1 + usize::from(text[at + 1..].starts_with('>')), found);
    } else if text[at..].starts_with('(') {
        found.near.extend(expression::value(text, at, name.mark, true));
    } else {
        found.marked.extend(blocks::content(text, at));
    }
}
