//! Tells a generator's template, which only looks like code, from code that is broken.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::base::text::{Span, listed};
use crate::syntax::outline::Outline;

/// Tags that are code in no language: those of ERB, EJS, Jinja, Cookiecutter and Handlebars' blocks.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"<%(?s:.)*?%>",
        r"\{%[-+]?\s*[a-z]+\b(?s:.)*?%\}",
        r"\{#[- ].*?#\}",
        r"\{\{[-~]?\s*(cookiecutter\.|[#/^]\w|\.[A-Z]).*?\}\}",
    ];
    Regex::new(&format!("(?-u){}", forms.join("|"))).expect("a valid pattern")
});

/// `{{ name }}`, which can also be a set in a set, or an object in JSX.
static MUSTACHE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\{\{[-~{]?\s*[\w.$]+( [\w.]+)*\s*(\|[^{}\n]*|\([^{}\n]*)?[-~}]?\}\}")
        .expect("a valid pattern")
});

/// `${name}`, which is as likely a slip, unless the file is kept among templates.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\$\{[\w.]+\}").expect("a valid pattern"));

const TEMPLATE_FOLDERS: &str = "template templates stubs skeleton archetype-resources";

/// Whether a template's tag is why the file's first error is at this offset.
pub(super) fn explains(outline: &Outline, error: usize) -> bool {
    let text = outline.text();
    let line = text.line_span(text.line_of(error));
    let spans = |pattern: &'static Regex| {
        let found = pattern.find_iter(text.bytes()).map(|tag| tag.range());
        found.take_while(|tag| tag.start <= line.end)
    };
    let holds_error = |tag: &Span| (tag.start..=tag.end).contains(&error);
    if spans(&TAG).any(|tag| holds_error(&tag) || is_in_code(outline, tag.start)) {
        return true;
    }
    let is_attribute = |tag: &Span| {
        matches!(text.bytes()[..tag.start], [.., name, b'='] if name.is_ascii_alphanumeric())
            && text.bytes()[..tag.start].contains(&b'<')
    };
    if spans(&MUSTACHE).any(|tag| holds_error(&tag) && !is_attribute(&tag)) {
        return true;
    }
    let is_among_templates =
        outline.path.iter().any(|part| listed(TEMPLATE_FOLDERS, &part.to_string_lossy()));
    is_among_templates && spans(&PLACEHOLDER).any(|tag| holds_error(&tag))
}

/// A program that renders templates has tags in its strings, and one of those may be left open.
fn is_in_code(outline: &Outline, offset: usize) -> bool {
    let before = outline.text().before_on_line(offset);
    let is_open = |quote: &u8| memchr::memchr_iter(*quote, before).count() % 2 == 1;
    !outline.tree.is_literal_at(offset) && !b"\"'`".iter().any(is_open)
}
