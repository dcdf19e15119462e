//! Patterns for paths.

use std::path::Path;

use serde::Deserialize;

/// Patterns written as in `.gitignore`, relative to the project.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs(Option<ignore::gitignore::Gitignore>);

impl Globs {
    pub fn matches(&self, path: &Path) -> bool {
        let Some(matcher) = &self.0 else { return false };
        path.is_relative() && matcher.matched_path_or_any_parents(path, false).is_ignore()
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = ignore::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let mut builder = ignore::gitignore::GitignoreBuilder::new("");
        builder.allow_unclosed_class(false);
        for pattern in &patterns {
            builder.add_line(None, pattern.trim_start_matches("./"))?;
        }
        Ok(Self(Some(builder.build()?)))
    }
}
