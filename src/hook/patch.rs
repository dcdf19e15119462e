//! The hunks in which the client describes a change.

use serde::Deserialize;

use crate::base::text::Text;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hunk {
    new_start: usize,
    lines: Vec<String>,
}

/// The text before a patch; `None` without one. Only its removed lines are used, since the client
/// rewrites tabs.
pub fn undo(hunks: &[Hunk], after: &[u8]) -> Option<Vec<u8>> {
    if hunks.is_empty() {
        return None;
    }
    let after = Text::new(after);
    let mut remaining = after.lines().into_iter().enumerate().peekable();
    let mut before: Vec<&[u8]> = Vec::new();
    for hunk in hunks {
        while let Some((_, line)) = remaining.next_if(|(index, _)| index + 1 < hunk.new_start) {
            before.push(line);
        }
        for line in &hunk.lines {
            match line.as_bytes() {
                [b'-', removed @ ..] => before.push(removed),
                [b'+', ..] => drop(remaining.next()),
                [b'\\', ..] => {}
                _ => before.extend(remaining.next().map(|(_, line)| line)),
            }
        }
    }
    before.extend(remaining.map(|(_, line)| line));
    Some(before.join(&b'\n'))
}

/// The text of a file that a patch has removed, or made, as a whole. `sign` says which.
pub fn whole_text(hunks: &[Hunk], sign: char) -> Option<Text> {
    let lines = hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| !line.starts_with('\\'));
    let lines: Vec<_> = lines.map(|line| line.strip_prefix(sign)).collect::<Option<_>>()?;
    (!lines.is_empty()).then(|| Text::new(lines.join("\n") + "\n"))
}
