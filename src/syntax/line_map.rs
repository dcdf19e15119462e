//! Where the lines of one text stand in a later one, whatever a formatter did in between.

use std::ops::Range;
use std::time::Instant;

use similar::DiffTag;

use super::changes::{DIFF_TIME, changed, diff};
use crate::base::text::Text;

/// What formatters add, drop and exchange, beside blanks.
const LAYOUT: &[u8] = b"'\",;(){}";
/// With fewer of its lines left, a passage is not the same passage.
const MIN_KEPT_SHARE: f64 = 0.75;

pub struct LineMap {
    /// For each earlier line, the lines that it has become.
    images: Vec<Option<Range<usize>>>,
    /// For each later line, whether it stems from no earlier one.
    is_new: Vec<bool>,
}

impl LineMap {
    pub fn between(earlier: &Text, later: &Text) -> Self {
        let (old, new) = (contents(earlier), contents(later));
        let mut map = Self { images: vec![None; old.len()], is_new: vec![true; new.len()] };
        for op in diff(&tokens(earlier, &old), &tokens(later, &new), Instant::now() + DIFF_TIME) {
            let (tag, from, to) = op.as_tag_tuple();
            if tag == DiffTag::Equal {
                for (source, target) in from.zip(to.clone()) {
                    map.images[source] = Some(target + 1..target + 2);
                }
            } else if tag == DiffTag::Replace
                && old[from.clone()].concat() == new[to.clone()].concat()
            {
                map.follow_new_breaks(&old, from, &new, to.clone());
            } else {
                continue;
            }
            map.is_new[to].fill(false);
        }
        map
    }

    pub fn image(&self, line: usize) -> Option<Range<usize>> {
        self.images.get(line - 1)?.clone()
    }

    pub fn is_new(&self, line: usize) -> bool {
        self.is_new[line - 1]
    }

    /// Maps a passage whose content is the same, but broken into other lines.
    fn follow_new_breaks(
        &mut self,
        old: &[Vec<u8>],
        from: Range<usize>,
        new: &[Vec<u8>],
        to: Range<usize>,
    ) {
        let mut ends = Vec::new();
        for content in &new[to.clone()] {
            ends.push(ends.last().unwrap_or(&0) + content.len());
        }
        let line_at = |offset: usize| to.start + 1 + ends.partition_point(|&end| end <= offset);
        let mut offset = 0;
        for source in from.filter(|&source| !old[source].is_empty()) {
            let end = offset + old[source].len();
            self.images[source] = Some(line_at(offset)..line_at(end - 1) + 1);
            offset = end;
        }
    }
}

/// Each line without its layout.
fn contents(text: &Text) -> Vec<Vec<u8>> {
    let is_content = |byte: &u8| !byte.is_ascii_whitespace() && !LAYOUT.contains(byte);
    text.lines().into_iter().map(|line| line.iter().copied().filter(is_content).collect()).collect()
}

/// What lines are compared by. One that is all layout must not pass for a blank one.
fn tokens<'a>(text: &'a Text, contents: &'a [Vec<u8>]) -> Vec<&'a [u8]> {
    let pairs = text.lines().into_iter().zip(contents);
    pairs
        .map(|(line, content)| if content.is_empty() { line.trim_ascii() } else { content })
        .collect()
}

/// `now` without the change that led from `before` to `after`; `None` if it holds nothing of that
/// change.
pub fn undo(before: &Text, after: &Text, now: &Text) -> Option<Text> {
    let (old, new, current) = (whole_lines(before), whole_lines(after), whole_lines(now));
    if current == new {
        return Some(joined(&old, now));
    }
    let map = LineMap::between(after, now);
    let mut lines: Vec<&[u8]> = Vec::new();
    let mut copied = 0;
    for hunk in changed(&diff(&old, &new, Instant::now() + DIFF_TIME)) {
        let written = hunk.new_range().start + 1..hunk.new_range().end + 1;
        let Some(place) = place_of(written, after, now, &map).filter(|place| place.start > copied)
        else {
            continue;
        };
        lines.extend(&current[copied..place.start - 1]);
        lines.extend(&old[hunk.old_range()]);
        lines.extend(place.clone().filter(|&line| map.is_new(line)).map(|line| current[line - 1]));
        copied = place.end - 1;
    }
    lines.extend(&current[copied..]);
    (lines != current && current != old).then(|| joined(&lines, now))
}

