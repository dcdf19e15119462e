//! Which lines an edit changed, and on which of them the code itself is different.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use super::data::without_data;
use super::outline::Outline;
use super::tree::{Node, Role};
use crate::base::text::{Text, is_word_char, listed};

/// Past this, a diff is coarser than it could be, but still right.
pub(super) const DIFF_TIME: Duration = Duration::from_millis(500);

#[derive(Debug, Default)]
pub struct Changes {
    /// Lines whose text is new.
    pub touched: BTreeSet<usize>,
    /// Those of them that differ by more than layout, comments or imports, and are not rows of
    /// data.
    pub code: BTreeSet<usize>,
    pub removals: Vec<Removal>,
}

/// Code that was taken out, with no changed code in its place.
#[derive(Debug)]
pub struct Removal {
    pub old_lines: Vec<usize>,
    pub next_line: usize,
}

impl Changes {
    pub fn between(before: Option<&Outline>, now: &Outline) -> Self {
        let new_tokens = tokens(now);
        let Some(before) = before else {
            let code =
                without_data(new_tokens.iter().map(|token| token.line).collect(), now.text());
            return Self {
                touched: (1..=now.text().line_count()).collect(),
                code,
                removals: Vec::new(),
            };
        };
        let deadline = Instant::now() + DIFF_TIME;
        let line_ops = diff(&before.text().lines(), &now.text().lines(), deadline);
        let touched: BTreeSet<_> =
            changed(&line_ops).flat_map(|op| op.new_range()).map(|index| index + 1).collect();
        let old_tokens = tokens(before);
        let (mut code, mut removals) = (BTreeSet::new(), Vec::new());
        if old_tokens.iter().map(|token| token.hash).ne(new_tokens.iter().map(|token| token.hash)) {
            for hunk in similar::group_diff_ops(line_ops, 2) {
                let (first, last) = (hunk[0], hunk[hunk.len() - 1]);
                let old = on_lines(&old_tokens, first.old_range().start..last.old_range().end);
                let new = on_lines(&new_tokens, first.new_range().start..last.new_range().end);
                let lines: Vec<_> = lines_with_new_tokens(old, new, deadline).collect();
                code.extend(lines.iter().filter(|line| touched.contains(line)));
                // Lines that a formatter joined have lost no token.
                if old.len() > new.len() && !lines.iter().any(|line| touched.contains(line)) {
                    removals
                        .extend(changed(&hunk).filter_map(|op| removal(op, old, before.text())));
                }
            }
        }
        Self { touched, code: without_data(code, now.text()), removals }
    }

    /// How many lines lie between a line and the nearest touched one.
    pub fn distance(&self, line: usize) -> usize {
        let nearest = self
            .touched
            .range(..=line)
            .next_back()
            .into_iter()
            .chain(self.touched.range(line..).next());
        nearest.map(|touched| touched.abs_diff(line)).min().unwrap_or(usize::MAX)
    }
}

fn removal(op: &DiffOp, old_tokens: &[Token], before: &Text) -> Option<Removal> {
    let lines = on_lines(old_tokens, op.old_range()).iter().map(|token| token.line).collect();
    let old_lines = Vec::from_iter(without_data(lines, before));
    (!old_lines.is_empty()).then(|| Removal { old_lines, next_line: op.new_range().end + 1 })
}

/// The lines of `now` that are not in `before`.
pub fn new_lines(before: &Text, now: &Text) -> BTreeSet<usize> {
    let ops = diff(&before.lines(), &now.lines(), Instant::now() + DIFF_TIME);
    changed(&ops).flat_map(|op| op.new_range()).map(|index| index + 1).collect()
}

pub(super) fn diff<T: Eq + Hash>(old: &[T], new: &[T], deadline: Instant) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
}

pub(super) fn changed(ops: &[DiffOp]) -> impl Iterator<Item = &DiffOp> {
    ops.iter().filter(|op| op.tag() != DiffTag::Equal)
}

