//! Whether a checker stopped before it had checked, in which case its silence says nothing.
//!
//! This goes by what it printed, so it holds for a command that is set up by hand too.

use std::ops::RangeInclusive;

use super::Stop;
use super::output::Diagnostic;
use crate::base::text::{plain, shorten};
use crate::secrets;
use crate::workspace::project::Project;

/// The codes of TypeScript's scanner and parser. After one of them, `tsc` checks no types.
const TS_SYNTAX: [RangeInclusive<u32>; 26] = [
    1002..=1012,
    1034..=1034,
    1068..=1069,
    1084..=1084,
    1109..=1110,
    1121..=1146,
    1160..=1161,
    1177..=1181,
    1185..=1185,
    1198..=1199,
    1209..=1209,
    1260..=1260,
    1351..=1359,
    1381..=1390,
    1433..=1443,
    1472..=1472,
    1477..=1478,
    1487..=1490,
    2657..=2657,
    2754..=2754,
    2809..=2809,
    2819..=2819,
    6188..=6189,
    17002..=17002,
    17006..=17008,
    17014..=17015,
];
/// An option that is unknown or of the wrong type, and a missing base. `tsc` goes on without them.
const TS_IGNORED_SETTINGS: [&str; 4] = ["TS5023", "TS5024", "TS5025", "TS5083"];
/// How ruff, flake8, pylint, ESLint and PHPStan say that they cannot parse a file.
const PARSE_ERRORS: [&str; 6] =
    ["invalid-syntax", "SyntaxError", "E999", "E0001", "Parsing error", "Syntax error"];
/// An import from a referenced project that is not built, whose types are then unknown.
const TS_NOT_BUILT: &str = "TS6305";

pub fn find(output: &str, diagnostics: &[Diagnostic], project: &Project) -> Option<Stop> {
    let at = |diagnostic: &Diagnostic| stop_at(diagnostic, project);
    let nowhere = |line: &str| Stop {
        reason: quoted(line),
        file: None,
        has_gone_on: is_ignored_setting(line),
    };

    let mut stops = Vec::new();
    // A fault of the set-up belongs to no file.
    stops.extend(
        output
            .lines()
            .filter(|line| line.starts_with("error TS") || line.contains(" FAILURE \""))
            .map(nowhere),
    );
    if let Some(line) =
        output.lines().find(|line| line.contains("errors prevented further checking"))
    {
        let first = output.lines().find(|line| line.contains(": error: ")).unwrap_or(line);
        stops.push(diagnostics.first().map_or_else(|| nowhere(first), at));
    }
    let unbuilt =
        diagnostics.iter().find(|diagnostic| diagnostic.message.starts_with(TS_NOT_BUILT));
    stops.extend(unbuilt.map(|unbuilt| Stop { file: None, ..at(unbuilt) }));
    if diagnostics.iter().all(precedes_type_checking) {
        stops.extend(diagnostics.iter().map(at));
    }
    stops.extend(
        diagnostics.iter().filter(|diagnostic| is_ignored_setting(&diagnostic.message)).map(at),
    );
    stops.into_iter().min_by_key(|stop| stop.has_gone_on)
}

/// Whether it could not parse the file that these are about.
pub fn in_file(diagnostics: &[Diagnostic], project: &Project) -> Option<Stop> {
    let is_parse_error =
        |it: &&Diagnostic| PARSE_ERRORS.iter().any(|start| it.message.starts_with(start));
    diagnostics
        .iter()
        .find(is_parse_error)
        .map(|error| Stop { has_gone_on: true, ..stop_at(error, project) })
}

fn stop_at(diagnostic: &Diagnostic, project: &Project) -> Stop {
    let place = format!("{}:{}", project.relative(&diagnostic.path).display(), diagnostic.line);
    let has_gone_on = is_ignored_setting(&diagnostic.message);
    let verb = if has_gone_on { "it ignored" } else { "it stopped at" };
    let reason = format!("{verb} {place}: {}", quoted(&diagnostic.message));
    Stop { reason, file: Some(diagnostic.path.clone()), has_gone_on }
}

fn is_ignored_setting(message: &str) -> bool {
    TS_IGNORED_SETTINGS.iter().any(|code| message.trim_start_matches("error ").starts_with(code))
}

fn precedes_type_checking(diagnostic: &Diagnostic) -> bool {
    let name = diagnostic.path.file_name().unwrap_or_default().to_string_lossy();
    let is_in_config =
        (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json");
    let code =
        diagnostic.message.strip_prefix("TS").and_then(|rest| rest.split(':').next()?.parse().ok());
    is_in_config || code.is_some_and(|code| TS_SYNTAX.iter().any(|codes| codes.contains(&code)))
}

fn quoted(text: &str) -> String {
    shorten(plain(&secrets::mask_message(text)).trim_end_matches('.'), 200)
}
