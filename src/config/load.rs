//! Reads and layers the config files.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::server::Address;
use super::{Config, environment};
use crate::base::files;
use crate::base::text::plain;

/// Where a repository keeps its config, prompts and cases.
pub const REPOSITORY_FOLDER: &str = ".codeanalyze";

/// The settings for the project at `root`, before flags.
pub fn load(root: &Path) -> Result<Config> {
    layered(read(&root.join(REPOSITORY_FOLDER).join("config.toml"), Owner::Repository)?)
}

/// The settings outside any project.
pub fn load_user() -> Result<Config> {
    layered(Table::new())
}

fn layered(repository: Table) -> Result<Config> {
    let user_file = environment::user_folder().map(|folder| folder.join("config.toml"));
    let mut table = user_file.map(|path| read(&path, Owner::User)).transpose()?.unwrap_or_default();
    let own_linters = table.get("linter").and_then(Value::as_array).map_or(0, Vec::len);
    merge(&mut table, repository);
    let mut config: Config = table.try_into()?;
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

#[derive(Deserialize)]
struct Privileged {
    server: Option<Spanned<Table>>,
}

/// Reads one file, and checks it alone so that an error can name its line.
fn read(path: &Path, owner: Owner) -> Result<Table> {
    let Some(text) = files::read_document(path)? else { return Ok(Table::new()) };
    let located = |error| located(path, &text, &error);
    toml::from_str::<Config>(&text).map_err(located)?;
    if let (Owner::Repository, Some(server)) =
        (owner, toml::from_str::<Privileged>(&text).map_err(located)?.server)
    {
        bail!(
            "{}: a repository cannot set `server`; put it in your own codeanalyze/config.toml",
            place(path, &text, server.span().start)
        );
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
