//! The command line's door: many files, grouped by project, through the pipeline.

mod crosscheck;
pub mod fix;
mod fixing;
mod linting;
pub mod report;
pub mod revision;
pub mod targets;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use crate::ask::meaning::Verdict;
use crate::ask::{MAX_CALL_TASKS_TO_FIX, Model};
use crate::base::files;
use crate::base::text::Text;
use crate::config::Flags;
use crate::pipeline::Analysis;
use crate::rules::Finding;
use crate::scan::report::{FileReport, Gap, Report, Skipped};
use crate::state::State;
use crate::syntax::changes::new_lines;
use crate::syntax::languages;
use crate::workspace::lint::ByFile;
use crate::workspace::project::admit::{self, Refusal};
use crate::workspace::project::{Project, git, root};
use targets::{Target, Targets};

#[derive(Default)]
pub struct Scan {
    pub groups: Vec<Group>,
    pub skipped: Vec<Skipped>,
    revised: Vec<revision::Revised>,
    /// The files that were not scanned, and in which the change has caused a finding.
    affected: Vec<FileReport>,
    /// The files and lines with a broken reference, which a linter need not repeat.
    explained: HashSet<(PathBuf, usize)>,
    fixed: usize,
}

/// The files of one project.
pub struct Group {
    pub project: Project,
    pub model: Option<Model>,
    pub files: Vec<Scanned>,
}

pub struct Scanned {
    pub shown: String,
    file: PathBuf,
    is_piped: bool,
    /// The lines that are new; `None` if all count.
    changed: Option<BTreeSet<usize>>,
    pub analysis: Analysis,
    /// What the check of meaning made of each translation so far, by its index among the
    /// suggestions.
    verdicts: HashMap<usize, Verdict>,
}

impl Scan {
    /// Runs the parser on every target. `parsed` is called after each.
    pub fn plan(
        targets: Targets,
        flags: &Flags,
        state: &State,
        parsed: impl Fn() + Sync,
    ) -> Result<Self> {
        let mut projects = by_project(targets.files.into_iter().chain(targets.data))?;
        // A deletion can break a project in which nothing else has changed.
        for deleted in targets.revised.iter().filter(|revised| !revised.file.exists()) {
            projects.entry(root::find(&deleted.file, &deleted.file)).or_default();
        }
        let (skipped, revised) = (targets.skipped, targets.revised);
        let mut scan = Self { skipped, revised, ..Self::default() };
        let mut team = Vec::new();
        for (root, mut targets) in projects {
            let project =
                Project::with_config(&root, crate::config::load(&root)?.with_flags(flags));
            team.extend(project.config.team_names());
            targets.retain(|it| {
                it.is_named
                    || admit::may_be_code(&it.file)
                    || project.is_named_by_a_linter(&it.file)
            });
            let mut model = (!flags.no_model).then(|| project.model(state)).transpose()?;
            if flags.is_fixing
                && let Some(model) = &mut model
            {
                model.max_tasks = MAX_CALL_TASKS_TO_FIX;
            }
            let is_alone = targets.len() == 1;
            let one = |target| {
                let outcome = read_and_analyze(target, &project, model.as_ref());
                parsed();
                outcome
            };
            let outcomes: Vec<_> = if is_alone {
                targets.into_iter().map(one).collect()
            } else {
                targets.into_par_iter().map(one).collect()
            };
            let mut files = Vec::new();
            for outcome in outcomes.into_iter().flatten() {
                outcome.map_or_else(|gap| scan.skipped.push(gap), |file| files.push(file));
            }
            scan.groups.push(Group { project, model, files });
        }
        // With no file, there is no project whose rules could be named.
        if !scan.groups.is_empty() {
            flags
                .only
                .iter()
                .try_for_each(|name| name.verify(&team))
                .map_err(anyhow::Error::msg)?;
        }
        Ok(scan)
    }

    /// Gives findings to the files of one group, or to those beside them.
    fn add_findings(&mut self, group: usize, mut found: ByFile) {
        for scanned in self.groups[group].files.iter_mut().filter(|it| !it.is_piped) {
            scanned.analysis.findings.extend(found.remove(&scanned.file).unwrap_or_default());
        }
        let here = std::env::current_dir().unwrap_or_default();
        for (file, findings) in found.into_iter().filter(|(_, findings)| !findings.is_empty()) {
            let path = linting::shown(&file, &here).to_string_lossy().into_owned();
            match self.affected.iter_mut().find(|report| report.path == path) {
                Some(report) => report.findings.extend(findings),
                None => self.affected.push(FileReport { path, findings }),
            }
        }
    }

