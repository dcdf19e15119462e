//! For people: a diagnostic with its source line on a terminal, and one line each in a pipe.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::{Gap, Report, Skipped};
use crate::base::text::{count, inert_line, plain, visible};
use crate::rules::Check;
use crate::rules::Finding;

/// Past this many files with one reason, they are counted instead of named.
const MAX_NAMED: usize = 8;

pub fn line(path: &str, finding: &Finding) -> String {
    inert_line(&format!("{}: {}: {}", place(path, finding), finding.rule.check, finding.sentence()))
}

/// What the model added to a finding that has been shown already.
pub fn suggestion(path: &str, finding: &Finding) -> String {
    let words = finding.suggestion.as_deref().unwrap_or_default();
    inert_line(&format!("{}: suggestion: \"{words}\"", place(path, finding)))
}

fn place(path: &str, finding: &Finding) -> String {
    // So that the line opens no workflow command, and the path still leads to the file.
    let folder = if path.trim_start().starts_with(':') { "./" } else { "" };
    format!("{folder}{path}:{}:{}", finding.line, finding.column)
}

pub fn diagnostic(path: &str, finding: &Finding) -> String {
    let source = visible(&finding.line_text);
    let offset = |text: &str, characters: usize| {
        text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at)
    };
    let rest = &finding.line_text[offset(&finding.line_text, finding.column - 1)..];
    let width = rest[..rest.ceil_char_boundary(finding.span.len())].chars().count();
    let (start, end) =
        (offset(&source, finding.column - 1), offset(&source, finding.column - 1 + width));
    let level = if finding.rule.is_serious() { Level::ERROR } else { Level::WARNING };
    let label = finding.suggestion.as_ref().map(|suggestion| match finding.rule.check {
        Check::Review => visible(suggestion),
        Check::Naming => visible(&format!("rename to `{suggestion}`")),
        _ => visible(&format!("\"{suggestion}\"")),
    });
    let snippet = Snippet::source(&source)
        .path(visible(path))
        .line_start(finding.line)
        .annotation(AnnotationKind::Primary.span(start..end).label(label));
    let title = level
        .with_name(finding.rule.check.name())
        .primary_title(visible(&finding.message))
        .id(finding.rule.id);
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
        inert_line(&format!("{subject}: {}", plain(&alike[0].sentence())))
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
