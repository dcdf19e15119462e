//! The ways in which checkers name a place and a message.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

#[derive(Debug, PartialEq)]
pub struct Diagnostic {
    pub path: String,
    pub line: usize,
    pub column: usize,
    pub message: String,
}

static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        // tsc
        r"^(?<path>\S.*?)\((?<line>[0-9]+),(?<column>[0-9]+)\): (?:error )?(?<message>.+)$",
        // php -l
        r"^(?:PHP )?(?<message>(?:Parse error|Fatal error|Warning|Deprecated): .+) in (?<path>/.+) on line (?<line>[0-9]+)$",
        // Nearly all others
        r"^(?<path>\S.*?):(?<line>[0-9]+):(?:(?<column>[0-9]+):?)? *(?<message>.+)$",
    ]
    .map(|form| Regex::new(form).expect("a valid pattern"))
});

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EslintFile {
    file_path: String,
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
    match serde_json::from_str::<Vec<EslintFile>>(output) {
        Ok(files) => files
            .iter()
            .flat_map(|file| file.messages.iter().filter_map(|message| from_eslint(file, message)))
            .collect(),
        Err(_) => output.lines().filter_map(from_line).collect(),
    }
}

fn from_eslint(file: &EslintFile, entry: &EslintMessage) -> Option<Diagnostic> {
    let rule = entry.rule_id.as_ref().map(|rule| format!(" ({rule})")).unwrap_or_default();
    let message = format!("{}{rule}", entry.message);
    Some(Diagnostic { path: file.file_path.clone(), line: entry.line?, column: entry.column.unwrap_or(1), message })
}

fn from_line(line: &str) -> Option<Diagnostic> {
    // A message may quote something that looks like another form, so the shortest path wins.
    let matches = FORMS.iter().filter_map(|form| form.captures(line.trim_end()));
    let found =
        matches.min_by_key(|found| found.name("path").filter(|path| path.start() == 0).map_or(0, |path| path.len()))?;
    Some(Diagnostic {
        path: found["path"].to_owned(),
        line: found["line"].parse().ok()?,
        column: found.name("column").and_then(|column| column.as_str().parse().ok()).unwrap_or(1),
        message: found["message"].replace("[*] ", ""),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_preset_is_understood() {
        let cases = [
            ("src/(app)/a.ts(3,7): error TS2322: Bad a:1: type.", "src/(app)/a.ts 3 7 TS2322: Bad a:1: type."),
            ("Parse error: unexpected x in y in /p/a b.php on line 4", "/p/a b.php 4 1 Parse error: unexpected x in y"),
            (
                "Fatal error: Twice (first in /p/a.php:2) in /p/a.php on line 3",
                "/p/a.php 3 1 Fatal error: Twice (first in /p/a.php:2)",
            ),
            ("/p/a.php:12:Call to f(1,2): wrong.", "/p/a.php 12 1 Call to f(1,2): wrong."),
            ("a.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.", "a.py 1 8 F401 `os` imported but unused"),
            (
                r#"[{"filePath":"/p/a.js","messages":[{"line":2,"column":5,"message":"No.","ruleId":"eqeqeq"},{"message":"Ignored"}]}]"#,
                "/p/a.js 2 5 No. (eqeqeq)",
            ),
        ];
        for (output, expected) in cases {
            let found: Vec<_> = parse(output)
                .iter()
                .map(|it| format!("{} {} {} {}", it.path, it.line, it.column, it.message))
                .collect();
            assert_eq!(found, [expected]);
        }
    }
}
