//! The ways in which checkers name a place and a message.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

#[derive(Debug, PartialEq)]
pub struct Diagnostic {
    pub path: PathBuf,
    pub line: usize,
    pub column: usize,
    pub message: String,
}

static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        // svelte-check --output machine
        r#"^[0-9]+ (?:ERROR|WARNING) "(?<path>.+?)" (?<line>[0-9]+):(?<column>[0-9]+) (?<json>".*")$"#,
        // tsc
        r"^(?<path>\S.*?)\((?<line>[0-9]+),(?<column>[0-9]+)\): (?:error )?(?<message>.+)$",
        // php -l
        r"^(?:PHP )?(?<message>(?:Parse error|Fatal error|Warning|Deprecated): .+) in (?<path>/.+) on line (?<line>[0-9]+)$",
        // Nearly all others. PHPStan names the class that uses a trait, and writes `?` for no line.
        r"^(?<path>\S.*?)(?<context> \(in context of [^)]+\))?:(?<line>[0-9]+|\?)(?::(?<column>[0-9]+)(?::[0-9]+:[0-9]+)?)?(?:[: ] *(?<message>.*))?$",
    ]
    .map(|form| Regex::new(form).expect("a valid pattern"))
});

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EslintFile {
    file_path: PathBuf,
    messages: Vec<EslintMessage>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EslintMessage {
    /// Absent from a notice that the file is ignored.
    line: Option<usize>,
    column: Option<usize>,
    message: String,
    rule_id: Option<String>,
}

pub fn parse(output: &str) -> Vec<Diagnostic> {
    if let Some(files) = eslint_report(output) {
        return files
            .iter()
            .flat_map(|file| file.messages.iter().filter_map(|it| from_eslint(file, it)))
            .collect();
    }
    let mut diagnostics = Vec::new();
    let mut lines = output.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(mut diagnostic) = from_line(line) else { continue };
        if diagnostic.message.is_empty() {
            // As svelte-check writes for people. A place with nothing after it is no message.
            let Some(next) = lines
                .next_if(|next| next.starts_with(char::is_alphabetic) && from_line(next).is_none())
            else {
                continue;
            };
            diagnostic.message = next.trim().to_owned();
        }
        if diagnostic.message.starts_with("TS") {
            let details = std::iter::from_fn(|| lines.next_if(|next| next.starts_with("  ")));
            diagnostic.message = with_cause(&diagnostic.message, details);
        }
        // mypy's notes go on from its errors.
        if !diagnostic.message.starts_with("note: ") {
            diagnostics.push(diagnostic);
        }
    }
    diagnostics
}

/// ESLint's report, among whatever a config or a plugin has printed.
fn eslint_report(output: &str) -> Option<Vec<EslintFile>> {
    let first = output.rmatch_indices("\"filePath\"").filter_map(|(at, _)| {
        let opening = output[..at].trim_end().strip_suffix('{')?.trim_end().strip_suffix('[')?;
        Some(&output[opening.len()..])
    });
    first
        .into_iter()
        .find_map(|report| serde_json::Deserializer::from_str(report).into_iter().next()?.ok())
}

fn from_eslint(file: &EslintFile, entry: &EslintMessage) -> Option<Diagnostic> {
    let rule = entry.rule_id.as_ref().map(|rule| format!(" ({rule})")).unwrap_or_default();
    let message = format!("{}{rule}", entry.message);
    Some(Diagnostic {
        path: file.file_path.clone(),
        line: entry.line?,
        column: entry.column.unwrap_or(1),
        message,
    })
}

