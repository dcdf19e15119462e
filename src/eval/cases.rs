//! Labelled examples: the bundled ones, and a repository's own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;

use crate::base::files;
use crate::base::text::plain;
use crate::rules::Check;

const BUNDLED: [(&str, &str); 4] = [
    ("review.toml", include_str!("../../cases/review.toml")),
    ("naming.toml", include_str!("../../cases/naming.toml")),
    ("translate.toml", include_str!("../../cases/translate.toml")),
    ("docstring.toml", include_str!("../../cases/docstring.toml")),
];

/// One file in a correct form and in a form that `check` should object to.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub struct Case {
    pub id: String,
    pub file: PathBuf,
    pub check: Check,
    /// The id of the team's rule that it is for.
    pub rule: Option<String>,
    /// What both forms are edits of.
    pub before: Option<String>,
    pub good: String,
    /// `None` for an edit that was accepted.
    pub bad: Option<String>,
}

#[derive(Deserialize)]
struct Written {
    id: Option<String>,
    file: PathBuf,
    check: Option<Check>,
    rule: Option<String>,
    before: Option<String>,
    good: String,
    bad: Option<String>,
    /// Makes the faulty form from the correct one.
    replace: Option<(String, String)>,
}

impl TryFrom<Written> for Case {
    type Error = &'static str;

    fn try_from(case: Written) -> Result<Self, Self::Error> {
        let Written { id, file, check, rule, before, good, bad, replace } = case;
        let bad = bad.or(replace.map(|(old, new)| good.replace(&old, &new)));
        if bad.as_ref().map_or(before.is_none(), |bad| *bad == good) {
            return Err(
                "a case needs a `bad` text, a `replace` that changes `good`, or a `before`",
            );
        }
        let check = check.unwrap_or(if rule.is_some() { Check::Team } else { Check::Review });
        if check == Check::Lint {
            return Err("linters are not evaluated");
        }
        if (check == Check::Team) != rule.is_some() {
            return Err("`rule` names one of the team's rules, and goes with no other `check`");
        }
        let id = id.unwrap_or_else(|| file.to_string_lossy().into_owned());
        Ok(Self { id, file, check, rule, before, good, bad })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    #[serde(default)]
    case: Vec<Case>,
    /// Foreign comments, each with its meaning.
    #[serde(default)]
    comments: Vec<(String, String)>,
}

pub fn bundled() -> Result<Vec<Case>> {
    Ok(BUNDLED
        .iter()
        .map(|(name, text)| from_toml(Path::new(name), text))
        .collect::<Result<Vec<_>>>()?
        .concat())
}

/// The cases in a folder's `.toml` files, and in its `.jsonl` files, one to a line.
pub fn in_folder(folder: &Path) -> Result<Vec<Case>> {
    let mut paths: Vec<_> = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    let mut cases = Vec::new();
    for path in paths
        .iter()
        .filter(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."))
    {
        let text = || files::read_document(path).map(Option::unwrap_or_default);
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => cases.extend(from_toml(path, &text()?)?),
            Some("jsonl") => {
                for (index, line) in
                    text()?.lines().enumerate().filter(|(_, line)| !line.trim().is_empty())
                {
                    cases.push(
                        serde_json::from_str(line)
                            .with_context(|| format!("{}:{}", path.display(), index + 1))?,
                    );
                }
            }
            Some("md") => {}
            _ => bail!("{}: cases are kept in .toml or .jsonl files", path.display()),
        }
    }
    Ok(cases)
}

fn from_toml(path: &Path, text: &str) -> Result<Vec<Case>> {
    let CaseFile { mut case, comments } =
        toml::from_str(text).map_err(|error| crate::config::located(path, text, &error))?;
    for (foreign, meaning) in comments {
        let [bad, good] =
            [&foreign, &meaning].map(|comment| format!("// {}\nrun();\n", plain(comment)));
        case.push(Case {
            id: foreign,
            file: "comment.js".into(),
            check: Check::Translate,
            rule: None,
            before: None,
            good,
            bad: Some(bad),
        });
    }
    if case.is_empty() {
        Err(anyhow!("{}: it holds no [[case]] and no `comments`", path.display()))
    } else {
        Ok(case)
    }
}
