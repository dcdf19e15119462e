//! `codeanalyze doctor`

use std::process::ExitCode;

use anyhow::Result;

use super::console;
use crate::setup::doctor::{self, Verdict};

pub fn run() -> Result<ExitCode> {
    let (mut has_failed, mut printed) = (false, Ok(()));
    doctor::examine(&crate::agent::project_folder()?, &mut |topic, verdict| {
        let (mark, words) = match verdict {
            Verdict::Fine(words) => ("ok", words),
            Verdict::Note(words) => ("note", words),
            Verdict::Fault(words) => ("FAIL", words),
        };
        has_failed |= mark == "FAIL";
        printed =
            console::print(&format!("{mark:<5} {topic:<9} {}", crate::base::text::plain(&words)));
    })?;
    printed?;
    Ok(ExitCode::from(u8::from(has_failed)))
}
