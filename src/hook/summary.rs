//! The few lines that an agent reads.

use std::path::Path;

use super::mailbox::Letter;
use crate::finding::{Check, Finding};
use crate::text::{plain, shorten};

pub const MAX_FINDINGS: usize = 5;
pub const MAX_CHARS: usize = 800;
const MAX_LINE_CHARS: usize = 240;
const MAX_PATH_CHARS: usize = 200;

pub struct Summary {
    pub text: String,
    pub shown: Vec<Letter>,
    /// The other findings in the files that it names. Those of other files wait for the next summary.
    pub counted: Vec<Letter>,
}

/// The most serious findings that fit in `room` characters.
pub fn compose(mut letters: Vec<Letter>, folder: &Path, room: usize) -> Option<Summary> {
    letters.sort_by_key(|letter| {
        (!letter.finding.check.is_serious(), letter.burst, letter.finding.check, letter.finding.line)
    });
    let summarise = |length: usize| {
        let (shown, rest) = letters.split_at(length);
        let counted: Vec<_> =
            rest.iter().filter(|other| shown.iter().any(|letter| letter.file == other.file)).cloned().collect();
        Summary { text: render(shown, counted.len(), folder), shown: shown.to_vec(), counted }
    };
    (1..=letters.len().min(MAX_FINDINGS)).rev().map(summarise).find(|summary| summary.text.chars().count() <= room)
}

fn render(letters: &[Letter], more: usize, folder: &Path) -> String {
    let origin = |letter: &Letter| (letter.file.clone(), letter.is_inherited);
    let mut lines = Vec::new();
    for (index, first) in letters.iter().enumerate() {
        if letters[..index].iter().all(|earlier| origin(earlier) != origin(first)) {
            lines.push(format!(
                "{}{}",
                shown_path(&first.file, folder),
                if first.is_inherited { " (edited by a subagent)" } else { "" }
            ));
            lines.extend(
                letters.iter().filter(|letter| origin(letter) == origin(first)).map(|letter| line(&letter.finding)),
            );
        }
    }
    lines.extend((more > 0).then(|| format!("+{more} more")));
    format!("codeanalyze {}", lines.join("\n"))
}

pub fn shown_path(file: &Path, folder: &Path) -> String {
    let path = plain(&file.strip_prefix(folder).unwrap_or(file).to_string_lossy());
    let excess = path.chars().count().saturating_sub(MAX_PATH_CHARS);
    if excess == 0 { path } else { format!("…{}", path.chars().skip(excess).collect::<String>()) }
}

pub fn line(finding: &Finding) -> String {
    let words = match (&finding.suggestion, finding.check) {
        // The check's name already says what the text is for.
        (Some(text), Check::Translate | Check::Docstring) => format!("\"{text}\""),
        _ => finding.sentence(),
    };
    // The client wraps hook text in tags, which text from a file must not close.
    let words = plain(&words).replace("</", "< /").replace("<system-", "< system-");
    shorten(&format!("{} {}: {words}", finding.line, finding.check), MAX_LINE_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Text;

    fn random_text(rng: &mut fastrand::Rng, longest: usize) -> String {
        (0..rng.usize(1..longest)).map(|_| rng.choice(['a', 'é', '漢', ' ', '\n', '\x1b', '<', '/']).unwrap()).collect()
    }

    #[test]
    fn no_summary_exceeds_its_caps_and_none_is_empty() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let files: Vec<_> = (0..3).map(|_| random_text(rng, 900)).collect();
            let letter = |_| Letter {
                file: rng.choice(&files).unwrap().into(),
                root: "/".into(),
                digest: String::new(),
                finding: Finding {
                    suggestion: rng.bool().then(|| random_text(rng, 2_000)),
                    ..Finding::new(rng.choice(Check::ALL).unwrap(), &Text::new("x"), 0..1, "", &random_text(rng, 400))
                },
                burst: rng.u64(..3),
                is_inherited: rng.bool(),
                held_until: None,
                early: None,
                is_announced: false,
            };
            let letters: Vec<_> = (0..1 + files[0].len() % 20).map(letter).collect();
            let summary = compose(letters, Path::new("/"), MAX_CHARS).unwrap();
            assert!(summary.text.chars().count() <= MAX_CHARS && summary.shown.len() <= MAX_FINDINGS);
            assert!(!summary.text.contains('\x1b') && summary.text.lines().count() <= 2 * MAX_FINDINGS + 1);
        }
    }
}
