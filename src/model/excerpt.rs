//! Chooses the lines that the model sees, and writes them in few tokens.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::text::{plain, shorten};
use crate::prose;
use crate::secrets::{masked, touches_secret};
use crate::syntax::changes::Changes;
use crate::syntax::language::Kind;
use crate::syntax::outline::{Declaration, Outline};

/// On each side of a changed line, this many lines of code are shown, as far as they fit in
/// `CONTEXT_CHARS`.
const WINDOW: usize = 2;
/// The nearest line is shown in any case, and cut to this length.
const CONTEXT_CHARS: usize = 52;
/// Lines of a declaration that are enough to describe it or to judge its name.
const OPENING_LINES: usize = 12;
const MAX_SIGNATURE_LINES: usize = 8;
const MAX_REMARK_CHARS: usize = 72;

#[derive(Clone, Debug)]
pub struct Line {
    pub number: usize,
    pub indentation: usize,
    pub text: String,
    pub is_new: bool,
    /// Whether a bug may be reported on it.
    pub is_open: bool,
    /// How many lines of code come before it, which shows where an excerpt has a gap.
    pub rank: usize,
}

/// A growing choice of lines from one file.
pub struct Selection<'a> {
    outline: &'a Outline,
    changes: &'a Changes,
    /// The lines that are neither blank nor all comment.
    code: Vec<usize>,
    chosen: BTreeSet<usize>,
    /// The lines around changed ones, which may be cut short.
    context: BTreeSet<usize>,
    /// The first words of the comments that say what chosen code is meant to do.
    remarks: BTreeMap<usize, String>,
}

impl<'a> Selection<'a> {
    pub fn new(outline: &'a Outline, changes: &'a Changes) -> Self {
        let text = outline.text();
        let is_code = |line: &usize| {
            let content = text.trim(text.line_span(*line));
            let comment = outline
                .comments
                .get(outline.comments.partition_point(|comment| comment.span.end <= content.start));
            !content.is_empty()
                && !comment.is_some_and(|comment| {
                    comment.span.start <= content.start && content.end <= comment.span.end
                })
        };
        let code = (1..=text.line_count()).filter(is_code).collect();
        Self {
            outline,
            changes,
            code,
            chosen: BTreeSet::new(),
            context: BTreeSet::new(),
            remarks: BTreeMap::new(),
        }
    }

    /// The functions that hold a line, innermost first.
    pub fn functions_at(&self, line: usize) -> impl Iterator<Item = &'a Declaration> + use<'a> {
        let text = self.outline.text();
        let content = text.trim(text.line_span(line));
        self.outline.enclosing(content.start).filter(|declaration| declaration.kind.is_callable())
    }

    /// Adds a changed line with its window, its function's signature, and what the comments say of
    /// them.
    pub fn add_changed(&mut self, line: usize) {
        let function = self.functions_at(line).next();
        let rank = self.code.partition_point(|&code| code < line);
        let (above, below) =
            (self.code[..rank].iter().rev(), self.code[rank..].iter().filter(|&&code| code > line));
        let near = [self.window(line, above.copied()), self.window(line, below.copied())].concat();
        self.context.extend(near);
        self.chosen.insert(line);
        self.add_remark_above(line);
        if let Some(function) = function {
            self.chosen.extend(self.signature(function));
            self.add_remark_above(self.outline.text().line_of(function.span.start));
            self.add_remark_above(
                self.code
                    .get(
                        self.code
                            .partition_point(|&code| code < self.outline.signature(function).end),
                    )
                    .copied()
                    .unwrap_or(line),
            );
        }
    }

    /// The first of some lines that are context for a changed one. The declarations next door are
    /// none.
    fn window(&self, line: usize, outwards: impl Iterator<Item = usize>) -> Vec<usize> {
        let text = self.outline.text();
        let content = |line: usize| text.trim(text.line_span(line));
        let owner = |line: usize| {
            self.outline
                .enclosing(content(line).start)
                .find(|it| it.kind != Kind::Variable && !it.local)
                .map(|it| it.span.start)
        };
        let mut spent = 0;
        let fits = |&(index, near): &(usize, usize)| {
            spent += content(near).len();
            owner(near) == owner(line) && (index == 0 || spent <= CONTEXT_CHARS)
        };
        outwards.take(WINDOW).enumerate().take_while(fits).map(|(_, near)| near).collect()
    }

    /// Adds enough of a declaration to tell what it does.
    pub fn add_opening(&mut self, declaration: &Declaration) {
        let text = self.outline.text();
        let first =
            self.code.partition_point(|&code| code < text.line_of(declaration.name_span.start));
        let end = text.lines_of(&declaration.span).end;
        self.chosen
            .extend(self.code[first..].iter().take(OPENING_LINES).take_while(|&&line| line < end));
    }

