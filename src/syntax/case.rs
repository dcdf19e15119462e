//! How the words of a name are joined.

use std::fmt;

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Case {
    #[serde(rename = "camelCase")]
    Camel,
    #[serde(rename = "snake_case")]
    Snake,
    #[serde(rename = "PascalCase")]
    Pascal,
    #[serde(rename = "Pascal_Snake_Case")]
    PascalSnake,
}

impl Case {
    pub const ALL: [Self; 4] = [Self::Camel, Self::Snake, Self::Pascal, Self::PascalSnake];

    /// Whether a name can be read as this case. One word fits several.
    pub fn fits(self, name: &str) -> bool {
        let (_, core, _) = split(name);
        let capital = core.starts_with(char::is_uppercase);
        // An underscore beside a digit keeps numbers apart, as in `sha2_256`, in any case.
        let joined = core
            .as_bytes()
            .windows(3)
            .any(|w| w[1] == b'_' && !w[0].is_ascii_digit() && !w[2].is_ascii_digit());
        match self {
            Self::Camel => !capital && !joined,
            Self::Snake => !core.contains(char::is_uppercase),
            Self::Pascal => capital && !joined,
            Self::PascalSnake => capital && (joined || !has_hump(core)),
        }
    }

    /// The name in this case, with its sigils and outer underscores kept.
    pub fn apply(self, name: &str) -> String {
        let (head, core, tail) = split(name);
        let core = match self {
            Self::Camel => core.to_lower_camel_case(),
            Self::Snake => core.to_snake_case(),
            Self::Pascal => core.to_upper_camel_case(),
            Self::PascalSnake => core
                .to_snake_case()
                .split('_')
                .map(|word| word.to_upper_camel_case())
                .collect::<Vec<_>>()
                .join("_"),
        };
        format!("{head}{core}{tail}")
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Camel => "camelCase",
            Self::Snake => "snake_case",
            Self::Pascal => "PascalCase",
            Self::PascalSnake => "Pascal_Snake_Case",
        })
    }
}

/// A name's leading sigils, its letters, and its trailing marks such as `?` or `_`.
pub fn split(name: &str) -> (&str, &str, &str) {
    let mark = |c: char| !c.is_alphanumeric();
    let (head, rest) = name.split_at(name.len() - name.trim_start_matches(mark).len());
    let (core, tail) = rest.split_at(rest.trim_end_matches(mark).len());
    (head, core, tail)
}

/// Whether a capital follows a small letter.
pub fn has_hump(word: &str) -> bool {
    word.chars().zip(word.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase())
}

#[cfg(test)]
mod tests {
    use super::Case::*;
    use super::*;

    #[test]
    fn a_name_fits_the_cases_that_it_can_be_read_in() {
        let fitting =
            |name| Case::ALL.into_iter().filter(|case| case.fits(name)).collect::<Vec<_>>();
        assert_eq!(fitting("total"), [Camel, Snake]);
        assert_eq!(fitting("_parseURL"), [Camel]);
        assert_eq!(fitting("sha2_256"), [Camel, Snake]);
        assert_eq!(fitting("WP_Query"), [PascalSnake]);
        assert_eq!(fitting("HttpClient"), [Pascal]);
        assert_eq!(fitting("get_Total"), []);
    }

    #[test]
    fn correcting_a_name_keeps_its_marks() {
        assert_eq!(Camel.apply("$_Calc_Total"), "$_calcTotal");
        assert_eq!(Snake.apply("isHTTPReady?"), "is_http_ready?");
        assert_eq!(PascalSnake.apply("postQuery"), "Post_Query");
    }
}
