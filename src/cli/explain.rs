//! `codeanalyze explain`

use anyhow::Result;

use super::console;
use crate::base::text::plain;
use crate::rules::team::TeamRule;
use crate::rules::{self, Rule, Selector};

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule, or a check whose rules to list
    name: Option<Selector>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let team = super::project_here().map(|project| project.config.team).unwrap_or_default();
    let mut known: Vec<_> =
        rules::ALL.iter().map(|&rule| (rule, rule.summary(), page(rule))).collect();
    known
        .extend(team.iter().map(|it| (it.rule.rule, plain(&it.rule.message), team_page(&it.rule))));
    if let Some(name) = &arguments.name {
        let all: Vec<_> = known.iter().map(|(rule, ..)| *rule).collect();
        name.verify(&all).map_err(anyhow::Error::msg)?;
        known.retain(|(rule, ..)| name.picks(rule));
        if let Some((.., page)) = known.iter().find(|(rule, ..)| *name == rule.id.into()) {
            return Ok(console::print(page)?);
        }
    }
    let width = known.iter().map(|(rule, ..)| rule.id.len()).max().unwrap_or_default();
    let mut rows = String::new();
    for (rule, summary, _) in known {
        rows += &format!("{:9}  {:width$}  {summary}\n", rule.check, rule.id);
    }
    Ok(console::print(&rows)?)
}

fn team_page(TeamRule { rule, message, regex, ask }: &TeamRule) -> String {
    let mut page = format!("# {}\n\n{}\n\nCheck: team (serious)\n", rule.id, plain(message));
    page.extend(regex.iter().map(|regex| format!("Matches: {}\n", plain(regex.as_str()))));
    page.extend(ask.iter().map(|question| format!("Asks: {question}\n")));
    page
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
