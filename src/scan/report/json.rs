//! For scripts.

use serde::Serialize;

use super::{Report, Skipped};
use crate::rules::{Check, Source};

#[derive(Serialize)]
struct Document<'a> {
    findings: Vec<Entry<'a>>,
    skipped: &'a [Skipped],
    files: usize,
    fixed: usize,
    model: Option<&'a str>,
    /// Whether a model saw all that it should have.
    reviewed: bool,
}

#[derive(Serialize)]
struct Entry<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    check: Check,
    rule: &'a str,
    source: Source,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggestion: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probability: Option<f64>,
}

pub fn document(report: &Report) -> impl Serialize {
    let findings = report.findings().map(|(path, finding)| Entry {
        path,
        line: finding.line,
        column: finding.column,
        check: finding.rule.check,
        rule: finding.rule.id,
        source: finding.rule.source(),
        message: &finding.message,
        suggestion: finding.suggestion.as_deref(),
        probability: finding.probability,
    });
    Document {
        findings: findings.collect(),
        skipped: &report.skipped,
        files: report.files.len(),
        fixed: report.fixed,
        model: report.model.as_deref(),
        reviewed: report.is_reviewed(),
    }
}
