//! `codeanalyze explain`

use anyhow::Result;

use super::console;
use crate::rules::{self, Rule, Selector};

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule, or a check whose rules to list
    name: Option<Selector>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut picked = rules::ALL.to_vec();
    picked.retain(|rule| arguments.name.is_none_or(|name| name.picks(rule)));
    let text = match (arguments.name, &picked[..]) {
        (Some(Selector::Rule(_)), [rule]) => page(rule),
        _ => list(&picked),
    };
    Ok(console::print(&text)?)
}

fn page(rule: &Rule) -> String {
    let severity = if rule.is_serious() { "serious" } else { "minor" };
    let languages = if rule.languages.is_empty() {
        "any".to_owned()
    } else {
        rule.languages.replace(' ', ", ")
    };
    format!("{}\nCheck: {} ({severity})\nLanguages: {languages}\n", rule.page, rule.check)
}

fn list(rules: &[&Rule]) -> String {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    let row = |rule: &&Rule| format!("{:9}  {:width$}  {}\n", rule.check, rule.id, rule.summary());
    rules.iter().map(row).collect()
}
