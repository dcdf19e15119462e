//! Chooses the lines that the model sees, and writes them in few tokens.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::task::estimate_tokens;
use crate::base::text::{is_word_char, plain, shorten};
use crate::secrets::masked;
use crate::syntax::comments::Comment;
use crate::syntax::language::Kind;
use crate::syntax::outline::{Declaration, Outline};

/// A changed function of up to this much code is shown whole.
const WHOLE_FUNCTION_CHARS: usize = 600;
/// In a longer one, this many lines are shown on each side of a change, as far as they fit in
/// `CONTEXT_CHARS`.
const WINDOW: usize = 2;
/// The nearest line is shown in any case, and cut to this length.
const CONTEXT_CHARS: usize = 64;
/// How far up the lines are looked for that a change depends on, and how many are shown.
const DEPENDENCY_REACH: usize = 60;
const MAX_DEPENDENCIES: usize = 3;
/// Lines of a declaration that are enough to describe it or to judge its name.
const OPENING_LINES: usize = 12;
const MAX_SIGNATURE_LINES: usize = 8;
/// Of the comment of a function that is shown whole, and of any other.
const MAX_PURPOSE_CHARS: usize = 500;
const MAX_REMARK_CHARS: usize = 100;
const TOKENS_BETWEEN_LINES: usize = 2;

#[derive(Clone, Debug)]
pub struct Line {
    pub number: usize,
    pub indentation: usize,
    pub text: String,
    /// Whether a bug may be reported on it.
    pub is_open: bool,
    /// How many lines of code come before it, which shows where an excerpt has a gap.
    pub rank: usize,
    /// Comments that give the lines which the change took out just above it.
    pub removed_above: Vec<String>,
}

impl Line {
    pub fn cost(&self) -> usize {
        let texts = self.removed_above.iter().chain([&self.text]);
        texts.map(|text| estimate_tokens(text) + TOKENS_BETWEEN_LINES).sum()
    }

    /// Cut short, if it has more tokens than that.
    pub fn within(self, tokens: usize) -> Self {
        if self.cost() <= tokens {
            self
        } else {
            Self { text: shorten(&self.text, tokens), ..self }
        }
    }
}

/// A growing choice of lines from one file.
#[derive(Clone)]
pub struct Selection<'a> {
    outline: &'a Outline,
    /// The lines that are neither blank nor all comment.
    code: Rc<[usize]>,
    chosen: BTreeSet<usize>,
    /// The lines around changed ones, which may be cut short.
    context: BTreeSet<usize>,
    /// The comments that say what chosen code is meant to do, each on one line.
    remarks: BTreeMap<usize, String>,
}

