//! What a comment says to a compiler, a linter, a minifier or a lawyer.

use std::sync::LazyLock;

use super::labels;
use crate::base::text::{Text, is_word_char, listed};
use crate::syntax::comments::Comment;

/// A list that is split once, since every word of every comment is held against it.
type Names = LazyLock<Vec<&'static str>>;

fn names(list: &str) -> Vec<&str> {
    list.split_ascii_whitespace().collect()
}

/// How a directive starts, wherever on a line it stands.
static DIRECTIVES: Names = LazyLock::new(|| {
    names(
        "prettier- tslint: biome-ignore svelte-ignore phpcs: phpstan- psalm- pylint: pyright: \
         mypy: ruff: flake8: noqa fmt: isort: pragma: nolint nosec rubocop: codeanalyze: cspell: \
         NOSONAR nosonar NOPMD noinspection nosemgrep $Flow $NON-NLS NOLINT CHECKSTYLE: skipcq \
         lgtm[ codeql[ LCOV_EXCL GCOVR_EXCL :nodoc: :nocov: @ts- @phpstan- @psalm- @codeCoverage \
         @codingStandards @__ @noinspection",
    )
});

/// These are directives where they open a line, and inside a sentence ordinary words.
static OPENING_DIRECTIVES: Names = LazyLock::new(|| {
    names(
        "eslint jshint jslint istanbul c8 v8 type: pragma go: +build +kubebuilder \
         frozen_string_literal: coding: encoding: -*- vim: sourceMappingURL webpack global cspell \
         typed: #region #endregion ReSharper lgtm codeql #nosec ANCHOR: ANCHOR_END: \
         spell-checker: cSpell: region endregion",
    )
});

/// Directives that read like English, in lower case.
const PHRASES: [&str; 14] = [
    "falls through",
    "fall through",
    "fall-through",
    "fallthrough",
    "fallsthrough",
    "fallthru",
    "no break",
    "no default",
    "pragma no",
    "type: ignore",
    "istanbul ignore",
    "c8 ignore",
    "v8 ignore",
    "resharper disable",
];

/// Words that open a directive, and as often a sentence.
const ALSO_PROSE: &str = "global region pragma webpack no fall falls re-enable";
const UNDOCUMENTED_ON_PURPOSE: &str = ":nodoc: @ignore";
/// Go tells these from prose by the missing blank.
const GO_DIRECTIVES: [&str; 4] = ["//export ", "//extern ", "//line ", "//sys "];
/// Parts of the tags that only switch something off or on.
const SILENCING_TAGS: [&str; 7] =
    ["ignore", "Ignore", "uppress", "@ts-", "@noinspection", "@__", "@jsx"];
/// A shebang, a generator's marker, a TypeScript reference, an RBS type, and more of Ruby's.
const DIRECTIVE_MARKS: [&str; 10] = [
    "!/",
    "+k8s:",
    "+gen",
    "<reference ",
    ": (",
    ": ->",
    ":reek:",
    "warn_indent:",
    "rbs_inline:",
    "shareable_constant_value:",
];

const SETTINGS_OPENINGS: &str = "global globals exported jshint jslint";
const LICENCES: &str = "gpl lgpl agpl gnu mit apache bsd cecill eupl mpl";
const SWITCHES: &str = "ignore disable enable allow";

/// Whether a compiler, a linter or a framework could act on this line of a comment.
pub fn steers_a_tool(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(['@', '!', '<']) || line.starts_with(">>>") || is_directive(line)
}

/// Whether a comment, given with its markers, holds nothing but directives.
pub fn is_only_for_tools(comment: &str) -> bool {
    if GO_DIRECTIVES.iter().any(|start| comment.starts_with(start)) {
        return true;
    }
    let lines = comment.lines().map(|line| line.trim_matches(['/', '*', '#', ' ', '\t']));
    lines.filter(|line| !line.is_empty()).all(is_surely_directive)
}

/// Stricter than [`is_directive`], which may take prose for a directive at no cost.
fn is_surely_directive(line: &str) -> bool {
    let first = line.split_ascii_whitespace().next().unwrap_or_default();
    if listed(ALSO_PROSE, first) || listed(UNDOCUMENTED_ON_PURPOSE, first) {
        return false;
    }
    // Other tags, such as `@psalm-return`, describe the declaration.
    if first.starts_with('@') {
        return SILENCING_TAGS.iter().any(|part| first.contains(part));
    }
    DIRECTIVE_MARKS.iter().any(|mark| line.starts_with(mark)) || is_directive(line)
}

pub(super) fn is_directive(line: &str) -> bool {
    let first = line.split_ascii_whitespace().next().unwrap_or_default();
    // Most tools spell theirs like `lint:file-ignore`.
    let is_namespaced = first.split_once(':').is_some_and(|(tool, rest)| {
        !tool.is_empty()
            && tool.bytes().all(|byte| byte.is_ascii_lowercase())
            && rest.starts_with(char::is_lowercase)
    });
    is_namespaced || opens_with_one_of(first, &OPENING_DIRECTIVES) || starts_directive(line)
}

