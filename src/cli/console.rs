//! Standard output for results, standard error for all else.

use std::io::{self, IsTerminal, Write};

use crate::base::text::{inert_json, inert_line, plain, visible};
use crate::secrets::mask_message;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// Prints lines. Nothing in them can steer the terminal or a CI runner.
pub fn print(text: &str) -> io::Result<()> {
    print_lines(text.lines().map(inert_line))
}

/// Prints lines that are safe already, or that are meant as commands.
pub fn print_lines(lines: impl Iterator<Item = String>) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for line in lines {
        writeln!(out, "{line}")?;
    }
    out.flush()
}

pub fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", inert_json(&serde_json::to_string_pretty(value)?))
}

/// Prints a diff: into a pipe byte for byte, so that it applies, unless that could steer whatever
/// shows it.
pub fn print_diff(diff: &[u8]) -> io::Result<()> {
    if io::stdout().is_terminal() {
        return print(&String::from_utf8_lossy(diff));
    }
    let harmless = crate::scan::fix::harmless(diff);
    if harmless != diff {
        note(
            "this diff will not apply: control codes on or next to a changed line are shown \
             as \u{FFFD}",
        );
    }
    io::stdout().write_all(&harmless)
}

pub fn note(message: &str) {
    let _ = writeln!(io::stderr(), "codeanalyze: {}", visible(&mask_message(&plain(message))));
}

/// Asks a question, unless there is no terminal, which is a no.
pub fn confirm(question: &str) -> bool {
    let mut answer = String::new();
    io::stdin().is_terminal()
        && io::stderr().is_terminal()
        && write!(io::stderr(), "{} [y/N] ", visible(question)).is_ok()
        && io::stdin().read_line(&mut answer).is_ok()
        && answer.trim().to_lowercase().starts_with('y')
}

/// Rows of cells in columns: the first to the left, the others to the right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let cell = |(column, cell): (usize, &String)| {
        if column == 0 {
            format!("{cell:<0$}", width(0))
        } else {
            format!("  {cell:>0$}", width(column))
        }
    };
    rows.iter()
        .map(|row| format!("{}\n", row.iter().enumerate().map(cell).collect::<String>().trim_end()))
        .collect()
}
