//! `codeanalyze: ignore[check]` and `codeanalyze: ignore-file[check]` comments.

use std::collections::{HashMap, HashSet};

use crate::finding::Check;
use crate::syntax::outline::Outline;
use crate::text::Span;

#[derive(Default)]
pub struct Suppressions {
    file: HashSet<Check>,
    lines: HashSet<(usize, Check)>,
}

impl Suppressions {
    pub fn read(outline: &Outline) -> Self {
        let mut found = Self::default();
        let text = outline.text();
        // From the line where a declaration starts, with its decorators, to the line of its name.
        let name_lines: std::cell::LazyCell<HashMap<_, _>, _> = std::cell::LazyCell::new(|| {
            outline
                .declarations
                .iter()
                .map(|it| (text.line_of(it.span.start), text.line_of(it.name_span.start)))
                .collect()
        });
        for offset in memchr::memmem::find_iter(text.bytes(), "codeanalyze:") {
            let Some(comment) = comment_at(outline, offset) else { continue };
            let directive = text.slice(offset + "codeanalyze:".len()..text.line_span(text.line_of(offset)).end);
            let Some(rest) = directive.trim_start().strip_prefix("ignore") else { continue };
            if let Some(rest) = rest.strip_prefix("-file") {
                found.file.extend(named_checks(rest));
                continue;
            }
            let mut lines: Vec<_> = text.lines_of(&comment).collect();
            if text.before_on_line(comment.start).trim_ascii().is_empty() {
                // It reaches past any further comments, such as the declaration's documentation.
                let later = outline
                    .comments
                    .iter()
                    .skip(outline.comments.partition_point(|other| other.span.end <= comment.end));
                let mut below = text.lines_of(&comment).end;
                for other in later.map(|other| text.lines_of(&other.span)).take(3) {
                    let stands_alone = comment_at(outline, text.trim(text.line_span(below)).start).is_some();
                    lines.push(below);
                    below = if other.start == below && stands_alone { other.end } else { below };
                }
                lines.extend([below].into_iter().chain(name_lines.get(&below).copied()));
            }
            found.lines.extend(named_checks(rest).flat_map(|check| lines.iter().map(move |&line| (line, check))));
        }
        found
    }

    pub fn covers_file(&self, check: Check) -> bool {
        self.file.contains(&check)
    }

    pub fn covers(&self, check: Check, line: usize) -> bool {
        self.covers_file(check) || self.lines.contains(&(line, check))
    }
}

/// The comment that holds an offset. Without a grammar, any line may be one.
fn comment_at(outline: &Outline, offset: usize) -> Option<Span> {
    if outline.language.grammar.is_none() {
        return Some(outline.text().line_span(outline.text().line_of(offset)));
    }
    let comment = outline.comments.get(outline.comments.partition_point(|comment| comment.span.end <= offset))?;
    comment.span.contains(&offset).then(|| comment.span.clone())
}

/// The checks in `[a, b]`; all of them if there are no brackets.
fn named_checks(rest: &str) -> impl Iterator<Item = Check> {
    let list = rest.trim_start().strip_prefix('[').map(|list| list.split(']').next().unwrap_or_default());
    Check::ALL
        .into_iter()
        .filter(move |check| list.is_none_or(|list| list.split(',').any(|name| name.trim() == check.name())))
}
