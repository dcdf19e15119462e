//! `codeanalyze audit`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::console::{self, Format};
use crate::agent;
use crate::base::files;
use crate::base::text::{count, plain, shorten};
use crate::context::audit::usage::{Comparison, Rows};
use crate::context::audit::{self, Audit, brief};
use crate::state::State;

const SHOWN_CHANGES: usize = 5;
const MAX_PROBLEM_CHARS: usize = 140;
const MAX_ACTION_CHARS: usize = 300;

#[derive(clap::Args)]
pub struct Arguments {
    /// Read the transcripts of every project
    #[arg(long)]
    all: bool,
    /// Only what happened since a date (2026-10-01) or within a span (7d, 2w, 12h)
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<f64>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Also write a page with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

fn moment(text: &str) -> Result<f64, &'static str> {
    let time = timestamp(text).ok_or("expected a date such as 2026-10-01, or a span such as 7d")?;
    Ok(time.as_second() as f64)
}

fn timestamp(text: &str) -> Option<jiff::Timestamp> {
    if let Ok(instant) = text.parse() {
        return Some(instant);
    }
    if let Ok(local) = text.parse::<jiff::civil::DateTime>() {
        return Some(local.to_zoned_datetime(jiff::tz::TimeZone::system()).ok()?.timestamp());
    }
    let span: jiff::Span = text.parse().ok()?;
    Some(jiff::ZonedDateTime::now().checked_sub(span.abs()).ok()?.timestamp())
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let audit = audit::run(
        &agent::project_folder()?,
        arguments.all,
        arguments.since,
        State::locate().ok().as_ref(),
    );
    if let Some(path) = &arguments.html {
        files::replace(path, audit::page::render(&audit)?.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    for problem in &audit.setup.problems {
        console::note(problem);
    }
    match arguments.format {
        Format::Json => console::print_json(&audit)?,
        Format::Text => console::print(&screen(&audit))?,
    }
    Ok(())
}

fn screen(audit: &Audit) -> String {
    let (usage, totals) = (&audit.usage, &audit.usage.totals);
    let mut lines = vec![format!(
        "Score {}/100 for {}",
        audit.score,
        if audit.all_projects { "all projects".into() } else { audit.project.to_string_lossy() }
    )];
    lines.push(match totals.requests {
        0 => format!(
            "No transcripts were found in {}; what has no data earns no points.",
            agent::config_folder().join("projects").display()
        ),
        requests => format!(
            "{}, {}, {} tokens, peak context {}, {}",
            count(usage.by_session.len(), "session"),
            count(requests as usize, "request"),
            brief(totals.total_tokens),
            brief(totals.peak_context),
            count(totals.compactions as usize, "compaction")
        ),
    });
    lines.push(String::new());
    for part in &audit.parts {
        lines.push(format!(
            "  {:<17}{:>2}/{}  {}",
            part.name,
            part.points.map_or("-".to_owned(), |points| format!("{points:.0}")),
            part.weight,
            part.measure
        ));
    }
    lines.extend(usage.installs.last().and_then(comparison));
    if !audit.changes.is_empty() {
        lines.push("\nWhat would save most (~ marks an estimate, in tokens):".to_owned());
    }
    for change in audit.changes.iter().take(SHOWN_CHANGES) {
        let saving =
            change.estimated_tokens.map_or("?".to_owned(), |tokens| format!("~{}", brief(tokens)));
        lines.push(format!(
            "{saving:>7}  {}\n{:9}{}",
            shorten(&plain(&change.problem), MAX_PROBLEM_CHARS),
            "",
            shorten(&plain(&change.action), MAX_ACTION_CHARS)
        ));
    }
    if audit.changes.len() > SHOWN_CHANGES {
        let more = audit.changes.len() - SHOWN_CHANGES;
        lines.push(format!("{more} more are in --format json and --html."));
    }
    let Rows { unknown, unreadable, oversized } = usage.rows;
    if unknown + unreadable + oversized > 0 {
        lines.push(format!(
            "Rows left out: {unknown} unknown, {unreadable} unreadable, {oversized} over 16 MB."
        ));
    }
    lines.join("\n")
}

fn comparison(install: &Comparison) -> Option<String> {
    let (before, after) = (install.before.tokens_per_call()?, install.after.tokens_per_call()?);
    Some(format!(
        "\nSince `{}` ({}): ~{after} tokens for each tool call, ~{before} before.",
        install.what, install.time
    ))
}
