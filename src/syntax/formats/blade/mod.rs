//! Laravel's templates: directives and comments, and PHP's own rules between `<?php` and `?>`.

mod directives;
mod scan;

use std::path::Path;

use super::{Format, Nature, Reading, blocks};
use crate::base::text::{Span, Text, is_word_char, listed};
use crate::syntax::errors::SyntaxError;
use crate::syntax::language::Language;
use crate::syntax::languages::PHP;
use crate::syntax::outline::Outline;
use scan::Scan;

pub static BLADE: Language = Language {
    name: "Blade",
    extensions: "",
    interpreters: "",
    format: Some(&Format { code: Some(&PHP), ..Format::new(Nature::Markup, read) }),
    syntax_errors,
    ..PHP
};

/// Directives become these words, so plain PHP can open a block that a directive closes.
const BLOCK_WORDS: &str = "endif endforeach endfor endwhile endswitch";
/// Their loop may be a directive.
const LOOP_WORDS: &str = "break continue";

fn read(_: &Path, text: &Text) -> Reading {
    let Scan { comments, directives, php, raw_echoes, error } = Scan::new(text);
    let is_mixed = php.iter().any(|span| has_half_a_block(text, span));
    let unpaired = || {
        if is_mixed {
            return None;
        }
        directives::tags(text, &directives).iter().find_map(|tags| blocks::unpaired(text, tags))
    };
    let error = error.or_else(unpaired).filter(|(span, _)| !is_in_html_comment(text, span.start));
    Reading { raw_echoes, ..Reading::new(comments, error) }
}

fn has_half_a_block(text: &Text, php: &Span) -> bool {
    text.slice(php.clone()).trim_end_matches("?>").trim_end().ends_with(':')
        || has_word(text, php, BLOCK_WORDS)
}

fn has_word(text: &Text, php: &Span, words: &str) -> bool {
    text.slice(php.clone()).split(|c| !is_word_char(c)).any(|word| listed(words, word))
}

/// Blade does run a directive there, but it may as well be prose that names one.
fn is_in_html_comment(text: &Text, offset: usize) -> bool {
    let last = |mark: &str| memchr::memmem::rfind(&text.bytes()[..offset], mark.as_bytes());
    last("<!--") > last("-->")
}

fn syntax_errors(outline: &Outline) -> Vec<SyntaxError> {
    let mut errors = super::errors(outline);
    errors.extend(errors_in_php(outline));
    errors
}

/// What PHP has against the code in its own tags, with all else blanked.
fn errors_in_php(outline: &Outline) -> Vec<SyntaxError> {
    let text = outline.text();
    let Scan { php, directives, .. } = Scan::new(text);
    let needs_directives = |span| has_half_a_block(text, span) || has_word(text, span, LOOP_WORDS);
    let is_mixed = !directives.is_empty() && php.iter().any(needs_directives);
    if php.is_empty() || is_mixed {
        return Vec::new();
    }
    let blank = |byte: &u8| if *byte == b'\n' { b'\n' } else { b' ' };
    let mut code: Vec<_> = text.bytes().iter().map(blank).collect();
    // The lines are counted from past the byte-order mark.
    let mark = 0..text.line_start(1);
    for span in php.into_iter().chain([mark]) {
        code[span.clone()].copy_from_slice(&text.bytes()[span]);
    }
    let code = Outline::new(&outline.path, Text::new(code), &PHP);
    code.map(|code| (PHP.syntax_errors)(&code)).unwrap_or_default()
}
