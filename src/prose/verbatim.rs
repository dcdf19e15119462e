//! The blocks of code and data inside a comment, in the markup of the usual doc tools.

use crate::syntax::comments::Comment;
use crate::text::Text;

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
}

/// For each line of a comment, whether it is in such a block.
pub(super) fn lines(text: &Text, comment: &Comment) -> Vec<bool> {
    let mut end: Option<End> = None;
    // The last line with content, its column, and whether a blank line has followed it.
    let mut above: Option<(String, usize, bool)> = None;
    let mut is_verbatim = Vec::new();
    for span in &comment.lines {
        let content = text.trim(span.clone());
        let (line, column) = (text.slice(content.clone()), column(text.before_on_line(content.start)));
        if line.is_empty() {
            above.iter_mut().for_each(|(_, _, is_apart)| *is_apart = true);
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
            _ => false,
        });
        if !was_inside {
            let opens_with_tab =
                text.bytes()[span.clone()].starts_with(b"\t") && text.bytes()[..span.start].ends_with(b"//");
            let indented = above.as_ref().filter(|(introduction, outer, is_apart)| {
                let is_set_off =
                    *is_apart || opens_with_tab || introduction.ends_with("::") || introduction.starts_with(".. ");
                column >= outer + 2 && is_set_off && !line.starts_with("- ") && !line.starts_with("* ")
            });
            end = opened_by(&line).or(indented.map(|(_, outer, _)| End::Dedent(*outer)));
        }
        is_verbatim.push(was_inside || end.is_some());
        above = Some((line.into_owned(), column, false));
    }
    is_verbatim
}

fn opened_by(line: &str) -> Option<End> {
    const PAIRS: [(&str, &str); 4] = [("<pre", "</pre>"), ("<code", "</code>"), ("{@code", "}"), ("{@snippet", "}")];
    const BLOCK_TAGS: [&str; 6] = ["example", "swagger", "openapi", "code", "verbatim", "startuml"];
    if let Some(mark) = ["```", "~~~"].iter().find(|mark| line.starts_with(**mark)) {
        let rest = line.trim_start_matches(&mark[..1]);
        // A row of tildes is a ruler, and a fence that closes on its own line is inline code.
        let fence = &line[..line.len() - rest.len()];
        return (fence.len() <= 5 && !rest.contains(mark)).then(|| End::Fence(fence.to_owned()));
    }
    let tag = line.strip_prefix('@').and_then(|rest| rest.split_whitespace().next()).map(str::to_lowercase);
    if tag.is_some_and(|tag| BLOCK_TAGS.contains(&&*tag) || tag.ends_with("example")) {
        return Some(End::Tag);
    }
    let is_left_open = |opener: &str, closer: &str| {
        line.rsplit_once(opener)
            .is_some_and(|(_, rest)| !rest.starts_with(char::is_alphabetic) && !rest.contains(closer))
    };
    PAIRS.into_iter().find(|(opener, closer)| is_left_open(opener, closer)).map(|(_, closer)| End::Closer(closer))
}

fn column(before: &[u8]) -> usize {
    before.len() + 3 * memchr::memchr_iter(b'\t', before).count()
}
