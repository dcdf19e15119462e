//! Makes one finding of all the places where one symbol is at fault.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::base::text::{Span, Text};
use crate::rules::{Fault, Finding, Rule, Suppressions, silenced_checker};
use crate::syntax::languages;
use crate::syntax::outline::Outline;
use crate::workspace::lint::ByFile;
use crate::workspace::project::Project;

/// How many places a message names beside its own.
pub const MAX_NAMED_PLACES: usize = 3;
/// How many a finding remembers, so that a linter does not repeat them.
const MAX_KEPT: usize = 50;

pub struct Place {
    pub rule: &'static Rule,
    pub subject: String,
    /// Whether the subject means nothing outside its file.
    pub is_own: bool,
    pub message: String,
    pub file: PathBuf,
    pub span: Span,
    pub line: usize,
}

/// Drops what the config or a comment has silenced.
pub fn keep_heard(project: &Project, file: &Path, text: &Text, places: &mut Vec<Place>) {
    if places.is_empty() {
        return;
    }
    let path = project.relative(file);
    let policy = project.config.policy(path);
    let language = languages::by_extension(path).filter(|_| Suppressions::may_be_in(text));
    let outline = language.and_then(|language| Outline::new(path, text.clone(), language).ok());
    let suppressions = outline.as_ref().map(Suppressions::read).unwrap_or_default();
    places.retain(|place| {
        policy.runs(place.rule)
            && !suppressions.covers(place.rule, place.line)
            && !silenced_checker::silences_types(text, place.line)
    });
}

pub fn findings(project: &Project, mut places: Vec<Place>) -> ByFile {
    places.sort_by(|a, b| (&a.file, a.span.start).cmp(&(&b.file, b.span.start)));
    let mut groups: BTreeMap<_, Vec<Place>> = BTreeMap::new();
    for place in places {
        let scope = if place.is_own { project.relative(&place.file) } else { Path::new("") };
        let subject = format!("{} {}", scope.display(), place.subject);
        groups.entry((place.rule.id, subject)).or_default().push(place);
    }
    let (mut found, mut texts) = (ByFile::new(), BTreeMap::new());
    for ((_, subject), mut group) in groups {
        group.dedup_by(|a, b| a.file == b.file && a.line == b.line);
        let first = group.remove(0);
        let read = || Text::new(files::read(&first.file).unwrap_or_default());
        let text = texts.entry(first.file.clone()).or_insert_with(read);
        // The file may have changed since it was judged.
        if first.span.end > text.bytes().len() {
            continue;
        }
        let message = first.message + &further(project, &first.file, &group);
        let finding = Finding::new(first.rule, text, Fault::new(first.span, &subject, message));
        let others = group.into_iter().take(MAX_KEPT).map(|it| (it.file, it.line)).collect();
        found.entry(first.file).or_default().push(Finding { others, ..finding });
    }
    found
}

/// As in " (12 places; also line 9, app/Cart.php:4)".
fn further(project: &Project, file: &Path, others: &[Place]) -> String {
    let name = |place: &Place| match place.file == file {
        true => format!("line {}", place.line),
        false => format!("{}:{}", project.relative(&place.file).display(), place.line),
    };
    let named: Vec<_> = others.iter().take(MAX_NAMED_PLACES).map(name).collect();
    match others.len() {
        0 => String::new(),
        count => format!(" ({} places; also {})", count + 1, named.join(", ")),
    }
}
