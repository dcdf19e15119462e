//! Takes a run's changes out of a file that may have been edited or formatted since.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::diff::lines;

pub(super) struct Reverted {
    /// The present text, less the changes that it still has as they were written.
    pub text: Vec<u8>,
    /// The written text less the same changes. It is the original, unless some were edited since.
    pub written: Vec<u8>,
}

pub(super) fn revert(original: &[u8], written: &[u8], now: &[u8]) -> Reverted {
    let [original, written, now] = [original, written, now].map(lines);
    let edits = compare(&without_layout(&written), &without_layout(&now));
    let unedited: Vec<_> = edits.filter(|(tag, ..)| *tag == DiffTag::Equal).collect();
    let mut text: Vec<_> = now.iter().map(|line| line.to_vec()).collect();
    let mut rest = written.clone();
    // From the end, so that the earlier ranges stay true.
    for (_, old, new) in
        compare(&original, &written).filter(|(tag, ..)| *tag != DiffTag::Equal).rev()
    {
        let holder =
            unedited.iter().find(|(_, kept, _)| kept.start <= new.start && new.end <= kept.end);
        let Some((_, kept, moved)) = holder else { continue };
        let shifted = |line: usize| moved.start + line - kept.start;
        // The changed lines show what a formatter did. Where there are none, a neighbour does.
        let first = new.start.min(kept.end - 1);
        let models: Vec<_> = (first..new.end.max(first + 1))
            .map(|line| (written[line], now[shifted(line)]))
            .collect();
        text.splice(
            shifted(new.start)..shifted(new.end),
            in_present_layout(&original[old.clone()], &models),
        );
        rest.splice(new, original[old].iter().copied());
    }
    Reverted { text: text.concat(), written: rest.concat() }
}

fn without_layout<'a>(lines: &[&'a [u8]]) -> Vec<&'a [u8]> {
    lines.iter().map(|line| line.trim_ascii()).collect()
}

/// The lines, indented and ended anew as the models were. Each of those is a line as it was written
/// and as it is now.
fn in_present_layout(lines: &[&[u8]], models: &[(&[u8], &[u8])]) -> Vec<Vec<u8>> {
    let mut result = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_last = index + 1 == lines.len();
        let (written, now) = if is_last { models[models.len() - 1] } else { models[0] };
        // Only the last line of a file can do without an ending.
        let keeps_ending = ending(written) == ending(now) || (ending(now).is_empty() && !is_last);
        let end = if keeps_ending { ending(line) } else { ending(now) };
        let content = &line[..line.len() - ending(line).len()];
        let fitting =
            models.iter().filter(|(written, _)| content.starts_with(indentation(written)));
        result.push(match fitting.max_by_key(|(written, _)| indentation(written).len()) {
            Some((written, now)) => {
                [indentation(now), &content[indentation(written).len()..], end].concat()
            }
            None => [content, end].concat(),
        });
    }
    result
}

fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

fn ending(line: &[u8]) -> &'static [u8] {
    match line {
        [.., b'\r', b'\n'] => b"\r\n",
        [.., b'\n'] => b"\n",
        _ => b"",
    }
}

/// The runs of lines that are alike or differ, with their ranges in each text.
fn compare(
    old: &[&[u8]],
    new: &[&[u8]],
) -> impl DoubleEndedIterator<Item = (DiffTag, Range<usize>, Range<usize>)> + use<> {
    similar::capture_diff_slices(Algorithm::Patience, old, new)
        .into_iter()
        .map(|change| change.as_tag_tuple())
}
