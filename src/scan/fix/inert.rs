//! Makes a model's words safe to stand inside a comment or a docstring.

use std::sync::LazyLock;

use regex::Regex;

use super::Left;
use crate::base::text::plain;
use crate::prose;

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

/// What a translation must keep as it is: markup, inline code, placeholders, reference links,
/// options and signs.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"</?[[:alpha:]][^<>]*>|(?::[[:alpha:]:]+:)?`[^`]+`|\{[^{}]*\}|%\([[:word:]]+\)|%(?:[0-9]+\$)?[sd]|\[[^\[\]]+\]|(?:^| )--?[[:alnum:]]+";
    Regex::new(pattern).expect("a valid pattern")
});

/// One line for a comment. `original` is the text that it replaces, if any.
pub fn for_comment(words: &str, original: &str) -> Result<String, Left> {
    let mut text = plain(words).replace("coding:", "coding :").replace("coding=", "coding =");
    // Mending one hazard can lay bare another.
    while let Some((hazard, harmless)) = HAZARDS.iter().find(|(hazard, _)| text.contains(hazard)) {
        text = text.replace(hazard, harmless);
    }
    let marks: Vec<_> = MARKS.find_iter(original).map(|mark| mark.as_str().trim_start()).collect();
    for closing_tag in marks.iter().filter(|mark| mark.starts_with("</")) {
        text = text.replace(&closing_tag.replacen("</", "< /", 1), closing_tag);
    }
    // A sign at either end could join the comment's marker, unless the original had the same one
    // there.
    let starts_alike = text.starts_with(|c: char| !c.is_alphanumeric() && original.starts_with(c));
    let ends_alike = text.ends_with(|c| c != '\\' && original.ends_with(c));
    let text = text
        .trim_end_matches(|c| !ends_alike && "\\ /-*?<".contains(c))
        .trim_start_matches(|c| !starts_alike && "/*!#=-? ".contains(c));
    let opens_as_directive =
        !starts_alike && (text.starts_with(['[', ':', '|']) || prose::steers_a_tool(text));
    if tags(text) != tags(original) || marks.iter().any(|mark| !text.contains(mark)) {
        Err("it would add or lose a tag, a link or a placeholder")
    } else if text.is_empty() || opens_as_directive || prose::ends_in_directive(text) {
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
        } else if quotes.starts_with(c)
            && (quotes.len() == 1 || characters.peek().is_none_or(|next| *next == c))
        {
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
    let words = text
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric() && c != '@'));
    let mut tags: Vec<_> = words
        .filter(|word| (word.len() > 1 && word.contains('@')) || word.contains("://"))
        .collect();
    tags.sort_unstable();
    tags
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_hazard_survives() {
        let text = for_comment("Ends */*/ here ?> or </script>\nand \\u000a --> `````` now \\", "")
            .unwrap();
        assert_eq!(text, "Ends * / * / here ? > or < /script> and \\ u000a -- > `` now");
    }

    #[test]
    fn tags_are_neither_added_nor_lost() {
        assert!(for_comment("Old, @deprecated", "").is_err());
        assert!(for_comment("See the cart", "Voir {@link Cart}").is_err());
        assert!(for_comment("See {@link Cart}", "Voir {@link Cart}").is_ok());
        assert!(for_comment("eslint-disable", "").is_err());
        assert!(for_comment("Never reached # pragma: no cover", "Jamais atteint").is_err());
        assert!(for_comment("The case falls through", "On passe au cas suivant").is_err());
    }

    #[test]
    fn the_originals_own_markup_and_signs_stay() {
        let kept = [
            (
                "<p>The <b>price</b> of <see cref=\"A\"/>.</summary>",
                "<p>Le <b>prix</b> de <see cref=\"A\"/>.</summary>",
            ),
            ("-1 if it is empty", "-1 si elle est vide"),
            ("[Integer] is it *set*?", "[Integer] est-ce *défini* ?"),
        ];
        kept.iter().for_each(|(words, original)| {
            assert_eq!(for_comment(words, original).unwrap(), *words)
        });
        assert_eq!(for_comment("<b>A</b></script>", "<b>Un</b>").unwrap(), "<b>A</b>< /script>");
        for (words, original) in [
            ("{name}", "{nom}"),
            ("%(name)s", "%(nom)s"),
            ("%s", "%1$s"),
            ("[list]", "[liste]"),
            ("`a`", "`un`"),
            ("1", "-1"),
        ] {
            assert!(
                for_comment(&format!("See {words}"), &format!("Voir {original}")).is_err(),
                "{original}"
            );
        }
    }

    #[test]
    fn a_string_cannot_be_closed() {
        assert_eq!(for_string(r#"a """ b \x "c""#, "\"\"\""), r#"a \"\"" b \\x "c\""#);
        assert_eq!(for_string("it's", "'"), r"it\'s");
    }
}