    pub fn signature(&self, function: &Declaration) -> Vec<usize> {
        self.outline
            .signature(function)
            .filter(|line| self.code.binary_search(line).is_ok())
            .take(MAX_SIGNATURE_LINES)
            .collect()
    }

    fn add_remark_above(&mut self, line: usize) {
        let (text, comments) = (self.outline.text(), &self.outline.comments);
        let above = comments
            [..comments.partition_point(|comment| comment.span.end <= text.line_start(line))]
            .last();
        let Some(comment) = above.filter(|comment| text.lines_of(&comment.span).end == line) else {
            return;
        };
        let first = text.line_of(comment.span.start);
        if !self.remarks.contains_key(&first) && self.code.binary_search(&first).is_err() {
            let Some(passage) = prose::passages(text, comment).into_iter().next() else { return };
            let words: Vec<_> = passage.spans.into_iter().map(|span| masked(text, span)).collect();
            self.remarks.insert(first, shorten(&plain(&words.join(" ")), MAX_REMARK_CHARS));
        }
    }

    /// Forgets the remarks of comments that the model will see anyway.
    pub fn drop_remarks(&mut self, lines: std::ops::Range<usize>) {
        let dropped: Vec<_> = self.remarks.range(lines).map(|(line, _)| *line).collect();
        for line in dropped {
            self.remarks.remove(&line);
        }
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.chosen
            .iter()
            .chain(&self.context)
            .chain(self.remarks.keys())
            .copied()
            .collect::<BTreeSet<_>>()
            .into_iter()
    }

    pub fn line(&self, number: usize, is_open: bool) -> Line {
        let text = self.outline.text();
        let marker = if self.outline.language.indented { "#" } else { "//" };
        let remark = self.remarks.get(&number).map(|remark| format!("{marker} {remark}"));
        let source = text.line_span(number);
        Line {
            number,
            indentation: if self.outline.language.indented {
                text.indentation(number).len()
            } else {
                0
            },
            is_new: self.changes.code.contains(&number),
            // Stars can make correct code look wrong.
            is_open: is_open && !touches_secret(text, source.clone()),
            rank: self.code.partition_point(|&code| code <= number),
            text: remark.unwrap_or_else(|| {
                let code = tightened(masked(text, source).trim());
                if self.chosen.contains(&number) { code } else { shorten(&code, CONTEXT_CHARS) }
            }),
        }
    }
}

/// A line without the blanks that align it or pad its brackets. Text between quotes stays as it is.
fn tightened(line: &str) -> String {
    let (mut tight, mut quote) = (String::new(), None);
    let mut characters = line.chars().peekable();
    while let Some(c) = characters.next() {
        match (quote, c) {
            (None, ' ' | '\t')
                if tight.ends_with(['(', ' ']) || characters.peek() == Some(&')') =>
            {
                continue;
            }
            (None, '"' | '\'' | '`' | '/') if c != '/' || characters.peek() != Some(&' ') => {
                quote = Some(c)
            }
            (Some(open), _) if c == open && !tight.ends_with('\\') => quote = None,
            _ => {}
        }
        tight.push(c);
    }
    tight
}

/// Cuts the middle out of a long line that the model has just read in full, as when one edit is
/// made in several places.
pub fn abridge_repeats(lines: &mut [Line]) {
    const END_CHARS: usize = 20;
    let mut seen = std::collections::HashSet::new();
    for line in lines.iter_mut().filter(|line| line.text.len() > 4 * END_CHARS) {
        if !seen.insert(line.text.clone()) {
            let text = &line.text;
            line.text = format!(
                "{}…{}",
                &text[..text.floor_char_boundary(END_CHARS)],
                &text[text.floor_char_boundary(text.len() - 2 * END_CHARS)..]
            );
        }
    }
}

/// The lines as the model reads them: `+` before new ones, one blank per level, `...` at gaps.
pub fn render(lines: &[Line]) -> String {
    let levels: BTreeSet<_> = lines.iter().map(|line| line.indentation).collect();
    let mut rendered = String::new();
    let mut previous: Option<&Line> = None;
    for line in lines {
        let gap = if previous.is_some_and(|previous| line.rank > previous.rank + 1) {
            "\n..."
        } else {
            ""
        };
        let (marker, depth) =
            (if line.is_new { "+" } else { "" }, levels.range(..line.indentation).count());
        rendered.push_str(&format!("{gap}\n{marker}{}{}", " ".repeat(depth), line.text));
        previous = Some(line);
    }
    rendered
}
