//! `codeanalyze: ignore[name]` and `codeanalyze: ignore-file[name]` comments.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::rule::{Check, Rule};
use super::selector::Selector;
use crate::base::text::{Span, Text, is_word_char, shorten};
use crate::syntax::outline::Outline;

const MARK: &str = "codeanalyze:";
/// How many comments may stand between a directive and its code.
const MAX_COMMENTS_BETWEEN: usize = 3;
const MAX_VERB_CHARS: usize = 30;
/// What stands in for a comment in strict JSON.
const COMMENT_KEYS: [&str; 3] = ["\"//", "\"_comment", "\"$comment"];

#[derive(Default)]
pub struct Suppressions {
    file: HashSet<Selector>,
    lines: HashSet<(usize, Selector)>,
}

pub(super) struct Directive {
    pub span: Span,
    comment: Span,
    is_for_file: bool,
    pub names: Vec<Selector>,
    pub mistakes: Vec<String>,
}

impl Suppressions {
    pub fn read(outline: &Outline) -> Self {
        let text = outline.text();
        // From the line where a declaration starts, with its decorators, to the line of its name.
        let name_lines = LazyCell::new(|| {
            let starts = outline.declarations.iter().map(|it| (it.span.start, it.name_span.start));
            starts
                .map(|(start, name)| (text.line_of(start), text.line_of(name)))
                .collect::<HashMap<_, _>>()
        });
        let mut found = Self::default();
        for Directive { comment, is_for_file, names, .. } in directives(outline) {
            if is_for_file {
                found.file.extend(names);
                continue;
            }
            let mut lines = text.lines_of(&comment);
            let mut name_line = None;
            if text.before_on_line(comment.start).trim_ascii().is_empty() {
                let code = line_of_code_below(outline, &comment);
                lines.end = code + 1;
                name_line = name_lines.get(&code).copied();
            }
            for line in lines.chain(name_line) {
                found.lines.extend(names.iter().map(|name| (line, name.clone())));
            }
        }
        found
    }

    pub fn may_be_in(text: &Text) -> bool {
        memchr::memmem::find(text.bytes(), MARK.as_bytes()).is_some()
    }

    pub fn covers_file(&self, rule: &Rule) -> bool {
        Selector::of(rule).iter().any(|name| self.file.contains(name))
    }

    pub fn covers(&self, rule: &Rule, line: usize) -> bool {
        let is_named = |name| self.lines.contains(&(line, name));
        self.covers_file(rule) || Selector::of(rule).into_iter().any(is_named)
    }
}

pub(super) fn directives(outline: &Outline) -> impl Iterator<Item = Directive> {
    memchr::memmem::find_iter(outline.text().bytes(), MARK).filter_map(|at| directive(outline, at))
}

fn directive(outline: &Outline, offset: usize) -> Option<Directive> {
    let (text, comment) = (outline.text(), comment_at(outline, offset)?);
    let span = offset..text.line_span(text.line_of(offset)).end.min(comment.end);
    let written = text.slice(span.clone());
    let words = written.strip_prefix(MARK)?.trim_start();
    let after_verb = words.trim_start_matches(|c| is_word_char(c) || c == '-');
    // The dashes may be those of `-->` or `--}}`.
    let verb = words[..words.len() - after_verb.len()].trim_end_matches('-');
    if !verb.starts_with("ignor") && !verb.starts_with("disable") {
        return None;
    }
    let (mut names, mut mistakes) = (Vec::new(), Vec::new());
    for name in read_names(verb, after_verb) {
        match name {
            Ok(name) => names.push(name),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    Some(Directive { span, comment, is_for_file: verb == "ignore-file", names, mistakes })
}

/// The names in `[a, b]`; all checks if there are none.
fn read_names(verb: &str, rest: &str) -> Vec<Result<Selector, String>> {
    if verb != "ignore" && verb != "ignore-file" {
        let verb = shorten(verb, MAX_VERB_CHARS);
        return vec![Err(format!("`{verb}` silences nothing; write `ignore` or `ignore-file`"))];
    }
    let list = rest.trim_start().strip_prefix('[');
    if let Some((list, _)) = list.and_then(|list| list.split_once(']')) {
        let names = list.trim_end().trim_end_matches(',').split(',');
        return names.map(|name| Ok(name.trim().into())).collect();
    }
    if list.is_some() || rest.starts_with(['(', '{', '=']) || holds_only_names(rest) {
        return vec![Err(format!("this silences nothing; write `{verb}[name, name]`"))];
    }
    Check::ALL.map(|check| Ok(check.name().into())).into()
}

/// Tells a list without its brackets from a reason.
fn holds_only_names(text: &str) -> bool {
    let words = text.split(|c| !is_word_char(c) && c != '-').map(|word| word.trim_matches('-'));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    !words.is_empty() && words.iter().all(|word| Selector::from(*word).is_built_in())
}

/// The first line past a comment and any further ones, such as a declaration's documentation.
fn line_of_code_below(outline: &Outline, comment: &Span) -> usize {
    let text = outline.text();
    let mut below = text.lines_of(comment).end;
    let first_later = outline.comments.partition_point(|other| other.span.end <= comment.end);
    for other in outline.comments[first_later..].iter().take(MAX_COMMENTS_BETWEEN) {
        let lines = text.lines_of(&other.span);
        let opens_its_line = comment_at(outline, text.trim(text.line_span(below)).start).is_some();
        if lines.start != below || !opens_its_line {
            break;
        }
        below = lines.end;
    }
    below
}

/// The comment that holds an offset. Where comments are not known, any line may be one.
fn comment_at(outline: &Outline, offset: usize) -> Option<Span> {
    let (text, language) = (outline.text(), outline.language);
    let knows_comments = language.grammar.is_some() || language.format.is_some();
    if !knows_comments || (language.is_data() && has_comment_key(text.before_on_line(offset))) {
        return Some(text.line_span(text.line_of(offset)));
    }
    let comment = outline.comment_from(offset)?;
    comment.span.contains(&offset).then(|| comment.span.clone())
}

fn has_comment_key(line: &[u8]) -> bool {
    COMMENT_KEYS.iter().any(|key| line.trim_ascii_start().starts_with(key.as_bytes()))
}
