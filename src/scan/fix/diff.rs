//! Unified diffs that apply, and that cannot steer the terminal or the log that shows them.

use std::path::Path;

use crate::base::text::{Text, is_hidden};

const CONTEXT_LINES: usize = 3;
/// What GitHub's runner obeys in a job's output.
const WORKFLOW_COMMANDS: &str = "add-mask add-matcher add-path debug echo endgroup error group \
    notice remove-matcher save-state set-env set-output stop-commands warning";

/// In the file's own bytes. It has less context where that leaves out a line that is not
/// [`harmless`].
pub fn diff(path: &Path, before: &Text, after: &Text) -> Vec<u8> {
    let path = path.strip_prefix("/").unwrap_or(path);
    let header = format!(
        "--- {}\n+++ {}\n",
        quoted(&Path::new("a").join(path)),
        quoted(&Path::new("b").join(path))
    );
    let [before, after] = [before.bytes(), after.bytes()].map(lines);
    let changes =
        similar::TextDiff::configure().newline_terminated(true).diff_slices(&before, &after);
    let with_context = |radius: usize| {
        let mut bytes = header.clone().into_bytes();
        for hunk in changes.unified_diff().context_radius(radius).iter_hunks() {
            hunk.to_writer(&mut bytes).expect("a vector takes every write");
        }
        bytes
    };
    // `git apply` takes no diff without context.
    let mut candidates = (1..=CONTEXT_LINES).rev().map(with_context);
    candidates.find(|diff| harmless(diff) == *diff).unwrap_or_else(|| with_context(CONTEXT_LINES))
}

/// With their endings. As for git, a carriage return alone ends none.
pub(super) fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

/// The diff with a visible mark in place of each control code, and before each workflow command.
pub fn harmless(diff: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(diff.len());
    for line in lines(diff) {
        let content = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        for chunk in content.utf8_chunks() {
            bytes.extend(
                without_commands(&chunk.valid().replace(steers_a_terminal, "\u{FFFD}")).as_bytes(),
            );
            bytes.extend(chunk.invalid());
        }
        bytes.extend(&line[content.len()..]);
    }
    bytes
}

fn steers_a_terminal(c: char) -> bool {
    // Tabs, page breaks, byte-order marks and zero-width spaces are ordinary in source.
    is_hidden(c) && !matches!(c, '\t' | '\u{C}' | '\u{FEFF}' | '\u{200B}')
}

fn without_commands(line: &str) -> String {
    let is_command =
        |text: &str| WORKFLOW_COMMANDS.split(' ').any(|name| text.to_lowercase().starts_with(name));
    if line.trim_start().strip_prefix("::").is_some_and(is_command) {
        return line.replacen("::", "\u{FFFD}::", 1).replace("##[", "##\u{FFFD}[");
    }
    if line.split("##[").skip(1).any(is_command) {
        line.replace("##[", "##\u{FFFD}[")
    } else {
        line.to_owned()
    }
}

/// A path as git writes one that has unusual bytes.
fn quoted(path: &Path) -> String {
    if let Some(name) =
        path.to_str().filter(|name| !name.contains(|c| is_hidden(c) || c == '"' || c == '\\'))
    {
        return name.to_owned();
    }
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.as_os_str().as_encoded_bytes().iter().map(escape).collect::<String>())
}
