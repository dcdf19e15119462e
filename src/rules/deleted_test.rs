//! Tests that a change has removed, while what they tested is still there.

use std::collections::HashSet;

use super::revision::Revision;
use super::rule::{Check, Fault, Finder, Rule, Severity, TESTED, title_of};
use crate::base::text::{count, is_word_char};
use crate::syntax::language::{Kind, Purpose};
use crate::syntax::outline::{Declaration, Outline};
use crate::syntax::testing::Test;
use crate::syntax::tree::Role;

pub static RULE: Rule = Rule {
    id: "deleted-test",
    check: Check::Shortcut,
    severity: Severity::Minor,
    languages: TESTED,
    page: include_str!("../../docs/rules/deleted-test.md"),
    finder: Finder::Change(find),
};

/// A new test that shares this much of its words with an old one is that one, renamed.
const LIKENESS: f64 = 0.7;
/// A shorter name is part of too many titles.
const MIN_TELLING_CHARS: usize = 4;

fn find(revision: &Revision, all: &[Revision]) -> Vec<Fault> {
    let (before, now) = revision.tests();
    let mut deleted = missing_from(now, before);
    // Where the parser stumbles, it may overlook a test.
    if deleted.is_empty() || revision.now.tree.nodes().any(|node| node.role() == Role::Error) {
        return Vec::new();
    }
    let tests = all.iter().map(Revision::tests);
    let added: Vec<_> = tests.flat_map(|(before, now)| missing_from(before, now)).collect();
    let removed = removed_names(all);
    let file = revision.before.path.file_name().unwrap_or_default().to_string_lossy();
    deleted.retain(|test| {
        let is_about = |name: &String| {
            test.tokens.contains(name) || mentions(&test.title, name) || mentions(&file, name)
        };
        !added.iter().any(|new| new.title == test.title || are_alike(test, new))
            && !removed.iter().any(is_about)
    });
    let Some(first) = deleted.first() else { return Vec::new() };
    let title = title_of(&revision.before, first);
    let message = match deleted.len() {
        1 => format!("the test {title} was deleted"),
        all => format!("{} were deleted, {title} among them", count(all, "test")),
    };
    let text = revision.now.text();
    let line = revision.before.text().line_of(first.span.start).min(text.line_count()).max(1);
    let titles: Vec<_> = deleted.iter().map(|test| &*test.title).collect();
    vec![Fault::new(text.trim(text.line_span(line)), &titles.join(" "), message)]
}

/// Those of `tests` that have no partner among `others`. Two tests can share a title.
fn missing_from<'a>(others: &[Test], tests: &'a [Test]) -> Vec<&'a Test> {
    let (mut others, mut tests) = (Vec::from_iter(others), Vec::from_iter(tests));
    for needs_same_body in [true, false] {
        tests.retain(|test| {
            let is_partner = |it: &&Test| {
                it.title == test.title && (!needs_same_body || it.tokens == test.tokens)
            };
            others.iter().position(is_partner).map(|index| others.remove(index)).is_none()
        });
    }
    tests
}

fn are_alike(a: &Test, b: &Test) -> bool {
    let [a, b] = [a, b].map(|test| {
        test.tokens.iter().filter(|token| token.contains(is_word_char)).collect::<HashSet<_>>()
    });
    2.0 * a.intersection(&b).count() as f64 >= LIKENESS * (a.len() + b.len()) as f64
}

/// The definitions and the files, other than tests, that the change has removed.
fn removed_names(all: &[Revision]) -> Vec<String> {
    fn names(outline: &Outline) -> HashSet<&String> {
        let is_subject = |it: &&Declaration| {
            !it.local && it.purpose != Purpose::Test && (it.kind != Kind::Variable || it.public)
        };
        outline.declarations.iter().filter(is_subject).map(|it| &it.name).collect()
    }
    let mut removed = Vec::new();
    for Revision { before, now, .. } in all.iter().filter(|it| !it.before.is_test) {
        removed.extend(names(before).difference(&names(now)).map(|name| name.to_string()));
        if now.text().bytes().is_empty() {
            removed.extend(before.path.file_prefix().map(|it| it.to_string_lossy().into_owned()));
        }
    }
    removed
}

fn mentions(title: &str, name: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    name.len() >= MIN_TELLING_CHARS && letters(title).contains(&letters(name))
}
