//! For people: a diagnostic with its source line on a terminal, and one line each in a pipe.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::{Gap, Report, Skipped};
use crate::finding::{Check, Finding};
use crate::text::{count, plain, visible};

/// Past this many files with one reason, they are counted instead of named.
const MAX_NAMED: usize = 8;

pub fn line(path: &str, finding: &Finding) -> String {
    format!("{}: {}: {}", place(path, finding), finding.check, finding.sentence())
}

/// What the model added to a finding that has been shown already.
pub fn suggestion(path: &str, finding: &Finding) -> String {
    format!("{}: suggestion: \"{}\"", place(path, finding), finding.suggestion.as_deref().unwrap_or_default())
}

fn place(path: &str, finding: &Finding) -> String {
    format!("{}:{}:{}", visible(path), finding.line, finding.column)
}

pub fn diagnostic(path: &str, finding: &Finding) -> String {
    let source = visible(&finding.line_text);
    let start = source.char_indices().nth(finding.column - 1).map_or(source.len(), |(offset, _)| offset);
    let end = source.ceil_char_boundary(start + finding.span.len());
    let level = if finding.check.is_serious() { Level::ERROR } else { Level::WARNING };
    let label = finding.suggestion.as_ref().map(|suggestion| match finding.check {
        Check::Naming => format!("rename to `{suggestion}`"),
        _ => format!("\"{suggestion}\""),
    });
    let snippet = Snippet::source(&source)
        .path(visible(path))
        .line_start(finding.line)
        .annotation(AnnotationKind::Primary.span(start..end).label(label));
    let title = level.with_name(finding.check.name()).primary_title(&finding.message);
    format!("{}\n", Renderer::styled().render(&[title.element(snippet)]))
}

/// What was left undone, with one line for each reason.
pub fn gaps(skipped: &[Skipped]) -> Vec<String> {
    let mut sorted: Vec<_> = skipped.iter().collect();
    sorted.sort_by_key(|gap| (gap.is_failure(), &gap.reason));
    let describe = |alike: &[&Skipped]| {
        let paths: Vec<_> = alike.iter().take(MAX_NAMED).map(|gap| visible(&gap.path)).collect();
        let subject = match alike.len() - paths.len() {
            _ if alike[0].kind == Gap::Unreviewed && alike.len() > 1 => count(alike.len(), "file"),
            0 => paths.join(", "),
            more => format!("{} and {more} more", paths.join(", ")),
        };
        format!("{subject}: {}", plain(&alike[0].sentence()))
    };
    sorted.chunk_by(|a, b| a.reason == b.reason && a.kind == b.kind).map(describe).collect()
}

pub fn total(report: &Report) -> String {
    let findings = match report.findings().count() {
        0 => "No findings".to_owned(),
        number => count(number, "finding"),
    };
    let scope = match (&report.model, report.is_complete()) {
        (None, _) => " (no model was asked)",
        (Some(_), false) => " (incomplete)",
        (Some(_), true) => "",
    };
    let fixed = if report.fixed > 0 { format!("; {} fixed", report.fixed) } else { String::new() };
    format!("{findings} in {}{scope}{fixed}.", count(report.files.len(), "file"))
}
