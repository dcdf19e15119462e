//! `codeanalyze stats`

use anyhow::Result;

use super::console::{self, Format};
use crate::state::{self, State};
use crate::stats::{Outcomes, Stats};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let stats = Stats::read(&State::locate()?);
    if arguments.format == Format::Json {
        let mut json = serde_json::to_value(&stats)?;
        stats.checks.iter().for_each(|(check, outcomes)| json["checks"][check.name()]["left"] = outcomes.left().into());
        return Ok(console::print_json(&json)?);
    }
    let Some(since) = stats.since else { return Ok(console::print("The hook has not analysed an edit yet.")?) };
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
    let totals = console::table(&totals.map(|(name, number)| vec![name.to_owned(), number.to_string()]));
    let row = |name: &str, it: &Outcomes| {
        [name.to_owned()].into_iter().chain([it.shown, it.fixed, it.left()].map(|number| number.to_string())).collect()
    };
    let mut rows = vec![["Findings", "shown", "fixed", "left"].map(str::to_owned).to_vec()];
    rows.extend(stats.checks.iter().map(|(check, outcomes)| row(check.name(), outcomes)));
    Ok(console::print(&format!("Since {}\n\n{totals}\n{}", state::local_time(since), console::table(&rows)))?)
}