struct Token {
    hash: u64,
    line: usize,
}

impl Token {
    fn new(content: impl Hash, line: usize) -> Self {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        Self { hash: hasher.finish(), line }
    }
}

/// The tokens on a range of lines counted from 0.
fn on_lines(tokens: &[Token], lines: Range<usize>) -> &[Token] {
    let position = |line| tokens.partition_point(|token| token.line <= line);
    &tokens[position(lines.start)..position(lines.end)]
}

fn lines_with_new_tokens<'a>(
    old: &[Token],
    new: &'a [Token],
    deadline: Instant,
) -> impl Iterator<Item = usize> + 'a {
    let hashes = |tokens: &[Token]| tokens.iter().map(|token| token.hash).collect::<Vec<_>>();
    let ops = diff(&hashes(old), &hashes(new), deadline);
    let ranges =
        ops.into_iter().filter(|op| op.tag() != DiffTag::Equal).map(|op| match op.new_range() {
            // What was removed changed the lines on either side of it.
            gap if gap.is_empty() => gap.start.saturating_sub(1)..(gap.end + 1).min(new.len()),
            added => added,
        });
    ranges.flat_map(|range| &new[range]).map(|token| token.line)
}

/// The code without its comments, its imports, and whatever a formatter may change.
fn tokens(outline: &Outline) -> Vec<Token> {
    let text = outline.text();
    let mut tokens = Vec::new();
    if outline.language.is_data() {
        return tokens;
    }
    if outline.language.grammar.is_none() {
        let is_remark = |line: &str| {
            ["//", "/*", "* ", "*/", "# ", "-- "]
                .iter()
                .any(|mark| line.trim_start().starts_with(mark))
        };
        for line in (1..=text.line_count()).filter(|&line| !is_remark(&text.line(line))) {
            push_words(&mut tokens, &text.line(line), line);
        }
        return tokens;
    }
    // Grouping is marked in place of parentheses and indentation, which are only its spelling.
    let is_group = |node: Node| {
        node.role() == Role::Operation || (outline.language.indented && node.role() == Role::Block)
    };
    let mut groups: Vec<Node> = Vec::new();
    let mut skipped: Option<Node> = None;
    for node in outline.tree.nodes().skip(1) {
        while groups.pop_if(|group| !group.contains(node)).is_some() {
            tokens.extend(tokens.last().map(|last| Token::new("end of group", last.line)));
        }
        if skipped.is_some_and(|outer| outer.contains(node)) {
            continue;
        }
        if matches!(node.role(), Role::Comment | Role::Import) {
            skipped = Some(node);
        } else if is_group(node) {
            groups.push(node);
        } else if node.is_leaf() && !is_optional(node) {
            for line in node.lines() {
                let (whole, span) = (text.line_span(line), node.span());
                let part = text.slice(
                    whole.start.clamp(span.start, span.end)..whole.end.clamp(span.start, span.end),
                );
                match node.role() {
                    Role::Markup => push_words(&mut tokens, &part, line),
                    _ if part.trim().is_empty() && node.lines().len() > 1 => {}
                    _ => tokens.push(Token::new(part.replace('\'', "\""), line)),
                }
            }
        }
    }
    let last_line = tokens.last().map_or(1, |last| last.line);
    tokens.extend(groups.iter().map(|_| Token::new("end of group", last_line)));
    tokens
}

fn is_optional(leaf: Node) -> bool {
    match (leaf.bytes(), leaf.is_named()) {
        (b"", false) => true,
        (b",", false) => is_trailing(leaf),
        (b";", _) => !is_empty_body(leaf),
        (b"(" | b")", false) => {
            leaf.parent().is_some_and(|parent| parent.role() == Role::Parentheses)
        }
        (bytes, _) => bytes == b"\\\n" || bytes == b"\\\r\n",
    }
}

