//! Workflow commands, which GitHub Actions shows as annotations.

use super::Report;

pub fn lines(report: &Report) -> impl Iterator<Item = String> {
    let findings = report.findings().map(|(path, finding)| {
        let level = if finding.rule.is_serious() { "error" } else { "warning" };
        let place = format!("file={},line={},col={}", property(path), finding.line, finding.column);
        format!(
            "::{level} {place},title=codeanalyze {}::{}",
            finding.rule.check,
            data(&finding.sentence())
        )
    });
    let gaps = report.skipped.iter().map(|gap| {
        let level = if gap.is_failure() { "error" } else { "notice" };
        format!(
            "::{level} file={},title=codeanalyze::{}",
            property(&gap.path),
            data(&gap.sentence())
        )
    });
    let scope = report
        .model
        .is_none()
        .then(|| "::notice title=codeanalyze::No model was asked.".to_owned());
    findings.chain(gaps).chain(scope)
}

fn data(text: &str) -> String {
    crate::base::text::visible(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