    /// Takes the answers that are cached.
    pub fn recall(&mut self) {
        for (model, files) in self
            .groups
            .iter_mut()
            .filter_map(|group| Some((group.model.as_ref()?, &mut group.files)))
        {
            files.iter_mut().for_each(|file| _ = file.analysis.recall(model));
        }
    }

    pub fn files(&self) -> impl Iterator<Item = &Scanned> {
        self.groups.iter().flat_map(|group| &group.files)
    }

    pub fn into_report(self) -> Report {
        let mut report = Report { skipped: self.skipped, fixed: self.fixed, ..Report::default() };
        for Group { model, files, .. } in self.groups {
            report.model = model.map(|model| model.name);
            for Scanned { shown, analysis, .. } in files {
                let Analysis { mut findings, parts, unreviewed, .. } = analysis;
                let reason = unreviewed.or((!parts.is_empty())
                    .then(|| "interrupted; a rerun goes on from here".to_owned()));
                report
                    .skipped
                    .extend(reason.map(|reason| Skipped::new(Gap::Unreviewed, &shown, reason)));
                findings.sort_by_key(Finding::position);
                report.files.push(FileReport { path: shown, findings });
            }
        }
        for mut file in self.affected {
            file.findings.sort_by_key(Finding::position);
            report.files.push(file);
        }
        report
    }
}

fn by_project(targets: impl Iterator<Item = Target>) -> Result<BTreeMap<PathBuf, Vec<Target>>> {
    let here = std::env::current_dir()?;
    let mut roots: HashMap<PathBuf, PathBuf> = HashMap::new();
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for target in targets {
        let folder = target.file.parent().unwrap_or(&here).to_owned();
        let fallback = if target.file.starts_with(&here) { &here } else { &target.origin };
        let root = roots.entry(folder).or_insert_with(|| root::find(&target.file, fallback));
        groups.entry(root.clone()).or_default().push(target);
    }
    Ok(groups)
}

/// `None` for a file that turns out not to be code, and that nobody named.
fn read_and_analyze(
    target: Target,
    project: &Project,
    model: Option<&Model>,
) -> Option<Result<Scanned, Skipped>> {
    let Target { shown, file, is_named, earlier, piped, .. } = target;
    let skip = |kind, reason: &str| Some(Err(Skipped::new(kind, &shown, reason)));
    if !is_named && project.config.exclude.matches(project.relative(&file)) {
        return skip(Gap::Rule, &Refusal::Excluded.to_string());
    }
    let is_piped = piped.is_some();
    let bytes = match piped.map_or_else(|| files::read(&file), Ok) {
        Ok(bytes) => bytes,
        Err(_) if !is_named && file.extension().is_none() => return None,
        Err(_)
            if !is_named && languages::is_data(&file) && !project.is_named_by_a_linter(&file) =>
        {
            return None;
        }
        Err(error) => {
            return skip(
                if files::is_past_limits(&error) { Gap::Rule } else { Gap::Error },
                &files::cause(&error),
            );
        }
    };
    let language = match project.admit_content(&file, &bytes, is_named) {
        Ok(language) => language,
        Err(Refusal::NotCode) if !is_named => return None,
        Err(refusal) => {
            return skip(
                if refusal.is_fault() { Gap::Error } else { Gap::Rule },
                &refusal.to_string(),
            );
        }
    };
    let now = Text::new(bytes);
    let before = earlier
        .and_then(|(revision, path)| git::file_at(&root::checkout(&file)?.join(path), &revision))
        .map(Text::new);
    let changed = before.as_ref().map(|before| new_lines(before, &now));
    let mut analysis = match project.analyze(&file, language, before, now, model) {
        Ok(analysis) => analysis,
        Err(error) => return skip(Gap::Error, &error.to_string()),
    };
    if model.is_none() {
        // Nothing needs the text any more, and a repository's worth of it is large.
        analysis.text = Text::new([]);
    }
    Some(Ok(Scanned {
        shown: shown.to_string_lossy().into_owned(),
        file,
        is_piped,
        changed,
        analysis,
        verdicts: HashMap::new(),
    }))
}
