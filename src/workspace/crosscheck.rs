//! What only a change as a whole can show: what it broke in other files, and which corners it cut.

use std::path::Path;

use rayon::prelude::*;

use super::change::Change;
use super::lint::ByFile;
use super::project::{Project, admit};
use super::references;
use crate::base::files;
use crate::base::text::Text;
use crate::pipeline::parsed::without_panic;
use crate::rules::{self, Check, Finder, Finding, Revision, Suppressions, silenced_checker};
use crate::syntax::outline::Outline;

pub fn of_change(project: &Project, change: &Change) -> ByFile {
    let broken = || match may_resolve(project) {
        true => references::broken_by(project, change),
        false => ByFile::new(),
    };
    let (mut found, others) = rayon::join(broken, || by_change_rules(project, change));
    for (file, findings) in others {
        found.entry(file).or_default().extend(findings);
    }
    found
}

fn by_change_rules(project: &Project, change: &Change) -> ByFile {
    let pairs: Vec<_> = change.pairs().collect();
    let (files, all): (Vec<&Path>, Vec<_>) = pairs
        .into_par_iter()
        .filter_map(|(file, earlier)| Some((file, revision(project, file, earlier)?)))
        .unzip();
    let judge = |revision| without_panic(|| Ok(findings(project, revision, &all)));
    let judged: Vec<_> = all.par_iter().map(|it| judge(it).unwrap_or_default()).collect();
    let found = files.into_iter().map(Path::to_owned).zip(judged);
    found.filter(|(_, findings)| !findings.is_empty()).collect()
}

/// What is wrong in some files, whoever wrote it.
pub fn of_files(project: &Project, files: &[&Path]) -> ByFile {
    if may_resolve(project) { references::in_files(project, files) } else { ByFile::new() }
}

/// Whether a change to a file needs to be judged here.
pub fn is_wanted(project: &Project, file: &Path) -> bool {
    let policy = project.config.policy(project.relative(file));
    policy.rules.iter().any(|rule| matches!(rule.check, Check::Reference | Check::Shortcut))
}

fn may_resolve(project: &Project) -> bool {
    rules::ALL
        .iter()
        .any(|rule| matches!(rule.finder, Finder::Project) && project.config.may_run(rule))
}

fn revision(project: &Project, file: &Path, earlier: Option<&Text>) -> Option<Revision> {
    if !file.starts_with(&project.root) || !is_wanted(project, file) {
        return None;
    }
    project.admit_path(file).ok()?;
    let now = Text::new(if file.exists() { files::read(file).ok()? } else { Vec::new() });
    let before = earlier.cloned().unwrap_or_else(|| Text::new([]));
    let sample = if now.bytes().is_empty() { &before } else { &now };
    let language = admit::by_content(file, sample.bytes(), false).ok()?;
    let outline =
        |text| without_panic(|| Outline::new(project.relative(file), text, language)).ok();
    Some(Revision::new(outline(before)?, outline(now)?))
}

fn findings(project: &Project, revision: &Revision, all: &[Revision]) -> Vec<Finding> {
    let Revision { before, now, .. } = revision;
    let mut findings = Vec::new();
    for rule in project.config.policy(&now.path).rules {
        let faults = rule.find_in_change(revision, all).into_iter();
        findings.extend(faults.map(|fault| Finding::new(rule, now.text(), fault)));
    }
    let (earlier, present) = (Suppressions::read(before), Suppressions::read(now));
    // A new comment must not hide the news of itself.
    findings.retain(|finding| match finding.rule == &silenced_checker::RULE {
        true => !earlier.covers_file(finding.rule),
        false => !present.covers(finding.rule, finding.line),
    });
    findings
}
