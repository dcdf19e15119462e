//! The tests of a file, whatever its framework.

use super::expressions::arguments;
use super::language::Purpose;
use super::outline::{Declaration, Outline};
use super::tree::{Node, Role};
use crate::base::text::{Span, listed};

/// In a decorator or an attribute, these make a test of a function.
const MARKS: &str = "Test test Fact Theory ParameterizedTest TestMethod TestCase rstest";
/// How the names of assertions start, in lower case.
const ASSERTING: &str = "assert debug_assert prop_assert expect should must_ refute verify raises \
    throws fail fatal";

pub struct Test {
    pub title: String,
    /// Of the title.
    pub span: Span,
    /// Those of its body.
    pub tokens: Vec<String>,
    /// The first word of each assertion.
    pub assertions: Vec<Span>,
}

impl Test {
    fn new(title: Node, body: Node) -> Self {
        let tokens: Vec<_> = body.tokens().map(|token| token.text().into_owned()).collect();
        let asserting = body.tokens().enumerate().filter(|(index, token)| {
            asserts(&tokens[..=*index]) && token.parent().is_none_or(|it| it.role() != Role::String)
        });
        Self {
            title: title.text().trim_matches(['"', '\'', '`']).to_owned(),
            span: title.span(),
            assertions: asserting.map(|(_, token)| token.span()).collect(),
            tokens,
        }
    }
}

/// Whether the last of some tokens asserts.
fn asserts(tokens: &[String]) -> bool {
    match tokens {
        [.., object, dot, _] if dot == "." && object == "require" => true,
        [.., object, dot, method] if dot == "." && object == "t" => {
            listed("Error Errorf Fatal Fatalf Fail FailNow is true false deepEqual equal", method)
        }
        [.., last] => {
            let word = last.to_lowercase();
            ASSERTING.split_ascii_whitespace().any(|start| word.starts_with(start))
                && !["expected", "failed", "failure"].iter().any(|noun| word.starts_with(noun))
        }
        [] => false,
    }
}

pub fn tests(outline: &Outline) -> Vec<Test> {
    let functions = outline.declarations.iter().filter(|it| it.kind.is_callable() && !it.local);
    let mut tests: Vec<_> = functions.filter_map(|it| declared(outline, it)).collect();
    if outline.is_test {
        let calls = outline.tree.nodes().filter(|node| node.role() == Role::Call);
        tests.extend(calls.filter_map(|call| called(outline, call)));
    }
    tests
}

fn declared(outline: &Outline, function: &Declaration) -> Option<Test> {
    let name = outline.tree.node_before(function.name_span.start + 1)?;
    let node = name.ancestors().find(|outer| outer.role() == Role::Declaration)?;
    let owner = function.parent.map(|index| &outline.declarations[index]);
    let is_among_tests = outline.is_test || owner.is_some_and(|it| it.purpose == Purpose::Test);
    let prefix = outline.language.idioms.test_prefix;
    let is_named = is_among_tests && !prefix.is_empty() && function.name.starts_with(prefix);
    let above = node
        .earlier_siblings()
        .take_while(|it| matches!(it.role(), Role::Decorator | Role::Comment));
    let mut heads = node.subtree().take_while(|it| *it != name).chain(above);
    let is_marked = heads.any(|head| match head.role() {
        Role::Decorator => head.tokens().any(|token| listed(MARKS, &token.text())),
        Role::Comment => is_among_tests && head.text().contains("@test"),
        _ => false,
    });
    (is_named || is_marked).then_some(Test::new(name, node.field("body")?))
}

/// As in `it("adds tax", () => { … })`.
fn called(outline: &Outline, call: Node) -> Option<Test> {
    let mut head = call.tokens().map(Node::text);
    let is_test = listed(outline.language.idioms.test_calls, &head.next()?);
    if !is_test || listed("describe step", &head.nth(1)?) {
        return None;
    }
    let title = arguments(call).next().filter(|first| first.role() == Role::String)?;
    let closure = arguments(call).chain(call.children()).find(|it| it.role() == Role::Closure)?;
    Some(Test::new(title, closure.field("body").unwrap_or(closure)))
}
