//! The blocks of code and data inside a comment, in the markup of the usual doc tools.

use super::directives;
use crate::base::text::{Text, listed};
use crate::syntax::comments::Comment;

const MAX_FENCE_BYTES: usize = 5;

/// What ends the block that a line is in.
enum End {
    /// A line that opens with this fence.
    Fence(String),
    /// A line that holds this text.
    Closer(&'static str),
    /// The next tag.
    Tag,
    /// A line that starts at or before this column.
    Dedent(usize),
    /// The bracket that closes an annotation's arguments, or a type.
    Brackets(Nesting),
}

/// The keys that open an OpenAPI description, in the docstrings that set it off by nothing else.
const OPENAPI_KEYS: &str = "parameters: responses: requestBody: definitions: components: schema: \
    security: tags: properties: get: post: put: patch: delete:";

#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
}

impl Nesting {
    /// Reads a further line, and says whether a bracket is still open.
    fn stays_open(&mut self, line: &str) -> bool {
        for c in line.replace("\\\"", "").chars() {
            match c {
                '"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                '(' | '{' | '[' => self.depth += 1,
                ')' | '}' | ']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        self.depth > 0
    }
}

/// For each line of a comment, whether it is in such a block.
pub(super) fn lines(text: &Text, comment: &Comment) -> Vec<bool> {
    let mut end: Option<End> = None;
    // The last line with content, its column, and whether a blank line has followed it.
    let mut above: Option<(String, usize, bool)> = None;
    let mut is_verbatim = Vec::new();
    for (index, span) in comment.lines.iter().enumerate() {
        let content = text.trim(span.clone());
        let (line, column) =
            (text.slice(content.clone()), column(text.before_on_line(content.start)));
        if line.is_empty() {
            if let Some((_, _, is_apart)) = &mut above {
                *is_apart = true;
            }
            is_verbatim.push(end.is_some());
            continue;
        }
        end.take_if(|end| match end {
            End::Tag => line.starts_with('@'),
            End::Dedent(outer) => column <= *outer,
            _ => false,
        });
        let was_inside = end.is_some();
        end.take_if(|end| match end {
            End::Fence(fence) => line.starts_with(&**fence),
            End::Closer(closer) => line.contains(*closer),
            End::Brackets(nesting) => !nesting.stays_open(&line),
            _ => false,
        });
        if !was_inside {
            let opens_with_tab = text.bytes()[span.clone()].starts_with(b"\t")
                && text.bytes()[..span.start].ends_with(b"//");
            let indented = above.as_ref().filter(|(introduction, outer, is_apart)| {
                let is_set_off = *is_apart
                    || opens_with_tab
                    || introduction.ends_with("::")
                    || introduction.starts_with(".. ");
                column >= outer + 2
                    && is_set_off
                    && !line.starts_with("- ")
                    && !line.starts_with("* ")
            });
            let mut later = comment.lines[index + 1..].iter().map(|span| text.trim(span.clone()));
            let below = later
                .find(|span| !span.is_empty())
                .map(|span| text.slice(span))
                .unwrap_or_default();
            end = opened_by(&line)
                .or_else(|| data_opened_by(&line, &below, column))
                .or_else(|| left_open_by_annotation(&line))
                .or(indented.map(|(_, outer, _)| End::Dedent(*outer)));
        }
        is_verbatim.push(was_inside || end.is_some());
        above = Some((line.into_owned(), column, false));
    }
    is_verbatim
}

fn opened_by(line: &str) -> Option<End> {
    const PAIRS: [(&str, &str); 4] =
        [("<pre", "</pre>"), ("<code", "</code>"), ("{@code", "}"), ("{@snippet", "}")];
    const BLOCK_TAGS: [&str; 7] =
        ["rbs!", "example", "swagger", "openapi", "code", "verbatim", "startuml"];
    if let Some(mark) = ["```", "~~~"].iter().find(|mark| line.starts_with(**mark)) {
        let rest = line.trim_start_matches(&mark[..1]);
        // A row of tildes is a ruler, and a fence that closes on its own line is inline code.
        let fence = &line[..line.len() - rest.len()];
        if fence.len() > MAX_FENCE_BYTES || rest.contains(mark) {
            return None;
        }
        return Some(End::Fence(fence.to_owned()));
    }
    let tag = line
        .strip_prefix('@')
        .and_then(|rest| rest.split_whitespace().next())
        .map(str::to_lowercase);
    if tag.is_some_and(|tag| BLOCK_TAGS.contains(&&*tag) || tag.ends_with("example")) {
        return Some(End::Tag);
    }
    let is_left_open = |opener: &str, closer: &str| {
        line.rsplit_once(opener).is_some_and(|(_, rest)| {
            !rest.starts_with(char::is_alphabetic) && !rest.contains(closer)
        })
    };
    PAIRS
        .into_iter()
        .find(|(opener, closer)| is_left_open(opener, closer))
        .map(|(_, closer)| End::Closer(closer))
}

/// YAML, and the TOML in which a Python script names its dependencies.
fn data_opened_by(line: &str, below: &str, column: usize) -> Option<End> {
    if opens_yaml(line, below) {
        return Some(End::Fence("...".to_owned()));
    }
    if line == "/// script" {
        return Some(End::Fence("///".to_owned()));
    }
    // A list's items may stand in their key's column.
    listed(OPENAPI_KEYS, line).then_some(End::Dedent(column.saturating_sub(1)))
}

/// Whether a line of three dashes starts a YAML document, and is no ruler.
fn opens_yaml(line: &str, below: &str) -> bool {
    let key = below.trim_start_matches("- ").split_once(':').map(|(key, _)| key);
    line == "---" && (below.starts_with('#') || key.is_some_and(|key| !key.contains(' ')))
}

/// As in `@OA\Get(description="`, or `@param array{`.
fn left_open_by_annotation(line: &str) -> Option<End> {
    let mut words = line.split(' ');
    let opens_type = line.starts_with('@')
        && words.nth(1).is_some_and(|word| word.contains('{') && !word.contains("{@"));
    let start = if opens_type { 0 } else { directives::annotation_start(line)? };
    let mut nesting = Nesting::default();
    nesting.stays_open(&line[start..]).then_some(End::Brackets(nesting))
}

pub(super) fn column(before: &[u8]) -> usize {
    /// Keeps a line with many comments from taking quadratic time.
    const MAX_INDENTATION: usize = 100;
    let indentation = &before[..before.len().min(MAX_INDENTATION)];
    before.len() + 3 * memchr::memchr_iter(b'\t', indentation).count()
}
