//! SARIF 2.1.0, for code scanning services and editors.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, Skipped};
use crate::rules::Finding;
use crate::rules::{self, Rule};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn document(report: &Report) -> Value {
    let mut rules = rules::ALL.to_vec();
    for (_, finding) in report.findings() {
        if !rules.contains(&finding.rule) {
            rules.push(finding.rule);
        }
    }
    let rules = rules.iter().map(|rule| description(rule)).collect::<Vec<_>>();
    let mut notifications: Vec<_> = report.skipped.iter().map(notification).collect();
    if report.model.is_none() {
        notifications.push(json!({"level": "note", "message": message("No model was asked.")}));
    }
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "codeanalyze", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": report.is_complete(), "toolExecutionNotifications": notifications}],
            "columnKind": "unicodeCodePoints",
            "results": report.findings().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn description(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary()},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"level": level(rule)},
        "properties": {"tags": [rule.check]},
    })
}

fn level(rule: &Rule) -> &'static str {
    if rule.is_serious() { "error" } else { "warning" }
}

fn result((path, finding): (&str, &Finding)) -> Value {
    let region = json!({"startLine": finding.line, "startColumn": finding.column});
    json!({
        "ruleId": finding.rule,
        "level": level(finding.rule),
        "message": message(&finding.sentence()),
        "locations": [{"physicalLocation": {"artifactLocation": artifact(path), "region": region}}],
        "partialFingerprints": {"codeanalyze/v2": finding.key},
        "properties": {"check": finding.rule.check, "source": finding.rule.source()},
    })
}

fn notification(gap: &Skipped) -> Value {
    json!({
        "level": if gap.is_failure() { "error" } else { "note" },
        "message": message(&gap.sentence()),
        "locations": [{"physicalLocation": {"artifactLocation": artifact(&gap.path)}}],
    })
}

/// SARIF reads `[a](b)` in a message as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (")})
}

fn artifact(path: &str) -> Value {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    json!({"uri": format!("{scheme}{}", utf8_percent_encode(path, ESCAPED))})
}
