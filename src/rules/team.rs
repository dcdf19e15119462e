//! A repository's own rules: a pattern, a question to the model, or both.

use std::sync::Mutex;

use regex::bytes::Regex;

use super::rule::{ANY, Check, Fault, Finder, Rule, Severity};
use crate::base::text::{Span, Text, essence, without_mark};
use crate::syntax::outline::Outline;

const PAGE: &str = "# team\n\nA rule of this repository's own, from its `.codeanalyze` folder.\n";

#[derive(Debug)]
pub struct TeamRule {
    pub rule: &'static Rule,
    pub message: String,
    pub regex: Option<Regex>,
    /// A question whose "yes" is a breach.
    pub ask: Option<String>,
}

/// The value that findings know a team's rule by. Each is made once, and lasts as the built-in ones
/// do.
pub fn named(id: &str, is_asked: bool) -> &'static Rule {
    static MADE: Mutex<Vec<&'static Rule>> = Mutex::new(Vec::new());
    let mut made = MADE.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let is_same = |it: &&&Rule| it.id == id && matches!(it.finder, Finder::Model) == is_asked;
    if let Some(rule) = made.iter().find(is_same) {
        return rule;
    }
    let rule = Box::leak(Box::new(Rule {
        id: id.to_owned().leak(),
        check: Check::Team,
        severity: Severity::Serious,
        languages: ANY,
        page: PAGE,
        finder: if is_asked { Finder::Model } else { Finder::Pattern },
    }));
    made.push(rule);
    rule
}

impl TeamRule {
    /// The breaches that need no model.
    pub fn find(&self, outline: &Outline) -> Vec<Fault> {
        if self.ask.is_some() {
            return Vec::new();
        }
        self.matches(outline).into_iter().map(|span| self.fault(outline.text(), span)).collect()
    }

    /// The first match on each line, outside comments.
    pub fn matches(&self, outline: &Outline) -> Vec<Span> {
        let text = outline.text();
        let found = self.regex.iter().flat_map(|regex| regex.find_iter(without_mark(text.bytes())));
        let skipped = text.bytes().len() - without_mark(text.bytes()).len();
        let mut spans: Vec<_> = found.map(|it| it.start() + skipped..it.end() + skipped).collect();
        spans.retain(|span| {
            let start = text.trim(span.clone()).start;
            outline.comment_from(start).is_none_or(|comment| !comment.span.contains(&start))
        });
        spans.dedup_by_key(|span| text.line_of(span.start));
        spans
    }

    pub fn fault(&self, text: &Text, span: Span) -> Fault {
        let line = text.line(text.line_of(span.start));
        Fault::new(span, &essence(&line), self.message.clone())
    }
}
