//! Writes translations and docstrings into source, and proves that nothing else changed.

mod docstring;
mod inert;
mod translation;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::finding::{Check, Finding};
use crate::model::task::Task;
use crate::pipeline::Analysis;
use crate::prose::{self, HumanLanguage, PROBABLY_FOREIGN};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};
use crate::text::{Span, Text};
use crate::{checks, files, platform};

/// New bytes in place of a span, which may be empty.
struct Splice {
    span: Span,
    bytes: Vec<u8>,
}

/// Why one suggestion is not written.
type Left = &'static str;

pub struct Rewrite {
    pub text: Text,
    /// The indices of the findings that it fixes.
    pub findings: BTreeSet<usize>,
    /// Why some suggestions are not in it.
    pub left: Vec<String>,
    /// In source order.
    splices: Vec<Splice>,
}

impl Rewrite {
    pub fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }
    /// Where an offset of the old text is in the new.
    fn moved(&self, offset: usize) -> usize {
        let before = self.splices.iter().take_while(|splice| splice.span.end <= offset);
        before.fold(offset, |offset, splice| offset + splice.bytes.len() - splice.span.len())
    }

    /// The findings that are not fixed, on their new lines.
    pub fn remaining(&self, findings: &[Finding]) -> Vec<Finding> {
        let moved =
            |finding: &Finding| Finding { line: self.text.line_of(self.moved(finding.span.start)), ..finding.clone() };
        findings
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.findings.contains(index))
            .map(|(_, finding)| moved(finding))
            .collect()
    }
}

pub fn rewrite(analysis: &Analysis, target: HumanLanguage) -> Result<Rewrite> {
    let mut rewrite =
        Rewrite { text: analysis.text.clone(), findings: BTreeSet::new(), left: Vec::new(), splices: Vec::new() };
    let lacks_words = |finding: &Finding| {
        matches!(finding.check, Check::Translate | Check::Docstring) && finding.suggestion.is_none()
    };
    if analysis.unreviewed.is_none() && analysis.parts.is_empty() && analysis.findings.iter().any(lacks_words) {
        rewrite.left.push("the findings that have no usable suggestion".to_owned());
    }
    if analysis.suggestions.is_empty() {
        return Ok(rewrite);
    }
    let outline = Outline::new(Path::new(""), analysis.text.clone(), analysis.language)?;
    let is_utf8 = str::from_utf8(analysis.text.bytes()).is_ok();
    let objection = |words: &str| match words {
        _ if !is_utf8 && !words.is_ascii() => Err("the text is not ASCII, and the file not UTF-8"),
        // The next run would translate it again.
        _ if prose::foreignness(words, target) >= PROBABLY_FOREIGN => Err("it may not be in the target language"),
        _ => Ok(()),
    };

    for (task, words) in &analysis.suggestions {
        let (finding, splice) = match task {
            Task::Translate { finding, passage } => (*finding, translation::splice(&outline, passage, words)),
            Task::Docstring { finding, span, .. } => (*finding, docstring::splice(&outline, span, words)),
            Task::Naming { .. } | Task::Review => continue,
        };
        match objection(words).and(splice) {
            Ok(splice) => {
                rewrite.findings.insert(finding);
                rewrite.splices.push(splice);
            }
            Err(reason) => rewrite
                .left
                .push(format!("the suggestion for line {}, since {reason}", analysis.findings[finding].line)),
        }
    }
    rewrite.splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
    rewrite.text = apply(&analysis.text, &rewrite.splices)?;
    let rewritten = Outline::new(Path::new(""), rewrite.text.clone(), analysis.language)?;
    ensure!(code(&outline).eq(code(&rewritten)), "the new comments would change how the code is read");
    // A comment of which only a part was translated is not fixed.
    let still_foreign: HashSet<_> = checks::foreign_comments(&rewritten, target).iter().map(|it| it.span.end).collect();
    let is_unfinished = |index: &usize| {
        let finding = &analysis.findings[*index];
        finding.check == Check::Translate && still_foreign.contains(&rewrite.moved(finding.span.end))
    };
    rewrite.findings = rewrite.findings.iter().copied().filter(|index| !is_unfinished(index)).collect();
    Ok(rewrite)
}

fn apply(text: &Text, splices: &[Splice]) -> Result<Text> {
    let (mut bytes, mut done) = (Vec::new(), 0);
    for splice in splices {
        ensure!(done <= splice.span.start, "two suggestions overlap");
        bytes.extend([&text.bytes()[done..splice.span.start], &splice.bytes].concat());
        done = splice.span.end;
    }
    bytes.extend(&text.bytes()[done..]);
    Ok(Text::new(bytes))
}

/// The tree without its comments: each node's kind and number of children, and each token's bytes.
fn code(outline: &Outline) -> impl Iterator<Item = (&str, usize, &[u8])> {
    let is_code = |node: &Node| node.role() != Role::Comment;
    outline.tree.nodes().filter(is_code).map(move |node| {
        (node.kind(), node.children().filter(is_code).count(), if node.is_leaf() { node.bytes() } else { b"" })
    })
}

/// Replaces a file that still holds the text that was analysed.
pub fn write(file: &Path, analysed: &Text, rewritten: &Text) -> Result<()> {
    if files::read(file)? != analysed.bytes() {
        bail!("the file changed while the model was answering");
    }
    // Writing in place would not be atomic, and would change the other names too, perhaps in a package store.
    ensure!(!platform::has_other_names(&file.metadata()?), "it has other hard links, which would keep the old text");
    Ok(files::replace(file, rewritten.bytes())?)
}

/// A unified diff, in the file's own bytes so that it applies.
pub fn diff(path: &Path, before: &Text, after: &Text) -> Vec<u8> {
    let path = path.strip_prefix("/").unwrap_or(path).display();
    let mut bytes = format!("--- a/{path}\n+++ b/{path}\n").into_bytes();
    let diff = similar::TextDiff::from_lines(before.bytes(), after.bytes());
    diff.unified_diff()
        .iter_hunks()
        .try_for_each(|hunk| hunk.to_writer(&mut bytes))
        .expect("a vector takes every write");
    bytes
}
