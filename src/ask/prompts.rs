//! The prompt files: built in, and replaced one by one from a repository.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use minijinja::{Environment, UndefinedBehavior, context};

use crate::base::files;
use crate::base::text::digest;
use crate::config::{Config, RULES_FILE};
use crate::rules::misleading_name;

/// In the order in which the model reads them.
pub const BUILT_IN: [(&str, &str); 5] = [
    ("system.md", include_str!("../../prompts/system.md")),
    ("translate.md", include_str!("../../prompts/translate.md")),
    ("docstring.md", include_str!("../../prompts/docstring.md")),
    ("naming.md", include_str!("../../prompts/naming.md")),
    ("review.md", include_str!("../../prompts/review.md")),
];

/// The digests of built-in prompts that describe an answer which is no longer asked for. A copy of
/// one holds nothing of the user's.
const RETIRED: [&str; 2] = ["002ad06eb057609f2ae865d0", "002cc8bb94aa2b4769fec9a3"];
/// What a prompt about that answer has in it.
const RETIRED_KEY: &str = "\"review1\"";

/// All prompts as one text. It holds nothing about any file, so the server can keep it between
/// calls.
pub fn system_prompt(folder: &Path, config: &Config) -> Result<String> {
    refuse_unknown_files(folder)?;
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    let mut sections = Vec::new();
    for (name, built_in) in BUILT_IN {
        if name == "naming.md" && !config.may_run(&misleading_name::RULE) {
            continue;
        }
        let path = folder.join(name);
        let own = files::read_document(&path)?.filter(|text| !is_retired(text));
        let rendered = templates.render_str(
            own.as_deref().unwrap_or(built_in),
            context! { target_language => config.target_language.to_string() },
        );
        sections.push(rendered.map_err(|error| {
            let detail = error.detail().map_or(error.kind().to_string(), str::to_owned);
            let advice =
                "a prompt can use {{ target_language }}; put literal braces between {% raw %} and \
                 {% endraw %}";
            anyhow!("{}:{}: {detail} ({advice})", path.display(), error.line().unwrap_or(1))
        })?);
    }
    Ok(sections
        .iter()
        .map(|section| section.trim())
        .filter(|section| !section.is_empty())
        .collect::<Vec<_>>()
        .join("\n"))
}

fn is_retired(text: &str) -> bool {
    RETIRED.contains(&&*digest(text.trim().replace("\r\n", "\n")))
}

/// What to do about each of a folder's prompts that describes the retired answer.
pub fn stale(folder: &Path) -> Vec<String> {
    let mut advice = Vec::new();
    for (name, _) in BUILT_IN {
        let path = folder.join(name);
        let Ok(Some(text)) = files::read_document(&path) else { continue };
        if is_retired(&text) {
            advice.push(format!("{} is a stale copy and is not used; delete it", path.display()));
        } else if text.contains(RETIRED_KEY) {
            advice.push(format!(
                "{} is stale: it describes an answer that is no longer asked for, which hides bugs. \
                 Move it away, run `codeanalyze prompts init`, and add your own words again",
                path.display()
            ));
        }
    }
    advice
}

/// A misspelt name would otherwise leave the built-in prompt in use without a word.
fn refuse_unknown_files(folder: &Path) -> Result<()> {
    let known: Vec<_> = BUILT_IN.iter().map(|(name, _)| *name).chain([RULES_FILE]).collect();
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".md")
            && !name.starts_with('.')
            && name != "README.md"
            && !known.contains(&&*name)
        {
            bail!(
                "{}: no prompt has this name; the prompts are {}",
                entry.path().display(),
                known.join(", ")
            );
        }
    }
    Ok(())
}
