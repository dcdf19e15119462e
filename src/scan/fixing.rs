//! The part of `--fix` in a scan.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, anyhow};

use super::{Group, Scan, Scanned};
use crate::ask::meaning::{self, Translation};
use crate::ask::task::Task;
use crate::base::files;
use crate::rules::foreign_comment;
use crate::scan::fix::undo::{Change, Run};
use crate::scan::fix::{self, Rewrite};
use crate::scan::report::{Gap, Skipped};
use crate::state::State;
use crate::workspace::project::Project;

/// Past this many, the lines of one note are not all named.
const MAX_NAMED_LINES: usize = 8;

impl Scan {
    /// How often [`Self::check_meanings`] reports progress.
    pub fn steps_to_check_meanings(&self) -> usize {
        self.files().flat_map(translations).count() * meaning::STEPS
    }

    /// Has each project's model check its translations. Dropping the future keeps the answers in
    /// the cache.
    pub async fn check_meanings(&mut self, progress: impl Fn()) {
        for Group { model, files, .. } in &mut self.groups {
            let Some(model) = model else { continue };
            let mut places = Vec::new();
            let mut all = Vec::new();
            for (position, file) in files.iter().enumerate() {
                for (index, translation) in translations(file) {
                    places.push((position, index));
                    all.push(translation);
                }
            }
            let verdicts = meaning::check(model, &all, &progress).await;
            for ((position, index), verdict) in places.into_iter().zip(verdicts) {
                match verdict {
                    Ok(verdict) => _ = files[position].verdicts.insert(index, verdict),
                    Err(failure) => files[position].analysis.unreviewed = Some(failure.to_string()),
                }
            }
        }
    }

    /// What [`Self::fix`] would write.
    pub fn diff(&mut self) -> Vec<u8> {
        let here = std::env::current_dir().unwrap_or_default();
        let mut diffs = Vec::new();
        for Pending { file, rewrite } in rewrites(&mut self.groups, &mut self.skipped) {
            self.skipped.extend(notes(file, &rewrite, |offset| file.analysis.text.line_of(offset)));
            if !rewrite.is_empty() {
                let path = file.file.strip_prefix(&here).unwrap_or(Path::new(&file.shown));
                diffs.extend(fix::diff(path, &file.analysis.text, &rewrite.text));
            }
        }
        diffs
    }

    /// Writes translations and docstrings into the files, once their originals are saved.
    /// Returns the run to undo, if it changed a file.
    pub fn fix(&mut self, state: &State) -> Option<Run> {
        let mut pending = rewrites(&mut self.groups, &mut self.skipped);
        let changing = pending.iter().filter(|it| !it.rewrite.is_empty());
        let changes: Vec<_> = changing
            .map(|it| Change {
                file: &it.file.file,
                original: &it.file.analysis.text,
                written: &it.rewrite.text,
            })
            .collect();
        let saved = (!changes.is_empty()).then(|| Run::save(state, &changes)).transpose();

        let mut unwritten = Vec::new();
        for Pending { file, rewrite } in &mut pending {
            let written = match &saved {
                _ if rewrite.is_empty() => Ok(()),
                Ok(_) => fix::write(&file.file, &file.analysis.text, &rewrite.text),
                Err(error) => {
                    let place = state.root().display();
                    Err(anyhow!(
                        "the originals cannot be saved in {place} ({})",
                        files::cause(error)
                    ))
                }
            };
            if let Err(error) = written {
                self.skipped.push(not_fixed(file, &error));
                unwritten.push(file.file.clone());
                continue;
            }
            self.skipped.extend(notes(file, rewrite, |offset| rewrite.line_of(offset)));
            self.fixed += rewrite.findings.len();
            file.analysis.findings = rewrite.remaining(&file.analysis.findings);
        }
        let mut run = saved.ok()??;
        run.forget(&unwritten);
        let has_files = run.files().next().is_some();
        has_files.then_some(run)
    }
}

/// A file's translations, each with its index among the suggestions.
fn translations(file: &Scanned) -> impl Iterator<Item = (usize, Translation<'_>)> {
    file.analysis.suggestions.iter().enumerate().filter_map(|(index, (task, text))| match task {
        Task::Translate { passage, terms, .. } => {
            Some((index, Translation { original: &passage.text, terms, text }))
        }
        _ => None,
    })
}

struct Pending<'a> {
    file: &'a mut Scanned,
    rewrite: Rewrite,
}

/// The rewrite of each file. One that cannot be made goes to `skipped`.
fn rewrites<'a>(groups: &'a mut [Group], skipped: &mut Vec<Skipped>) -> Vec<Pending<'a>> {
    let mut pending = Vec::new();
    for Group { project, files, .. } in groups {
        for file in files.iter_mut().filter(|file| !file.analysis.is_broken()) {
            match rewrite(file, project) {
                Ok(rewrite) => pending.push(Pending { file, rewrite }),
                Err(error) => skipped.push(not_fixed(file, &error)),
            }
        }
    }
    pending
}

fn rewrite(file: &Scanned, project: &Project) -> Result<Rewrite> {
    let mut rewrite = fix::rewrite(&file.analysis, &file.verdicts, project.config.target_language)?;
    if !rewrite.is_empty() && !file.is_piped {
        fix::ensure_replaceable(&file.file)?;
    }
    let translates =
        project.config.policy(project.relative(&file.file)).runs(&foreign_comment::RULE);
    let is_new = |line| file.changed.as_ref().is_none_or(|changed| changed.contains(&line));
    rewrite.untouched.retain(|offset| translates && is_new(file.analysis.text.line_of(*offset)));
    Ok(rewrite)
}

fn not_fixed(file: &Scanned, error: &anyhow::Error) -> Skipped {
    Skipped::new(Gap::Error, &file.shown, format!("not fixed: {error:#}"))
}

/// What stays as it is, and why: one note for each reason. `line_of` takes an offset of the old
/// text.
fn notes(file: &Scanned, rewrite: &Rewrite, line_of: impl Fn(usize) -> usize) -> Vec<Skipped> {
    const UNTOUCHED: &str = "its foreign text is a notice, a directive, code or data";
    let left = rewrite.left.iter().map(|(offset, reason)| (*offset, &**reason));
    let mut lines_by_reason: BTreeMap<&str, BTreeSet<usize>> = BTreeMap::new();
    for (offset, reason) in left.chain(rewrite.untouched.iter().map(|offset| (*offset, UNTOUCHED)))
    {
        lines_by_reason.entry(reason).or_default().insert(line_of(offset));
    }
    let note = |(reason, lines): (&str, BTreeSet<usize>)| {
        Skipped::new(Gap::Rule, &file.shown, format!("{}, since {reason}", named(&lines)))
    };
    lines_by_reason.into_iter().map(note).collect()
}

fn named(lines: &BTreeSet<usize>) -> String {
    let first: Vec<_> = lines.iter().take(MAX_NAMED_LINES).map(usize::to_string).collect();
    match lines.len() {
        1 => format!("line {}", first[0]),
        ..=MAX_NAMED_LINES => format!("lines {}", first.join(", ")),
        all => format!("lines {} and {} more", first.join(", "), all - MAX_NAMED_LINES),
    }
}
