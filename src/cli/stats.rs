//! `codeanalyze stats`

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::console::{self, Format};
use crate::hook::activity::{self, Record, Standing};
use crate::hook::summary;
use crate::state::stats::Stats;
use crate::state::{self, State};
use crate::workspace::project::root;

/// How many findings that are closed, or minor, are listed.
const MAX_RECENT: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (state, here) = (State::locate()?, std::env::current_dir()?);
    let root = root::find(&here, &here);
    let is_open =
        |record: &Record| record.standing == Standing::Open && record.finding.rule.is_serious();
    let (mut open, mut recent): (Vec<_>, Vec<_>) =
        activity::of_project(&state, &root).into_iter().partition(is_open);
    open.sort_by(|a, b| {
        (&a.file, a.finding.line, &a.finding.key).cmp(&(&b.file, b.finding.line, &b.finding.key))
    });
    // Two sessions can have written the same line.
    open.dedup_by(|a, b| {
        a.file == b.file && a.finding.line == b.finding.line && a.finding.key == b.finding.key
    });
    recent.sort_by(|a, b| b.since.total_cmp(&a.since));
    recent.truncate(MAX_RECENT);

    let stats = Stats::read(&state);
    if arguments.format == Format::Json {
        let mut json = serde_json::to_value(&stats)?;
        for (check, outcomes) in &stats.checks {
            json["checks"][check.name()]["left"] = outcomes.left().into();
        }
        json["open"] = open.iter().map(|record| as_json(record, &root)).collect();
        json["recent"] = recent.iter().map(|record| as_json(record, &root)).collect();
        return Ok(console::print_json(&json)?);
    }
    let Some(since) = stats.since else {
        return Ok(console::print("The hook has not analysed an edit yet.")?);
    };
    let mut text =
        format!("Since {}\n\n{}\n{}", state::local_time(since), totals(&stats), outcomes(&stats));
    text += if open.is_empty() {
        "\nNo serious finding is open in this project.\n"
    } else {
        "\nOpen in this project\n"
    };
    for record in &open {
        text += &format!("{}\n", summary::located(&record.file, &record.finding, &root));
    }
    if !recent.is_empty() {
        text += "\nRecent\n";
    }
    for Record { file, finding, standing, since, .. } in &recent {
        let finding = summary::located(file, finding, &root);
        text += &format!("{}  {:<5}  {finding}\n", state::local_time(*since), standing.name());
    }
    Ok(console::print(&text)?)
}

fn totals(stats: &Stats) -> String {
    let totals = [
        ("Edits", stats.edits),
        ("Bursts", stats.bursts),
        ("Model calls", stats.calls),
        ("Failed calls", stats.failed_calls),
        ("Model seconds", stats.model_seconds.round() as usize),
        ("Cache hits", stats.cache_hits),
        ("Summaries", stats.summaries),
        ("Characters injected", stats.characters),
    ];
    console::table(&totals.map(|(name, number)| vec![name.to_owned(), number.to_string()]))
}

fn outcomes(stats: &Stats) -> String {
    let mut rows = vec![["Findings", "shown", "fixed", "left"].map(str::to_owned).to_vec()];
    for (check, outcomes) in &stats.checks {
        let mut row = vec![check.name().to_owned()];
        row.extend(
            [outcomes.shown, outcomes.fixed, outcomes.left()].map(|number| number.to_string()),
        );
        rows.push(row);
    }
    console::table(&rows)
}

fn as_json(record: &Record, root: &Path) -> Value {
    let Record { file, finding, standing, since, is_told } = record;
    json!({
        "path": file.strip_prefix(root).unwrap_or(file),
        "line": finding.line,
        "check": finding.rule.check,
        "rule": finding.rule,
        "source": finding.rule.source(),
        "message": finding.sentence(),
        "status": standing.name(),
        "since": since,
        "told": is_told,
    })
}
