//! Reads and layers the config files.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::server::Address;
use super::{Config, RULES_FILE, environment, team};
use crate::base::files;
use crate::base::text::plain;
use crate::rules::{Rule, Selector};

/// Where a repository keeps its config, prompts and cases.
pub const REPOSITORY_FOLDER: &str = ".codeanalyze";

/// The settings for the project at `root`, before flags.
pub fn load(root: &Path) -> Result<Config> {
    let folder = root.join(REPOSITORY_FOLDER);
    let prose = files::read_document(&folder.join("prompts").join(RULES_FILE))?;
    layered(Some(&folder.join("config.toml")), team::from_prose(&prose.unwrap_or_default()))
}

/// The settings outside any project.
pub fn load_user() -> Result<Config> {
    layered(None, Vec::new())
}

fn layered(repository_file: Option<&Path>, prose_rules: Vec<team::Entry>) -> Result<Config> {
    let user_file = environment::user_folder().map(|folder| folder.join("config.toml"));
    let mut team: Vec<_> = prose_rules.iter().map(|entry| entry.rule.rule).collect();
    let mut table = read(user_file.as_deref(), Owner::User, &mut team)?;
    let repository = read(repository_file, Owner::Repository, &mut team)?;
    let own_linters = table.get("linter").and_then(Value::as_array).map_or(0, Vec::len);
    merge(&mut table, repository);
    let mut config: Config = table.try_into()?;
    config.team.extend(prose_rules);
    for linter in config.linters.iter_mut().take(own_linters) {
        linter.is_users_own = true;
    }
    if let Some(model) = environment::variable("CODEANALYZE_MODEL") {
        config.model = model;
    }
    if config.server.api.is_ollama()
        && let Some(host) = environment::variable("OLLAMA_HOST")
    {
        config.server.url =
            Address::try_from(host).map_err(|error| anyhow!(error)).context("OLLAMA_HOST")?;
    }
    Ok(config)
}

#[derive(PartialEq)]
enum Owner {
    User,
    Repository,
}

/// The parts of a file that can be wrong in the light of other parts.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Placed {
    server: Option<Spanned<Table>>,
    checks: BTreeMap<Spanned<Selector>, bool>,
    #[serde(rename = "override")]
    overrides: Vec<Placed>,
    #[serde(rename = "rule")]
    rules: Vec<Spanned<Table>>,
}

/// Reads one file, and checks it alone so that an error can name its line. Its rules join `team`.
fn read(path: Option<&Path>, owner: Owner, team: &mut Vec<&'static Rule>) -> Result<Table> {
    let Some(path) = path else { return Ok(Table::new()) };
    let Some(text) = files::read_document(path)? else { return Ok(Table::new()) };
    let located = |error| located(path, &text, &error);
    let config = toml::from_str::<Config>(&text).map_err(located)?;
    let placed = toml::from_str::<Placed>(&text).map_err(located)?;
    let mistake =
        |span: Range<usize>, what: &str| anyhow!("{}: {what}", place(path, &text, span.start));
    if let (Owner::Repository, Some(server)) = (owner, &placed.server) {
        let what = "a repository cannot set `server`; put it in your own codeanalyze/config.toml";
        return Err(mistake(server.span(), what));
    }
    for (rule, written) in config.team_names().into_iter().zip(&placed.rules) {
        if team.contains(&rule) {
            return Err(mistake(written.span(), &format!("another rule has the id `{}`", rule.id)));
        }
        team.push(rule);
    }
    for name in placed.overrides.iter().chain([&placed]).flat_map(|it| it.checks.keys()) {
        name.get_ref().verify(team).map_err(|what| mistake(name.span(), &what))?;
    }
    toml::from_str(&text).map_err(located)
}

/// An error in a TOML file, with the file and the line.
pub fn located(path: &Path, text: &str, error: &toml::de::Error) -> anyhow::Error {
    anyhow!(
        "{}: {}",
        place(path, text, error.span().map_or(0, |span| span.start)),
        plain(error.message())
    )
}

fn place(path: &Path, text: &str, offset: usize) -> String {
    format!(
        "{}:{}",
        path.display(),
        text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
    )
}

/// Tables merge, lists add up, and any other later value wins.
fn merge(base: &mut Table, later: Table) {
    for (key, value) in later {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(later)) => merge(base, later),
            (Some(Value::Array(base)), Value::Array(later)) => base.extend(later),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
