//! The prompt files: built in, and replaced one by one from a repository.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use minijinja::{Environment, UndefinedBehavior, context};

use crate::base::files;
use crate::prose::HumanLanguage;

/// In the order in which the model reads them.
pub const BUILT_IN: [(&str, &str); 5] = [
    ("system.md", include_str!("../../prompts/system.md")),
    ("translate.md", include_str!("../../prompts/translate.md")),
    ("docstring.md", include_str!("../../prompts/docstring.md")),
    ("naming.md", include_str!("../../prompts/naming.md")),
    ("review.md", include_str!("../../prompts/review.md")),
];

/// A team's own review rules. They are plain words, not a template.
pub const RULES: &str = "rules.md";

/// All prompts as one text. It holds nothing about any file, so the server can keep it between
/// calls.
pub fn system_prompt(folder: &Path, target_language: HumanLanguage) -> Result<String> {
    refuse_unknown_files(folder)?;
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    let mut sections = Vec::new();
    for (name, built_in) in BUILT_IN {
        let path = folder.join(name);
        let own = files::read_document(&path)?;
        let rendered = templates.render_str(
            own.as_deref().unwrap_or(built_in),
            context! { target_language => target_language.to_string() },
        );
        sections.push(rendered.map_err(|error| {
            let detail = error.detail().map_or(error.kind().to_string(), str::to_owned);
            let advice =
                "a prompt can use {{ target_language }}; put literal braces between {% raw %} and \
                 {% endraw %}";
            anyhow!("{}:{}: {detail} ({advice})", path.display(), error.line().unwrap_or(1))
        })?);
    }
    if let Some(rules) =
        files::read_document(&folder.join(RULES))?.filter(|rules| !rules.trim().is_empty())
    {
        sections.push(format!(
            "A new line that breaks one of this team's rules is a bug too:\n{rules}"
        ));
    }
    Ok(sections
        .iter()
        .map(|section| section.trim())
        .filter(|section| !section.is_empty())
        .collect::<Vec<_>>()
        .join("\n"))
}

/// A misspelt name would otherwise leave the built-in prompt in use without a word.
fn refuse_unknown_files(folder: &Path) -> Result<()> {
    let known: Vec<_> = BUILT_IN.iter().map(|(name, _)| *name).chain([RULES]).collect();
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