/// Whether a tool could act on something that follows the first word.
pub fn ends_in_directive(line: &str) -> bool {
    before_directive(line).len() < line.len()
}

/// A line up to its first directive, annotation or second comment, which is where most directives
/// stand.
pub(super) fn before_directive(line: &str) -> &str {
    let annotation = annotation_start(line);
    for (offset, _) in line.match_indices([' ', '\t', '(']) {
        let rest = &line[offset + 1..];
        if opens_comment(rest)
            || starts_directive(rest)
            || opens_typed_tag(rest)
            || annotation == Some(offset + 1)
        {
            let before = &line[..offset];
            let open_bracket =
                before.rfind('(').filter(|&bracket| !before[bracket..].contains(')'));
            return before[..open_bracket.unwrap_or(offset)]
                .trim_end_matches([' ', '\t', ',', ';', '-']);
        }
    }
    line
}

fn opens_typed_tag(text: &str) -> bool {
    let tag = text.strip_prefix('@').and_then(|rest| rest.split(' ').next());
    tag.is_some_and(|tag| tag == "type" || labels::takes_a_type(tag))
}

/// Whether a whole block comment is a linter's settings, which may go on over many lines.
pub(super) fn is_settings(text: &Text, comment: &Comment) -> bool {
    let Some(content) = text.bytes()[comment.span.clone()].strip_prefix(b"/*") else {
        return false;
    };
    let first =
        content.trim_ascii_start().split(u8::is_ascii_whitespace).next().unwrap_or_default();
    first.starts_with(b"eslint") || listed(SETTINGS_OPENINGS, &String::from_utf8_lossy(first))
}

/// Where something like `@Route(` or `@OA\Get(` starts.
pub(super) fn annotation_start(line: &str) -> Option<usize> {
    line.match_indices('@').map(|(offset, _)| offset).find(|&offset| {
        let name = &line[offset + 1..];
        let after_name = name.trim_start_matches(|c| is_word_char(c) || c == '\\' || c == '.');
        let opens = after_name.starts_with('(')
            || (name.starts_with(char::is_uppercase) && after_name.starts_with(" ("));
        opens && after_name.len() < name.len() && !line[..offset].ends_with(is_word_char)
    })
}

fn opens_comment(text: &str) -> bool {
    // `#12` is a ticket, and `#fff` a colour.
    let after_hash = text
        .strip_prefix('#')
        .is_some_and(|rest| rest.starts_with([' ', ':']) || is_directive(rest));
    after_hash || text.starts_with("//") || text.starts_with("/* ")
}

fn starts_directive(text: &str) -> bool {
    /// No directive's name is longer, and a line can be.
    const MAX_NAME_BYTES: usize = 60;
    let text = &text[..text.floor_char_boundary(MAX_NAME_BYTES)];
    let first = text.split([' ', '\t']).next().unwrap_or_default();
    // As in `oxlint-disable-next-line` or `gitleaks:allow`.
    let is_switch = !first.starts_with(['`', '"', '\'', '-'])
        && first.split(['-', ':']).skip(1).any(|word| listed(SWITCHES, word));
    let is_phrase = |phrase: &&str| {
        text.get(..phrase.len()).is_some_and(|start| start.eq_ignore_ascii_case(phrase))
    };
    is_switch || PHRASES.iter().any(is_phrase) || opens_with_one_of(first, &DIRECTIVES)
}

fn opens_with_one_of(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| {
        let Some(rest) = word.strip_prefix(name) else { return false };
        // `globalement` is not `global`.
        !name.ends_with(char::is_alphabetic) || !rest.starts_with(char::is_lowercase)
    })
}

/// Whether a comment is a licence, or is marked to be shipped with the minified code.
pub(super) fn is_notice(text: &Text, comment: &Comment) -> bool {
    const MARKS: [&str; 10] = [
        "copyright",
        "©",
        "(c) 19",
        "(c) 20",
        "spdx-",
        "rights reserved",
        "droits r",
        "derechos reservados",
        "rechte vorbehalten",
        "@preserve",
    ];
    let lower = text.slice(comment.span.clone()).to_lowercase();
    let is_kept_by_minifiers =
        lower.starts_with("/*!") || lower.starts_with("/**!") || lower.starts_with("//!");
    let names_a_licence = || lower.split(|c| !is_word_char(c)).any(|word| listed(LICENCES, word));
    (is_kept_by_minifiers && !comment.dialect.bang_documents)
        || MARKS.iter().any(|mark| lower.contains(mark))
        || lower.contains("@license")
        || ((lower.contains("licen") || lower.contains("lizenz")) && names_a_licence())
}