fn from_line(line: &str) -> Option<Diagnostic> {
    // A message may quote something that looks like another form, so the shortest path wins.
    let matches = FORMS.iter().filter_map(|form| form.captures(line.trim_end()));
    let found = matches.min_by_key(|found| {
        found.name("path").filter(|path| path.start() == 0).map_or(0, |path| path.len())
    })?;
    let part = |name: &str| found.name(name).map_or("", |part| part.as_str());
    let message = match serde_json::from_str::<String>(part("json")) {
        Ok(text) => with_cause(
            text.lines().next().unwrap_or_default(),
            text.lines().filter(|it| it.starts_with("  ")),
        ),
        Err(_) => format!(
            "{}{}",
            part("message").trim_start_matches("error: ").replace("[*] ", ""),
            part("context")
        ),
    };
    Some(Diagnostic {
        path: part("path").into(),
        line: part("line").parse().unwrap_or(1),
        column: part("column").parse().unwrap_or(1),
        message,
    })
}

/// TypeScript explains a message in ever deeper lines, of which the last two name the cause.
fn with_cause<'a>(message: &str, details: impl Iterator<Item = &'a str>) -> String {
    const MAX_LEAD_CHARS: usize = 110;
    let details: Vec<_> = details.map(str::trim).collect();
    if details.is_empty() {
        return message.to_owned();
    }
    // A summary's line is short, and types spelt out in full would leave no room for the cause.
    format!(
        "{} {}",
        crate::base::text::shorten(message, MAX_LEAD_CHARS),
        details[details.len().saturating_sub(2)..].join(" ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_preset_is_understood() {
        let eslint = r#"[{"filePath":"/p/a.js","messages":[{"line":2,"column":5,"message":"No.","ruleId":"eqeqeq"},{"message":"Ignored"}]}]"#;
        let cases = [
            (
                "src/(app)/a.ts(3,7): error TS2322: Bad a:1: type.",
                "src/(app)/a.ts 3 7 TS2322: Bad a:1: type.",
            ),
            (
                "a.ts(1,2): error TS2345: Bad argument.\n  Far.\n    In 'x.y'.\n      No string.\n/p/a.ts",
                "a.ts 1 2 TS2345: Bad argument. In 'x.y'. No string.",
            ),
            (
                "Parse error: unexpected x in y in /p/a b.php on line 4",
                "/p/a b.php 4 1 Parse error: unexpected x in y",
            ),
            (
                "Fatal error: Twice (first in /p/a.php:2) in /p/a.php on line 3",
                "/p/a.php 3 1 Fatal error: Twice (first in /p/a.php:2)",
            ),
            ("/p/a.php:12:Call to f(1,2): wrong.", "/p/a.php 12 1 Call to f(1,2): wrong."),
            ("/p/a.php:?:Ignored pattern.", "/p/a.php 1 1 Ignored pattern."),
            (
                "/p/T.php (in context of class App\\A):9:Undefined $b.",
                "/p/T.php 9 1 Undefined $b. (in context of class App\\A)",
            ),
            (
                "a.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.",
                "a.py 1 8 F401 `os` imported but unused",
            ),
            ("a.py:2:5: error: No.  [misc]\na.py:2:5: note: See this.", "a.py 2 5 No.  [misc]"),
            ("a.py:2:5:2:9: error: No.", "a.py 2 5 No."),
            ("a.c:2:5 no good", "a.c 2 5 no good"),
            (eslint, "/p/a.js 2 5 No. (eqeqeq)"),
            (&format!("loading [config] a.js:1: x\n[1]{eslint}\ndone"), "/p/a.js 2 5 No. (eqeqeq)"),
            (
                r#"17 ERROR "src/A.svelte" 2:9 "No \"a\": here.\n  Since b.\nhttps://svelte.dev/e/a""#,
                "src/A.svelte 2 9 No \"a\": here. Since b.",
            ),
            (
                "/p/A.svelte:3:4\nError: No. (ts)\n\n/p/b.js:1\n\n",
                "/p/A.svelte 3 4 Error: No. (ts)",
            ),
        ];
        for (output, expected) in cases {
            let describe = |it: &Diagnostic| {
                format!("{} {} {} {}", it.path.display(), it.line, it.column, it.message)
            };
            assert_eq!(parse(output).iter().map(describe).collect::<Vec<_>>(), [expected]);
        }
    }
}
