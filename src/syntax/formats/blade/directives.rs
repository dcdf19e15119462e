//! Which of Blade's directives open, divide and close a block.

use std::collections::HashSet;

use crate::base::text::{Span, Text, listed};
use crate::syntax::formats::blocks::{Step, Tag, entry};
use crate::syntax::formats::indentation_at;

/// All of these become PHP's `if`, so that any one's end closes any other.
const CONDITIONS: &str =
    "if unless isset empty can cannot canany env error hassection sectionmissing hasstack";
/// The same, with no need of arguments.
const BARE_CONDITIONS: &str = "auth guest production once";
const LOOPS: &str = "for foreach forelse while switch";
/// These collect output while the template runs, and so need not nest with the blocks above.
const BUFFERS: &str = "section push prepend pushonce prependonce pushif component fragment";
/// A second argument is the content of these, which then have no end.
const SHORT_BUFFERS: &str = "section push prepend";
const SECTION_ENDS: &str = "stop show append overwrite";
/// Laravel's other directives with arguments.
const CALLS: &str = "elseif case break continue extends include includeif includewhen \
    includeunless includefirst each yield stack inject json js class style checked selected \
    disabled readonly required props aware method lang choice vite use php unset dd dump slot";
/// What else opens no block: more of Laravel's and Livewire's, and the rules of CSS.
const INERT: &str = "else default csrf parent livewire livewirestyles livewirescripts media import \
    keyframes font supports layer apply tailwind page charset container";

pub(super) struct Directive {
    pub span: Span,
    /// In lower case, since Blade ignores case.
    pub name: String,
    /// How many it has, if it has a list of them.
    pub arguments: Option<usize>,
}

/// Whether what follows the name in parentheses is known to be PHP.
pub(super) fn takes_php(name: &str) -> bool {
    [CONDITIONS, BARE_CONDITIONS, LOOPS, BUFFERS, CALLS].iter().any(|list| listed(list, name))
}

/// The tags of PHP's control structures, and those of the buffers.
pub(super) fn tags(text: &Text, directives: &[Directive]) -> [Vec<Tag>; 2] {
    let names: HashSet<_> = directives.iter().map(|directive| &*directive.name).collect();
    let (mut controls, mut buffers) = (Vec::new(), Vec::new());
    // A project's own condition may have an `@else`, and may end with `@endif`.
    let (mut has_own_block, mut has_own_opener) = (false, false);
    for directive in directives {
        let tag = |step, may_be_foreign| {
            let (span, label) = (directive.span.clone(), text.slice(directive.span.clone()));
            Tag { span, label: label.into_owned(), step, may_be_foreign }
        };
        if let Some(step) = control_step(directive) {
            let may_be_foreign = match step {
                Step::Divide(_) => has_own_block || has_own_opener,
                Step::Close(_) => has_own_opener && directive.name == "endif",
                Step::Open(_) => false,
            };
            controls.push(tag(step, may_be_foreign));
        } else if let Some(step) = buffer_step(directive) {
            // As a word in prose, `@show` may be somebody's handle.
            buffers.push(tag(step, listed(SECTION_ENDS, &directive.name)));
        } else if is_unknown(&directive.name) {
            let has_end = names.contains(&*format!("end{}", directive.name));
            has_own_block |= has_end;
            has_own_opener = has_own_opener || (!has_end && may_open_a_block(text, directive));
        }
    }
    [controls, buffers]
}

fn is_unknown(name: &str) -> bool {
    !takes_php(name) && !listed(INERT, name) && !name.starts_with("end")
}

/// Tells a condition from a directive such as `@icon('star')`, by the layout of what follows.
fn may_open_a_block(text: &Text, directive: &Directive) -> bool {
    const MAX_LINE_BYTES: usize = 300;
    const MAX_BLANK_LINES: usize = 3;
    let line = text.line_of(directive.span.start);
    let rest = &text.bytes()[directive.span.end..text.line_start(line + 1)];
    let rest = String::from_utf8_lossy(&rest[..rest.len().min(MAX_LINE_BYTES)]);
    if rest.contains("@endif") || rest.contains("@else") {
        return true;
    }
    let own = indentation_at(text, directive.span.start);
    let mut below = (line + 1..=text.line_count()).take(MAX_BLANK_LINES + 1);
    let next = below.find_map(|line| Some(text.line_span(line)).filter(|span| !span.is_empty()));
    let opens_its_line = text.before_on_line(directive.span.start).len() == own;
    // In a template without indentation the layout says nothing.
    opens_its_line && (own == 0 || next.is_some_and(|next| indentation_at(text, next.end) > own))
}

fn is_condition(name: &str) -> bool {
    listed(CONDITIONS, name) || listed(BARE_CONDITIONS, name)
}

fn control_step(Directive { name, arguments, .. }: &Directive) -> Option<Step> {
    if let Some(opener) = name.strip_prefix("end") {
        return match opener {
            "forelse" => Some(Step::Close("forelse")),
            _ if is_condition(opener) => Some(Step::Close("if")),
            _ => entry(LOOPS, opener).map(Step::Close),
        };
    }
    match (&**name, arguments) {
        ("else", _) | ("elseif", Some(_)) => Some(Step::Divide("if forelse")),
        ("empty", None) => Some(Step::Divide("forelse")),
        (_, None) if !listed(BARE_CONDITIONS, name) => None,
        _ if is_condition(name) => Some(Step::Open("if")),
        _ => entry(LOOPS, name).map(Step::Open),
    }
}

fn buffer_step(Directive { name, arguments, .. }: &Directive) -> Option<Step> {
    if listed(SECTION_ENDS, name) {
        return Some(Step::Close("section"));
    }
    if let Some(opener) = name.strip_prefix("end") {
        return entry(BUFFERS, opener).map(Step::Close);
    }
    if (*arguments)? > 1 && listed(SHORT_BUFFERS, name) {
        return None;
    }
    entry(BUFFERS, name).map(Step::Open)
}
