//! The few lines that an agent reads, and the list that the user gets.

use std::path::Path;

use super::ledger::Entry;
use crate::base::text::{plain, shorten};
use crate::rules::Check;
use crate::rules::Finding;

pub const MAX_FINDINGS: usize = 5;
pub const MAX_CHARS: usize = 800;
const MAX_LINE_CHARS: usize = 240;
const MAX_PATH_CHARS: usize = 200;

pub(super) struct Summary {
    pub text: String,
    pub shown: Vec<Entry>,
    /// The ids of the minor findings for which "+3 more" is all. Every other one waits for the next
    /// summary.
    pub counted: Vec<u64>,
}

/// The most serious findings that fit in `room` characters.
pub(super) fn compose(mut entries: Vec<&Entry>, folder: &Path, room: usize) -> Option<Summary> {
    entries.sort_by_key(|entry| {
        (!entry.is_serious(), entry.origin, entry.finding.rule.check, entry.finding.line)
    });
    for length in (1..=entries.len().min(MAX_FINDINGS)).rev() {
        let (shown, rest) = entries.split_at(length);
        let more: Vec<_> = rest
            .iter()
            .filter(|other| shown.iter().any(|entry| entry.file == other.file))
            .collect();
        let text = render(shown, more.len(), folder);
        if text.chars().count() <= room {
            let is_bare = |entry: &&&Entry| {
                entry.finding.suggestion.is_none() || entry.finding.rule.check == Check::Naming
            };
            let counted = more.into_iter().filter(|entry| !entry.is_serious() && is_bare(entry));
            let counted = counted.map(|entry| entry.id).collect();
            return Some(Summary {
                text,
                shown: shown.iter().copied().cloned().collect(),
                counted,
            });
        }
    }
    None
}

fn render(entries: &[&Entry], more: usize, folder: &Path) -> String {
    let belong_together = |a: &Entry, b: &Entry| a.file == b.file && a.owner == b.owner;
    let mut lines = Vec::new();
    for (index, first) in entries.iter().enumerate() {
        if entries[..index].iter().any(|earlier| belong_together(earlier, first)) {
            continue;
        }
        let label = if first.owner.is_inherited { " (edited by a subagent)" } else { "" };
        lines.push(format!("{}{label}", shown_path(&first.file, folder)));
        lines.extend(
            entries
                .iter()
                .filter(|entry| belong_together(entry, first))
                .map(|entry| line(&entry.finding)),
        );
    }
    if more > 0 {
        lines.push(format!("+{more} more"));
    }
    format!("codeanalyze {}", lines.join("\n"))
}

pub fn shown_path(file: &Path, folder: &Path) -> String {
    let path = inert(&file.strip_prefix(folder).unwrap_or(file).to_string_lossy());
    let excess = path.chars().count().saturating_sub(MAX_PATH_CHARS);
    if excess == 0 { path } else { format!("…{}", path.chars().skip(excess).collect::<String>()) }
}

fn line(finding: &Finding) -> String {
    let words = match (&finding.suggestion, finding.rule.check) {
        // The check's name already says what the text is for.
        (Some(text), Check::Translate | Check::Docstring) => format!("\"{text}\""),
        _ => finding.sentence(),
    };
    shorten(&format!("{} {}: {}", finding.line, finding.rule.check, inert(&words)), MAX_LINE_CHARS)
}

/// A finding with its file, on one line.
pub fn located(file: &Path, finding: &Finding, folder: &Path) -> String {
    format!("{}:{}", shown_path(file, folder), line(finding))
}

/// The client wraps hook text in tags, which text from a file must not close.
fn inert(text: &str) -> String {
    plain(text).replace("</", "< /").replace("<system-", "< system-")
}

#[cfg(test)]
mod tests {
    use super::super::ledger::Place;
    use super::super::trail::Owner;
    use super::*;
    use crate::base::text::Text;

    fn random_text(rng: &mut fastrand::Rng, longest: usize) -> String {
        (0..rng.usize(1..longest))
            .map(|_| rng.choice(['a', 'é', '漢', ' ', '\n', '\x1b', '<', '/']).unwrap())
            .collect()
    }

    #[test]
    fn no_summary_exceeds_its_caps_and_none_is_empty() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let place = Place {
            text: String::new(),
            line: 1,
            scope: String::new(),
            is_doubtful: false,
            has_twin: false,
            is_provable: true,
            time: 0.0,
        };
        for _ in 0..300 {
            let files: Vec<_> = (0..3).map(|_| random_text(rng, 900)).collect();
            let entry = |_| {
                let fault = crate::rules::Fault {
                    suggestion: rng.bool().then(|| random_text(rng, 2_000)),
                    ..crate::rules::Fault::new(0..1, "", random_text(rng, 400))
                };
                let finding =
                    Finding::new(rng.choice(crate::rules::ALL).unwrap(), &Text::new("x"), fault);
                let owner = Owner { agent: String::new(), is_inherited: rng.bool() };
                let file = Path::new(rng.choice(&files).unwrap());
                Entry::new(rng.u64(..3), &owner, Path::new("/"), file, &finding, place.clone())
            };
            let entries: Vec<_> = (0..1 + files[0].len() % 20).map(entry).collect();
            let summary = compose(entries.iter().collect(), Path::new("/"), MAX_CHARS).unwrap();
            assert!(
                summary.text.chars().count() <= MAX_CHARS && summary.shown.len() <= MAX_FINDINGS
            );
            assert!(
                !summary.text.contains('\x1b')
                    && summary.text.lines().count() <= 2 * MAX_FINDINGS + 1
            );
            assert!(!summary.text.contains("</"));
        }
    }
}
