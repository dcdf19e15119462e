//! One text with all that the parser finds in it, and which of that a change brought in.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::{Result, anyhow};

use crate::config::Policy;
use crate::rules::Finding;
use crate::rules::{
    Check, Context, HouseStyle, Suppressions, conflict_marker, placeholder_comment,
};
use crate::syntax::changes::Changes;
use crate::syntax::language::Kind;
use crate::syntax::outline::Outline;

pub struct Parsed {
    pub outline: Outline,
    pub suppressions: Suppressions,
    is_broken: bool,
    /// The silenced ones too.
    found: Vec<Finding>,
}

impl Parsed {
    pub fn new(outline: Outline, policy: &Policy, style: &HouseStyle) -> Self {
        let context = Context {
            outline: &outline,
            style,
            target_language: policy.target_language,
            team: &policy.team_names,
        };
        let mut found = Vec::new();
        for &rule in &policy.rules {
            found.extend(
                rule.find(&context)
                    .into_iter()
                    .map(|fault| Finding::new(rule, outline.text(), fault)),
            );
        }
        for team in policy.team.iter().filter(|team| policy.runs(team.rule)) {
            let faults = team.find(&outline).into_iter();
            found.extend(faults.map(|fault| Finding::new(team.rule, outline.text(), fault)));
        }
        let has_conflict = !conflict_marker::conflicts(&outline).is_empty();
        let is_broken =
            has_conflict || found.iter().any(|finding| finding.rule.check == Check::Syntax);
        Self { suppressions: Suppressions::read(&outline), outline, is_broken, found }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.found.iter().filter(|finding| self.is_heard(finding))
    }

    /// Whether the parser may have lost its way, and so see less or more than is there.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// The types and functions around a line, such as `Cart.total`.
    pub fn scope(&self, line: usize) -> String {
        let text = self.outline.text();
        let around = self.outline.enclosing(text.trim(text.line_span(line)).start);
        let mut names: Vec<_> =
            around.filter(|it| it.kind != Kind::Variable).map(|it| &*it.name).collect();
        names.reverse();
        names.join(".")
    }

    /// The findings that the earlier text did not have.
    pub fn introduced(&self, before: &Self, changes: &Changes, policy: &Policy) -> Vec<Finding> {
        let mut findings = self.unmatched(before, changes);
        let is_doubtful = before.is_broken() || self.is_broken();
        let had_syntax_error =
            before.found.iter().any(|finding| finding.rule.check == Check::Syntax);
        findings.retain(|finding| {
            let is_touched = || {
                changes.touched.range(self.outline.text().lines_of(&finding.span)).next().is_some()
            };
            match finding.rule.check {
                // An edit can move an old error.
                Check::Syntax => !had_syntax_error || changes.distance(finding.line) <= 1,
                // Or tip the balance on an old comment.
                Check::Translate => is_touched(),
                _ => !is_doubtful || is_touched(),
            }
        });
        let rule = &placeholder_comment::RULE;
        if policy.runs(rule) {
            let faults =
                placeholder_comment::in_place_of_removed_code(&self.outline, &before.outline);
            findings.extend(
                faults.into_iter().map(|fault| Finding::new(rule, self.outline.text(), fault)),
            );
        }
        findings.retain(|finding| self.is_heard(finding));
        findings
    }

    /// What is left when each earlier finding has taken one like it: in its own scope, or else in
    /// any.
    /// Of several alike, those nearest the edit are left.
    pub fn unmatched(&self, before: &Self, changes: &Changes) -> Vec<Finding> {
        let mut in_scope: HashMap<(&str, String), usize> = HashMap::new();
        let mut anywhere: HashMap<&str, usize> = HashMap::new();
        for finding in &before.found {
            *in_scope.entry((&finding.key, before.scope(finding.line))).or_default() += 1;
            *anywhere.entry(&finding.key).or_default() += 1;
        }
        let mut findings: Vec<_> = self.found.iter().collect();
        findings.sort_by_key(|finding| Reverse(changes.distance(finding.line)));
        findings.retain(|finding| {
            let is_matched = take(in_scope.get_mut(&(&*finding.key, self.scope(finding.line))));
            !(is_matched && take(anywhere.get_mut(&*finding.key)))
        });
        findings.retain(|finding| !take(anywhere.get_mut(&*finding.key)));
        findings.into_iter().filter(|finding| self.is_heard(finding)).cloned().collect()
    }

    fn is_heard(&self, finding: &Finding) -> bool {
        !self.suppressions.covers(finding.rule, finding.line)
    }
}

/// A panic on one file becomes that file's error.
pub fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(anyhow!("codeanalyze failed on this file; please report it")))
}

/// Takes one off a count, if it has any left.
fn take(count: Option<&mut usize>) -> bool {
    let Some(count @ 1..) = count else { return false };
    *count -= 1;
    true
}
