//! Takes a run's changes out of a file that may have been edited since.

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
    let unedited: Vec<_> = compare(&written, &now).filter(|(tag, ..)| *tag == DiffTag::Equal).collect();
    let (mut text, mut rest) = (now.clone(), written.clone());
    // From the end, so that the earlier ranges stay true.
    for (_, old, new) in compare(&original, &written).filter(|(tag, ..)| *tag != DiffTag::Equal).rev() {
        let holder = unedited.iter().find(|(_, kept, _)| kept.start <= new.start && new.end <= kept.end);
        let Some((_, kept, moved)) = holder else { continue };
        let start = moved.start + new.start - kept.start;
        text.splice(start..start + new.len(), original[old.clone()].iter().copied());
        rest.splice(new, original[old].iter().copied());
    }
    Reverted { text: text.concat(), written: rest.concat() }
}

/// The runs of lines that are alike or differ, with their ranges in each text.
fn compare(
    old: &[&[u8]],
    new: &[&[u8]],
) -> impl DoubleEndedIterator<Item = (DiffTag, Range<usize>, Range<usize>)> + use<> {
    similar::capture_diff_slices(Algorithm::Patience, old, new).into_iter().map(|change| change.as_tag_tuple())
}
