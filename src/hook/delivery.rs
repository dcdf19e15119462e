//! Hands an agent the findings that are ready and still true.

use std::borrow::Borrow;
use std::io;
use std::path::Path;

use super::mailbox::{Letter, anchor};
use super::session::Session;
use super::store::Store;
use super::summary;
use crate::config::Config;
use crate::files;
use crate::finding::{Check, Finding, Source};
use crate::project::{Project, admit};
use crate::state;
use crate::stats::Stats;
use crate::text::{Text, digest};

/// Whom to deliver to, and how.
pub struct Recipient<'a> {
    pub agent: &'a str,
    /// Paths are shown relative to this.
    pub folder: &'a Path,
    /// The files that the current tool has just changed.
    pub just_edited: &'a [&'a Path],
    pub is_stopping: bool,
}

/// The letters that could go out now.
pub fn ready(session: &mut Session, recipient: &Recipient) -> Vec<Letter> {
    let has_rounds = session.has_rounds;
    // A linter's word is stale while the agent is changing the project again.
    let is_busy = session.is_busy_with_linted_files(recipient.agent);
    let agent = session.agent(recipient.agent);
    agent.mailbox.apply_budget();
    // The next edit of the same round may mend what this one broke.
    let is_too_early = |letter: &Letter| {
        letter.early == Some(agent.round) && (has_rounds || recipient.just_edited.contains(&&*letter.file))
    };
    let is_held = |letter: &Letter| {
        letter.held_until.is_some_and(|until| state::now() < until)
            || (is_busy && letter.finding.source == Source::Linter && !recipient.is_stopping)
    };
    agent.mailbox.letters.iter().filter(|letter| !is_held(letter) && !is_too_early(letter)).cloned().collect()
}

/// Checks letters against their files: those that hold, on their present lines, and the identities of the others.
pub fn sort_out(mut letters: Vec<Letter>) -> (Vec<Letter>, Vec<String>) {
    letters.sort_by(|a, b| a.file.cmp(&b.file));
    let (mut current, mut stale) = (Vec::new(), Vec::new());
    for group in letters.chunk_by(|a, b| a.file == b.file) {
        let root = &group[0].root;
        let project = || Project::open(root).unwrap_or_else(|_| Project::with_config(root, Config::default()));
        for (letter, line) in group.iter().zip(still_there(group, &group[0].file, project)) {
            match line {
                Some(line) => {
                    current.push(Letter { finding: Finding { line, ..letter.finding.clone() }, ..letter.clone() })
                }
                None => stale.push(letter.identity()),
            }
        }
    }
    (current, stale)
}

/// The letters that still hold. The others are dropped from the mailbox.
pub fn refresh(store: &Store, agent: &str, letters: Vec<Letter>) -> io::Result<Vec<Letter>> {
    let (current, stale) = sort_out(letters);
    if !stale.is_empty() {
        store.update(|session| {
            session.agent(agent).mailbox.letters.retain(|letter| !stale.contains(&letter.identity()));
            Ok(())
        })?;
    }
    Ok(current)
}

/// The line that each letter about a file is on now; `None` for one that no longer holds.
/// The file is parsed only if it has changed since.
pub fn still_there<P: Borrow<Project>>(
    letters: &[Letter],
    file: &Path,
    project: impl FnOnce() -> P,
) -> Vec<Option<usize>> {
    let Some(text) = letters.first().and_then(|_| files::read(file).ok()).map(Text::new) else {
        return vec![None; letters.len()];
    };
    let current = digest(text.bytes());
    let parsed = std::cell::LazyCell::new(|| {
        let language = admit::language(file, text.bytes(), true).ok()?;
        project().borrow().analyze(file, language, None, text.clone(), None).ok()
    });
    let locate = |letter: &Letter| {
        let finding = &letter.finding;
        if letter.digest == current {
            return Some(finding.line);
        }
        let nearest = |lines: Vec<usize>| lines.into_iter().min_by_key(|line| line.abs_diff(finding.line));
        let by_text =
            || nearest((1..=text.line_count()).filter(|&line| anchor(&text.line(line)) == finding.line_text).collect());
        if finding.source != Source::Parser {
            return by_text();
        }
        let analysis = parsed.as_ref()?;
        let by_key = nearest(
            analysis.findings.iter().filter(|found| found.key == finding.key).map(|found| found.line).collect(),
        );
        // Names and comments are judged beside their neighbours, so a whole file may tell differently.
        let text_is_enough = matches!(finding.check, Check::Naming | Check::Translate)
            || (analysis.is_broken() && finding.check != Check::Syntax);
        by_key.or_else(|| by_text().filter(|_| text_is_enough))
    };
    letters.iter().map(locate).collect()
}

/// Takes refreshed letters out of the mailbox as one summary of at most `room` characters.
pub fn hand_over(
    store: &Store,
    recipient: &Recipient,
    mut letters: Vec<Letter>,
    room: usize,
) -> io::Result<Option<String>> {
    if letters.is_empty() {
        return Ok(None);
    }
    let summary = store.update(|session| {
        // A second install of the hook may have been quicker.
        let mailbox = &mut session.agent(recipient.agent).mailbox;
        let waiting: std::collections::HashSet<_> = mailbox.letters.iter().map(Letter::identity).collect();
        letters.retain(|letter| waiting.contains(&letter.identity()));
        let summary = summary::compose(letters, recipient.folder, room);
        if let Some(summary) = &summary {
            mailbox.mark_told(&[&summary.shown[..], &summary.counted].concat(), summary.text.chars().count());
            session.remember_shown(&summary.shown);
        }
        Ok(summary)
    })?;
    Ok(summary.map(|summary| {
        store.state.log(&format!("delivered: {}", summary.text));
        Stats::add(&store.state, |stats| {
            stats.summaries += 1;
            stats.characters += summary.text.chars().count();
            summary.shown.iter().for_each(|letter| stats.checks.entry(letter.finding.check).or_default().shown += 1);
        });
        summary.text
    }))
}