/// Where some lines of `after` stand now. For no lines, it is the gap between two, if nothing has
/// filled it.
fn place_of(
    written: Range<usize>,
    after: &Text,
    now: &Text,
    map: &LineMap,
) -> Option<Range<usize>> {
    if written.is_empty() {
        let start = if written.start == 1 { 1 } else { map.image(written.start - 1)?.end };
        let end = if written.end > after.line_count() {
            now.line_count() + 1
        } else {
            map.image(written.end)?.start
        };
        return (start == end).then_some(start..end);
    }
    let telling: Vec<_> =
        written.clone().filter(|&line| after.line(line).contains(char::is_alphanumeric)).collect();
    let kept = telling.iter().filter(|&&line| map.image(line).is_some()).count();
    if (kept as f64) < telling.len() as f64 * MIN_KEPT_SHARE {
        return None;
    }
    let images: Vec<_> = written.filter_map(|line| map.image(line)).collect();
    Some(images.first()?.start..images.last()?.end)
}

/// The lines with their trailing blanks, which a linter may mind.
fn whole_lines(text: &Text) -> Vec<&[u8]> {
    let line = |number: usize| {
        let bytes = &text.bytes()[text.line_start(number)..text.line_start(number + 1)];
        let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        bytes.strip_suffix(b"\r").unwrap_or(bytes)
    };
    (1..=text.line_count()).map(line).collect()
}

/// The lines, ended as those of `model` are.
fn joined(lines: &[&[u8]], model: &Text) -> Text {
    let ending = model.line_ending(1).as_bytes();
    let mut bytes = lines.join(ending);
    if model.bytes().ends_with(b"\n") && !bytes.is_empty() {
        bytes.extend(ending);
    }
    Text::new(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each text has one line for each word.
    fn undone(before: &str, after: &str, now: &str) -> Option<String> {
        let text = |words: &str| {
            Text::new(words.split_whitespace().map(|word| format!("{word}\n")).collect::<String>())
        };
        let result = undo(&text(before), &text(after), &text(now))?;
        Some(String::from_utf8_lossy(result.bytes()).trim().replace('\n', " "))
    }

    #[test]
    fn only_the_change_itself_is_undone() {
        assert_eq!(undone("a b", "a ours b", "theirs a ours b more").unwrap(), "theirs a b more");
        assert_eq!(undone("a old b", "a ours b", "a ours theirs b").unwrap(), "a old theirs b");
        assert_eq!(undone("a gone b", "a b", "theirs a b").unwrap(), "theirs a gone b");
        assert_eq!(undone("a", "a w x y z", "a w x theirs z").unwrap(), "a theirs");
        assert_eq!(undone("", "ours", "ours").unwrap(), "");
    }

    #[test]
    fn a_formatter_hides_nothing() {
        assert_eq!(undone("a b", "a f('x',y) b", "a; f( \"x\", y); b;").unwrap(), "a; b;");
    }

    #[test]
    fn a_change_that_is_not_there_is_not_undone() {
        assert_eq!(undone("a b", "a ours b", "a b"), None);
        assert_eq!(undone("a b", "a ours b", "a theirs b"), None);
        assert_eq!(undone("a", "a def_ours body }", "a def_theirs body }"), None);
        assert_eq!(undone("a gone b", "a b", "theirs a gone b"), None);
    }

    #[test]
    fn the_files_line_endings_stay() {
        let [before, after] = ["a \n", "a \r\nb\r\n"].map(Text::new);
        assert_eq!(undo(&before, &after, &after).unwrap().bytes(), b"a \r\n");
    }
}
