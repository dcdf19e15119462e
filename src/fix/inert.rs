//! Makes a model's words safe to stand inside a comment or a docstring.

use super::Left;
use crate::prose;
use crate::text::plain;

/// What ends a comment, opens code or speaks to a compiler in one language or another.
const HAZARDS: [(&str, &str); 10] = [
    ("*/", "* /"),
    ("/*", "/ *"),
    ("?>", "? >"),
    ("<?", "< ?"),
    ("</", "< /"),
    ("<!--", "< !--"),
    ("-->", "-- >"),
    ("--!>", "--! >"),
    ("\\u", "\\ u"),
    ("```", "`"),
];

/// One line for a comment. `original` is the text that it replaces, if any.
pub fn for_comment(words: &str, original: &str) -> Result<String, Left> {
    let mut text = plain(words).replace("coding:", "coding :").replace("coding=", "coding =");
    // Mending one hazard can lay bare another.
    while let Some((hazard, harmless)) = HAZARDS.iter().find(|(hazard, _)| text.contains(hazard)) {
        text = text.replace(hazard, harmless);
    }
    let text = text
        .trim_end_matches(['\\', ' ', '/', '-', '*', '?', '<'])
        .trim_start_matches(['/', '*', '!', '#', '=', '-', '?', ' ']);
    if tags(text) != tags(original) {
        Err("it would add or lose a tag or a link")
    } else if text.is_empty() || text.starts_with('[') || prose::steers_a_tool(text) {
        Err("a tool could take it for a directive")
    } else {
        Ok(text.to_owned())
    }
}

/// Comment text for a string that `quotes` close.
pub fn for_string(text: &str, quotes: &str) -> String {
    let mut safe = String::new();
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        if c == '\\' {
            while characters.next_if_eq(&'\\').is_some() {}
            safe.push('\\');
        } else if quotes.starts_with(c) && (quotes.len() == 1 || characters.peek().is_none_or(|next| *next == c)) {
            safe.push('\\');
        }
        safe.push(c);
    }
    safe
}

pub fn for_xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The annotations, inline tags and URLs in a text.
fn tags(text: &str) -> Vec<&str> {
    let words = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '@'));
    let mut tags: Vec<_> =
        words.filter(|word| (word.len() > 1 && word.contains('@')) || word.contains("://")).collect();
    tags.sort_unstable();
    tags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_hazard_survives() {
        let text = for_comment("Ends */*/ here ?> or </script>\nand \\u000a --> `````` now \\", "").unwrap();
        assert_eq!(text, "Ends * / * / here ? > or < /script> and \\ u000a -- > `` now");
    }

    #[test]
    fn tags_are_neither_added_nor_lost() {
        assert!(for_comment("Old, @deprecated", "").is_err());
        assert!(for_comment("See the cart", "Voir {@link Cart}").is_err());
        assert!(for_comment("See {@link Cart}", "Voir {@link Cart}").is_ok());
        assert!(for_comment("eslint-disable", "").is_err());
    }

    #[test]
    fn a_string_cannot_be_closed() {
        assert_eq!(for_string(r#"a """ b \x "c""#, "\"\"\""), r#"a \"\"" b \\x "c\""#);
        assert_eq!(for_string("it's", "'"), r"it\'s");
    }
}