/// Whether a comma only ends a list. In a tuple of one, it makes the tuple.
fn is_trailing(comma: Node) -> bool {
    let makes_tuple = |list: Node| {
        listed("tuple tuple_expression expression_list expression_statement", list.kind())
            && list.operands().nth(1).is_none()
    };
    comma.next_operand().is_none() && !comma.parent().is_some_and(makes_tuple)
}

/// As in `if (ready);`.
fn is_empty_body(semicolon: Node) -> bool {
    let mut outers = semicolon.ancestors().skip_while(|outer| outer.span() == semicolon.span());
    outers.next().is_some_and(|outer| {
        matches!(outer.role(), Role::Branch | Role::Loop)
            && outer.span().end == semicolon.span().end
    })
}

fn push_words(tokens: &mut Vec<Token>, text: &str, line: usize) {
    for chunk in text.replace('\'', "\"").split_whitespace() {
        for piece in chunk.split_inclusive(|c| !is_word_char(c)) {
            let (word, mark) = piece.split_at(piece.trim_end_matches(|c| !is_word_char(c)).len());
            tokens.extend(
                [word, mark]
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .map(|part| Token::new(part, line)),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::syntax::languages;

    fn changed_code(path: &str, before: &str, now: &str) -> Vec<usize> {
        let language = languages::by_extension(Path::new(path)).unwrap();
        let outline =
            |text: &str| Outline::new(Path::new(path), Text::new(text), language).unwrap();
        Changes::between(Some(&outline(before)), &outline(now)).code.into_iter().collect()
    }

    #[test]
    fn what_a_formatter_does_changes_no_code() {
        let cases = [
            (
                "a.ts",
                "const f = x => g('a', x)\n",
                "const f = (x) =>\n  g(\n    \"a\",\n    x,\n  );\n",
            ),
            (
                "a.py",
                "def f():\n\treturn a+b\n",
                "def f():\r\n    return (\r\n        a + b\r\n    )\r\n",
            ),
            (
                "a.php",
                "<?php function f(){echo 'a';}",
                "<?php\n\nfunction f()\n{\n    echo \"a\";\n}\n",
            ),
            ("a.svelte", "<p class='a'>b c</p>", "<p class=\"a\">\n  b\n  c\n</p>\n"),
            ("a.c", "int f(){return 1;}", "int f()\n{\n  // One.\n  return 1;\n}\n"),
            ("a.py", "x = 1\n", "\"\"\"Doc.\"\"\"\nimport os\n# Note.\nx = 1\n"),
        ];
        for (path, before, now) in cases {
            assert_eq!(changed_code(path, before, now), [0; 0], "{now}");
        }
    }

    #[test]
    fn small_changes_of_meaning_are_seen() {
        assert_eq!(changed_code("a.js", "f(a * (b + c));\n", "f(a * b + c);\n"), [1]);
        assert_eq!(changed_code("a.js", "a();\nif (!b) c();\n", "a();\nif (b) c();\n"), [2]);
        assert_eq!(changed_code("a.js", "a(' ');\n", "a('');\n"), [1]);
        assert_eq!(changed_code("a.js", "if (a) { b(); }\n", "if (a); { b(); }\n"), [1]);
        assert_eq!(changed_code("a.php", "<?php\nif ($a) b();\n", "<?php\nif ($a); b();\n"), [2]);
        assert_eq!(changed_code("a.py", "a = ['b', 'c']\n", "a = ['b' 'c']\n"), [1]);
        assert_eq!(changed_code("a.py", "f((b,))\n", "f((b))\n"), [1]);
        assert_eq!(changed_code("a.js", "a = b;\n", "a = b();\n"), [1]);
        assert_eq!(changed_code("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"), [3]);
    }

    #[test]
    fn one_real_change_stands_out_from_a_reformat() {
        assert_eq!(
            changed_code("a.js", "a(1,2)\nb(3,4)\nc(5,6)\n", "a(1, 2);\nb(3, 9);\nc(5, 6);\n"),
            [2]
        );
    }
}