impl<'a> Selection<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let text = outline.text();
        let is_code = |line: &usize| {
            let content = text.trim(text.line_span(*line));
            let holds_it =
                |it: &Comment| it.span.start <= content.start && content.end <= it.span.end;
            !content.is_empty() && !outline.comment_from(content.start).is_some_and(holds_it)
        };
        Self {
            outline,
            code: (1..=text.line_count()).filter(is_code).collect(),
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

    /// The lines of code among some lines.
    pub fn code_in(&self, lines: Range<usize>) -> &[usize] {
        let rank = |line| self.code.partition_point(|&code| code < line);
        &self.code[rank(lines.start)..rank(lines.end.max(lines.start))]
    }

    /// Adds a changed line with its function or, if that is long, with what the line depends on.
    pub fn add_changed(&mut self, line: usize) {
        let function = self.functions_at(line).next();
        self.chosen.insert(line);
        if let Some(function) = function {
            if self.is_short(function) {
                self.add_whole(function);
                return self.add_remark_above(line, MAX_REMARK_CHARS);
            }
            self.chosen.extend(self.signature(function));
            self.add_purpose(function, MAX_REMARK_CHARS);
            self.context.extend(self.dependencies(line, function));
        }
        let above = self.window(line, self.code_in(0..line).iter().rev().copied());
        let below = self.window(line, self.code_in(line + 1..usize::MAX).iter().copied());
        self.context.extend(above.into_iter().chain(below));
        self.add_remark_above(line, MAX_REMARK_CHARS);
    }

    pub fn add_whole(&mut self, function: &Declaration) {
        self.chosen.extend(self.code_of(function).to_vec());
        self.add_purpose(function, MAX_PURPOSE_CHARS);
    }

    fn code_of(&self, function: &Declaration) -> &[usize] {
        self.code_in(self.outline.text().lines_of(&(function.name_span.start..function.span.end)))
    }

    fn is_short(&self, function: &Declaration) -> bool {
        let (text, mut length) = (self.outline.text(), 0);
        self.code_of(function).iter().all(|&line| {
            length += text.trim(text.line_span(line)).len();
            length <= WHOLE_FUNCTION_CHARS
        })
    }

    /// The heads of the blocks around a line, and the last assignments to the names in it.
    fn dependencies(&self, line: usize, function: &Declaration) -> Vec<usize> {
        let text = self.outline.text();
        let source = text.line(line);
        let mut names: HashSet<_> = source.split(|c| !is_word_char(c)).collect();
        let mut level = text.indentation(line).len();
        let mut found = Vec::new();
        let earlier = self.code_in(self.outline.signature(function).end..line).iter().rev();
        for &above in earlier.take(DEPENDENCY_REACH).take_while(|it| !self.chosen.contains(it)) {
            let is_head = text.indentation(above).len() < level;
            level = level.min(text.indentation(above).len());
            if assigned_name(&text.line(above)).is_some_and(|name| names.remove(name)) || is_head {
                found.push(above);
            }
        }
        found.truncate(MAX_DEPENDENCIES);
        found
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

    /// Adds a function's documentation, or the comment that stands above it.
    fn add_purpose(&mut self, function: &Declaration, max_chars: usize) {
        self.add_remark_above(self.outline.text().line_of(function.span.start), max_chars);
        for documentation in &function.docs {
            if let Some(comment) = self.outline.comment_from(documentation.start) {
                self.add_remark(comment, max_chars);
            }
        }
    }

    fn add_remark_above(&mut self, line: usize, max_chars: usize) {
        let (text, comments) = (self.outline.text(), &self.outline.comments);
        let start = text.line_start(line);
        let above =
            comments[..comments.partition_point(|comment| comment.span.end <= start)].last();
        if let Some(comment) = above
            && text.bytes()[comment.span.end..start].trim_ascii().is_empty()
        {
            self.add_remark(comment, max_chars);
        }
    }

    fn add_remark(&mut self, comment: &Comment, max_chars: usize) {
        let text = self.outline.text();
        let first = text.line_of(comment.span.start);
        if self.remarks.contains_key(&first) || self.code.binary_search(&first).is_ok() {
            return;
        }
        let mut words = String::new();
        for line in &comment.lines {
            let line = masked(text, line.clone());
            // What follows the summary is detail, and the tags at the end repeat the signature.
            let has_said_enough = line.trim().is_empty() && words.len() >= MAX_REMARK_CHARS;
            if has_said_enough
                || words.len() > max_chars
                || line.trim_start().starts_with(['@', ':'])
            {
                break;
            }
            words = format!("{words} {line}");
        }
        if !words.trim().is_empty() {
            self.remarks.insert(first, shorten(&plain(&words), max_chars));
        }
    }

    /// Forgets the remarks of comments that the model will see anyway.
    pub fn drop_remarks(&mut self, lines: Range<usize>) {
        let dropped: Vec<_> = self.remarks.range(lines).map(|(line, _)| *line).collect();
        for line in dropped {
            self.remarks.remove(&line);
        }
    }

    pub fn lines(&self) -> Vec<Line> {
        let numbers = self.chosen.iter().chain(&self.context).chain(self.remarks.keys());
        BTreeSet::from_iter(numbers).into_iter().map(|&number| self.line(number)).collect()
    }

    fn line(&self, number: usize) -> Line {
        let text = match self.remarks.get(&number) {
            Some(remark) => self.as_comment(remark),
            None if self.chosen.contains(&number) => code_on(self.outline, number),
            None => shorten(&code_on(self.outline, number), CONTEXT_CHARS),
        };
        Line {
            number,
            indentation: self.outline.text().indentation(number).len(),
            text,
            is_open: false,
            rank: self.code.partition_point(|&code| code <= number),
            removed_above: Vec::new(),
        }
    }

    /// How a line that is no longer there is shown.
    pub fn removal(&self, before: &Outline, line: usize) -> String {
        self.as_comment(&format!("removed: {}", shorten(&code_on(before, line), MAX_REMARK_CHARS)))
    }

    fn as_comment(&self, words: &str) -> String {
        format!("{} {words}", if self.outline.language.indented { "#" } else { "//" })
    }
}

fn code_on(outline: &Outline, line: usize) -> String {
    tightened(masked(outline.text(), outline.text().line_span(line)).trim())
}

fn assigned_name(line: &str) -> Option<&str> {
    let (target, _) = line.split_once(" = ").or_else(|| line.split_once(" := "))?;
    let untyped = target.split(": ").next()?;
    untyped.rsplit(|c| !is_word_char(c)).next().filter(|name| !name.is_empty())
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
    let mut seen = HashSet::new();
    for line in lines.iter_mut().filter(|line| line.text.len() > 4 * END_CHARS) {
        if !seen.insert(line.text.clone()) {
            line.is_open = false;
            let text = &line.text;
            line.text = format!(
                "{}…{}",
                &text[..text.floor_char_boundary(END_CHARS)],
                &text[text.floor_char_boundary(text.len() - 2 * END_CHARS)..]
            );
        }
    }
}

/// The lines as the model reads them: one blank for each level, and `...` at gaps.
pub fn render(path: &str, lines: &[Line]) -> String {
    let levels: BTreeSet<_> = lines.iter().map(|line| line.indentation).collect();
    let mut rendered = format!("File {path}");
    for (index, line) in lines.iter().enumerate() {
        if index > 0 && line.rank > lines[index - 1].rank + 1 {
            rendered += "\n...";
        }
        let indentation = " ".repeat(levels.range(..line.indentation).count());
        for text in line.removed_above.iter().chain([&line.text]) {
            rendered += &format!("\n{indentation}{text}");
        }
    }
    rendered
}
