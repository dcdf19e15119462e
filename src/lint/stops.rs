//! Whether a checker stopped before it had checked, in which case its silence says nothing.
//!
//! This goes by what it printed, so it holds for a command that is set up by hand too.

use std::ops::RangeInclusive;

use super::Stop;
use super::output::Diagnostic;
use crate::project::Project;
use crate::secrets;
use crate::text::{plain, shorten};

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
/// An import from a referenced project that is not built, whose types are then unknown.
const TS_NOT_BUILT: &str = "TS6305";

pub fn find(output: &str, diagnostics: &[Diagnostic], project: &Project) -> Option<Stop> {
    let at = |diagnostic: &Diagnostic| Stop {
        reason: format!(
            "it stopped at {}:{}: {}",
            project.relative(&diagnostic.path).display(),
            diagnostic.line,
            quoted(&diagnostic.message)
        ),
        file: Some(diagnostic.path.clone()),
    };
    // A fault of the set-up belongs to no file.
    let is_fatal = |line: &&str| line.starts_with("error TS") || line.contains(" FAILURE \"");
    if let Some(line) = output.lines().find(is_fatal) {
        return Some(Stop { reason: quoted(line), file: None });
    }
    if let Some(line) = output.lines().find(|line| line.contains("errors prevented further checking")) {
        let first = output.lines().find(|line| line.contains(": error: ")).unwrap_or(line);
        return Some(diagnostics.first().map_or(Stop { reason: quoted(first), file: None }, at));
    }
    if let Some(unbuilt) = diagnostics.iter().find(|diagnostic| diagnostic.message.starts_with(TS_NOT_BUILT)) {
        return Some(Stop { file: None, ..at(unbuilt) });
    }
    diagnostics.first().filter(|_| diagnostics.iter().all(precedes_type_checking)).map(at)
}

fn precedes_type_checking(diagnostic: &Diagnostic) -> bool {
    let name = diagnostic.path.file_name().unwrap_or_default().to_string_lossy();
    let is_in_config = (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json");
    let code = diagnostic.message.strip_prefix("TS").and_then(|rest| rest.split(':').next()?.parse().ok());
    is_in_config || code.is_some_and(|code| TS_SYNTAX.iter().any(|codes| codes.contains(&code)))
}

fn quoted(text: &str) -> String {
    shorten(plain(&secrets::mask_message(text)).trim_end_matches('.'), 200)
}
