//! The strings in an expression that gives a secret.

use super::lexer::{self, Kind, Token};
use super::names::{self, DESCRIPTORS, Mark};
use super::values::{is_constant_name, is_technical, looks_like_password, may_be_secret};
use crate::base::text::{Span, listed};

/// A call with one of these words in its name takes a key, a question or a separator first.
const LOOKUPS: &str = "get getenv getattr getpass env environ var fetch read load open config \
    setting option param input prompt ask header cookie query select selector find lookup has is \
    isset contains includes pop delete remove unset require import split join replace strip trim \
    starts startswith ends endswith match search index translate gettext t filter filters action \
    log error exception expect";
const OPENERS: &str = "( [ {";
const CLOSERS: &str = ") ] }";
/// A line that ends with one of these, or whose next line starts with one, goes on.
const JOINERS: &str = "+ . ? || ?? or";
const MAX_TOKENS: usize = 400;

/// The strings from here to the end of the value. `is_list` reads on after a comma.
pub(super) fn value(text: &str, at: usize, mark: Mark, is_list: bool) -> Vec<Span> {
    strings(&read(text, at, is_list), mark)
}

/// The string that stands here, or those in the brackets that open here.
pub(super) fn operand(text: &str, at: usize, mark: Mark) -> Vec<Span> {
    strings(&read_operand(text, at), mark)
}

/// The strings among the arguments in the brackets that open here, from a position on.
pub(super) fn arguments(text: &str, at: usize, position: usize) -> Vec<Span> {
    let tokens = read_operand(text, at);
    let (mut found, mut depth, mut argument) = (Vec::new(), 0, 0);
    for (index, token) in tokens.iter().enumerate() {
        depth += depth_change(token);
        argument += usize::from(depth == 1 && token.is(","));
        let is_positional =
            token.kind == Kind::String && argument >= position && key_of(&tokens, index).is_none();
        if is_positional && !is_incidental(&tokens, index) && may_be_secret(token.text, Mark::Line)
        {
            found.push(token.span.clone());
        }
    }
    found
}

pub(super) fn depth_change(token: &Token) -> isize {
    isize::from(token.is(OPENERS)) - isize::from(token.is(CLOSERS))
}

fn read_operand(text: &str, at: usize) -> Vec<Token<'_>> {
    let (mut tokens, mut depth) = (Vec::new(), 0);
    for token in
        lexer::tokens(text, at..text.len()).filter(|token| !token.is_line_end()).take(MAX_TOKENS)
    {
        depth += depth_change(&token);
        tokens.push(token);
        if depth <= 0 {
            break;
        }
    }
    tokens
}

fn read(text: &str, at: usize, is_list: bool) -> Vec<Token<'_>> {
    let (mut tokens, mut depth) = (Vec::<Token>::new(), 0);
    let mut rest = lexer::tokens(text, at..text.len()).take(MAX_TOKENS).peekable();
    while let Some(token) = rest.next() {
        if token.is("\\") {
            rest.next_if(Token::is_line_end);
            continue;
        }
        if token.is_line_end() {
            if depth == 0 && !goes_on(text[..at].ends_with(':'), tokens.last(), rest.peek()) {
                break;
            }
            continue;
        }
        let is_over =
            depth == 0 && (ends_value(&token, tokens.last()) || (token.is(",") && !is_list));
        depth += depth_change(&token);
        if is_over || depth < 0 || opens_function(&token, tokens.last()) {
            break;
        }
        tokens.push(token);
    }
    tokens
}

/// Whether a value goes on in the next line.
fn goes_on(follows_colon: bool, last: Option<&Token>, next: Option<&Token>) -> bool {
    let Some(next) = next else { return false };
    match last {
        Some(last) => last.is(JOINERS) || last.is("=") || next.is(JOINERS) || next.is(":"),
        // After a colon comes a block of code, or its docstring, more often than a value.
        None if follows_colon => {
            next.kind == Kind::String && next.outer.len() <= next.span.len() + 2
        }
        None => true,
    }
}

fn ends_value(token: &Token, last: Option<&Token>) -> bool {
    let Some(last) = last else { return token.is("; // /*") };
    let is_apart = last.outer.end < token.outer.start;
    // As the next attribute of a tag or the next word of a command does.
    let starts_another =
        token.kind == Kind::Word && last.kind == Kind::String && !token.is("or if else");
    let opens_block = token.is("{") && is_apart && !last.is("= ]");
    token.is("; // /* &&") || (token.is("#") && is_apart) || starts_another || opens_block
}

fn opens_function(token: &Token, last: Option<&Token>) -> bool {
    token.is("function lambda") || (token.is("{") && last.is_some_and(|last| last.is(") =>")))
}

fn strings(tokens: &[Token], mark: Mark) -> Vec<Span> {
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::String)
    {
        // The value itself is starred however harmless it looks.
        let is_direct =
            index == 0 || (tokens[index - 1].is("= @ ?? || or") && !is_described(tokens, index));
        if (is_direct || !is_incidental(tokens, index)) && may_be_secret(token.text, mark) {
            found.push(token.span.clone());
        }
    }
    found
}

/// Whether a string has a job that a secret does not have: it is a key, a caption, an encoding or a
/// question.
pub(super) fn is_incidental(tokens: &[Token], index: usize) -> bool {
    let string = &tokens[index];
    let before = |steps: usize| index.checked_sub(steps).map(|index| &tokens[index]);
    let follows = |signs: &str| before(1).is_some_and(|token| token.is(signs));
    let owner =
        before(2).filter(|owner| owner.outer.end == tokens[index - 1].outer.start || follows("("));
    if is_technical(string.text) {
        return true;
    }
    if follows("[") && owner.is_some_and(|owner| owner.kind == Kind::Word || owner.is(") ] ?.")) {
        return true;
    }
    if looks_like_password(string.text) {
        return false;
    }
    let is_key = tokens.get(index + 1).is_some_and(|next| next.is(": =>")) && !follows("?");
    let is_looked_up = follows("(") && owner.is_some_and(|called| is_lookup(called.text));
    is_key
        || is_looked_up
        || is_described(tokens, index)
        || (follows("(") && is_constant_name(string.text))
}

pub(super) fn is_lookup(called: &str) -> bool {
    let words = names::words(called);
    // `GetBytes` and `cookieParser` take the secret itself.
    let takes_value = words.last().is_some_and(|word| listed("bytes parser store", word));
    called == "__"
        || called == "_"
        || (!takes_value && words.iter().any(|word| listed(LOOKUPS, word)))
}

/// The name that a string is given to, as in `name="…"` and `'name' => '…'`.
pub(super) fn key_of<'a>(tokens: &[Token<'a>], index: usize) -> Option<&'a str> {
    let [.., key, sign] = &tokens[..index] else { return None };
    (sign.is("= : =>") && key.kind != Kind::Sign).then_some(key.text)
}

/// Whether a string is given to a name such as `label`.
fn is_described(tokens: &[Token], index: usize) -> bool {
    let last_word = key_of(tokens, index).and_then(|key| names::words(key).pop());
    last_word.is_some_and(|word| names::is_among(DESCRIPTORS, &word))
}
