//! Writes translations and docstrings into source, and proves that nothing else changed.

mod diff;
mod docstring;
mod inert;
mod proof;
mod revert;
mod translation;
pub mod undo;
mod untouched;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::ask::meaning::Verdict;
use crate::ask::task::Task;
use crate::base::text::{Span, Text};
use crate::base::{files, platform};
use crate::pipeline::Analysis;
use crate::prose::{self, HumanLanguage, PROBABLY_FOREIGN};
use crate::rules::Finding;
use crate::rules::{Check, foreign_comment};
use crate::syntax::outline::Outline;
pub use diff::{diff, harmless};

/// New bytes in place of a span, which may be empty.
struct Splice {
    span: Span,
    bytes: Vec<u8>,
}

/// Why one suggestion is not written.
type Left = &'static str;

const READ_BY_THE_PROGRAM: Left = "the program may read or print it";

pub struct Rewrite {
    pub text: Text,
    /// The indices of the findings that it fixes.
    pub findings: BTreeSet<usize>,
    /// What is not in it and why, each with its place in the old text.
    pub left: Vec<(usize, String)>,
    /// Where the old text has foreign words that are not there to be translated.
    pub untouched: Vec<usize>,
    /// In source order.
    splices: Vec<Splice>,
}

impl Rewrite {
    pub fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }

    /// The line that an offset of the old text is on in the new.
    pub fn line_of(&self, offset: usize) -> usize {
        self.text.line_of(moved(&self.splices, offset))
    }

    /// The findings that are not fixed, on their new lines.
    pub fn remaining(&self, findings: &[Finding]) -> Vec<Finding> {
        let open = findings.iter().enumerate().filter(|(index, _)| !self.findings.contains(index));
        open.map(|(_, finding)| Finding {
            line: self.line_of(finding.span.start),
            ..finding.clone()
        })
        .collect()
    }
}

/// `verdicts` has those on the translations, by their index among the suggestions. One that has
/// none is not written.
pub fn rewrite(
    analysis: &Analysis,
    verdicts: &HashMap<usize, Verdict>,
    target: HumanLanguage,
) -> Result<Rewrite> {
    let outline = Outline::new(Path::new(""), analysis.text.clone(), analysis.language)?;
    let is_utf8 = str::from_utf8(analysis.text.bytes()).is_ok();
    let mut rewrite = Rewrite {
        text: analysis.text.clone(),
        findings: BTreeSet::new(),
        left: without_words(analysis, &outline),
        untouched: untouched::foreign_text(&outline, target),
        splices: Vec::new(),
    };
    for (index, (task, words)) in analysis.suggestions.iter().enumerate() {
        let (finding, place, splice, doubt) = match task {
            Task::Translate { finding, passage, .. } => {
                let doubt = verdicts
                    .get(&index)
                    .map_or(Some("its meaning was not checked".to_owned()), Verdict::doubt);
                (
                    *finding,
                    passage.spans[0].start,
                    translation::splice(&outline, passage, words),
                    doubt,
                )
            }
            Task::Docstring { finding, span, .. } => {
                (*finding, span.start, docstring::splice(&outline, span, words), None)
            }
            Task::Naming { .. } | Task::Review | Task::Team(_) => continue,
        };
        match (
            may_be_rewritten(&outline).and(fit_to_write(words, is_utf8, target)).and(splice),
            doubt,
        ) {
            (Ok(splice), None) => {
                rewrite.findings.insert(finding);
                rewrite.splices.push(splice);
            }
            (Err(reason), _) => rewrite.left.push((place, reason.to_owned())),
            (Ok(_), Some(doubt)) => rewrite.left.push((place, doubt)),
        }
    }
    if rewrite.is_empty() {
        return Ok(rewrite);
    }
    rewrite.splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
    rewrite.text = apply(&analysis.text, &rewrite.splices)?;
    proof::same_protected_text(&outline, &rewrite.text, &rewrite.splices)?;
    let rewritten = proof::same_code(&outline, rewrite.text.clone())?;

    // A comment of which only a part was translated is not fixed.
    let still_foreign: HashSet<_> = foreign_comment::foreign_comments(&rewritten, target)
        .iter()
        .map(|it| it.span.end)
        .collect();
    rewrite.findings.retain(|index| {
        let finding = &analysis.findings[*index];
        finding.rule.check != Check::Translate
            || !still_foreign.contains(&moved(&rewrite.splices, finding.span.end))
    });
    Ok(rewrite)
}

/// The findings that there is nothing to write for, each with the reason.
fn without_words(analysis: &Analysis, outline: &Outline) -> Vec<(usize, String)> {
    let was_answered = analysis.unreviewed.is_none() && analysis.parts.is_empty();
    let mut left = Vec::new();
    for finding in analysis.findings.iter().filter(|finding| finding.suggestion.is_none()) {
        let reason = match finding.rule.check {
            Check::Translate if outline.live_docs().comments.contains(&finding.span.end) => {
                READ_BY_THE_PROGRAM
            }
            Check::Translate | Check::Docstring if was_answered => "there is no usable suggestion",
            _ => continue,
        };
        left.push((finding.span.start, reason.to_owned()));
    }
    left
}

fn may_be_rewritten(outline: &Outline) -> Result<(), Left> {
    if let Some(reason) = outline.language.format.and_then(|format| format.is_kept_since) {
        return Err(reason);
    }
    if outline.reading.is_guessed {
        return Err("the file does not parse as it stands, so its comments are not certain");
    }
    Ok(())
}

fn fit_to_write(words: &str, is_utf8: bool, target: HumanLanguage) -> Result<(), Left> {
    if !is_utf8 && !words.is_ascii() {
        return Err("the text is not ASCII, and the file not UTF-8");
    }
    // The next run would translate it again.
    if prose::foreignness(words, target) >= PROBABLY_FOREIGN {
        return Err("the suggestion may not be in the target language");
    }
    Ok(())
}

/// Where an offset of the old text is in the new.
fn moved(splices: &[Splice], offset: usize) -> usize {
    let before = splices.iter().take_while(|splice| splice.span.end <= offset);
    before.fold(offset, |offset, splice| offset + splice.bytes.len() - splice.span.len())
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

/// Fails for a file that will not be written, so that a dry run does not show it either.
pub fn ensure_replaceable(file: &Path) -> Result<()> {
    let metadata = file.metadata()?;
    ensure!(!metadata.permissions().readonly(), "the file is read-only");
    // Writing in place would not be atomic, and would change the other names too, perhaps in a
    // package store.
    ensure!(
        !platform::has_other_names(&metadata),
        "it has other hard links, which would keep the old text"
    );
    Ok(())
}

/// Replaces a file that still holds the text that was read from it.
pub fn write(file: &Path, read: &Text, rewritten: &Text) -> Result<()> {
    ensure!(files::read(file)? == read.bytes(), "the file changed while the model was answering");
    Ok(files::replace(file, rewritten.bytes())?)
}
