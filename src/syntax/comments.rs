//! Comments, with their markers set apart from their content.

use super::tree::{Role, Tree};
use crate::base::text::{Span, Text};

/// One block comment, one docstring, or a run of line comments.
#[derive(Clone, Debug)]
pub struct Comment {
    pub span: Span,
    /// The content of each line, without markers. Indentation after a marker is kept.
    pub lines: Vec<Span>,
    pub dialect: Dialect,
}

/// The ways in which a language's tools read comments differently from the others'.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Whether the first word after `@return` or `@param` is a type, with no brackets to show it.
    pub bare_types: bool,
    /// Whether `#:` opens documentation. Elsewhere a colon after the marker opens a type.
    pub colon_documents: bool,
    /// Whether `/*!` and `//!` open documentation. Elsewhere they open a notice that minifiers
    /// keep.
    pub bang_documents: bool,
    /// Whether a line such as `port: 80` is a setting that is switched off.
    pub has_settings: bool,
}

impl Dialect {
    pub const COMMON: Self = Self {
        bare_types: false,
        colon_documents: false,
        bang_documents: false,
        has_settings: false,
    };
}

/// Openers with their closers, the longer of two alike first.
const MARKERS: [(&str, &str); 13] = [
    ("{{--", "--}}"),
    ("{#", "#}"),
    ("--", ""),
    ("/*", "*/"),
    ("//", ""),
    ("#", ""),
    ("<!--", "-->"),
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("\"", "\""),
    ("'", "'"),
    ("=begin", "=end"),
    ("", ""),
];

/// `others` are the comments that the tree does not know.
pub fn collect(tree: &Tree, others: &[Span], dialect: Dialect) -> Vec<Comment> {
    let text = &tree.text;
    let mut comments: Vec<Comment> = Vec::new();
    // The marker and line of the last comment, if another may continue it.
    let mut run: Option<(&[u8], usize)> = None;
    let in_tree = tree.nodes().filter(|node| node.role() == Role::Comment).map(|node| node.span());
    let mut spans: Vec<_> = in_tree.chain(others.iter().cloned()).collect();
    spans.sort_by_key(|span| span.start);
    // A template's comment may hold code with comments of its own.
    spans.dedup_by(|inner, outer| inner.start < outer.end);
    for span in spans {
        let span = text.trim(span);
        let (marker, is_line_comment, lines) = read(text, span.clone());
        let line = text.line_of(span.start);
        let alone = is_line_comment && text.before_on_line(span.start).trim_ascii().is_empty();
        match comments.last_mut() {
            Some(last) if alone && run == Some((marker, line - 1)) => {
                last.span.end = span.end;
                last.lines.extend(lines);
            }
            _ => comments.push(Comment { span, lines, dialect }),
        }
        run = alone.then_some((marker, line));
    }
    comments
}

fn read(text: &Text, span: Span) -> (&[u8], bool, Vec<Span>) {
    let bytes = text.bytes();
    let string_prefix =
        usize::from(bytes[span.clone()].first().is_some_and(u8::is_ascii_alphabetic));
    let start = span.start + string_prefix;
    let (opener, closer) = MARKERS
        .into_iter()
        .find(|(opener, _)| bytes[start..].starts_with(opener.as_bytes()))
        .unwrap_or_default();
    let inner = &bytes[(start + opener.len()).min(span.end)..span.end];
    let mut end = span.end - if inner.ends_with(closer.as_bytes()) { closer.len() } else { 0 };
    // Twig's `-#}` and `~#}` trim the blanks that follow.
    if opener == "{#" && matches!(inner, [.., b'-' | b'~', b'#', b'}']) {
        end -= 1;
    }
    let decoration: &[u8] = match opener {
        "/*" => b"*!",
        "//" => b"/!",
        "#" => b"#",
        "--" => b"-",
        "{#" => b"-~#",
        _ => b"",
    };
    let skip = |from: usize, to: usize| {
        from + bytes[from..to].iter().take_while(|byte| decoration.contains(byte)).count()
    };
    let first = skip(span.end - inner.len(), end);
    let lines = text.lines_of(&span).map(|line| {
        let whole = text.line_span(line);
        let to = whole.end.min(end).max(first);
        let mut from = whole.start.clamp(first, to);
        let content = text.trim(from..to);
        if from > first && skip(content.start, to) > content.start {
            from = skip(content.start, to);
        }
        from..from + bytes[from..to].trim_ascii_end().len()
    });
    (&bytes[span.start..first], closer.is_empty(), lines.collect())
}
