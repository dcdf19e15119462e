//! YAML, with any number of documents and any tags.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StructureStyle};

use super::{Format, Nature, Reading, error_at, readable};
use crate::base::text::{Span, Text, shorten};
use crate::syntax::comments::Dialect;
use crate::syntax::errors::SyntaxError;
use crate::syntax::language::Language;

pub static YAML: Language = Language {
    name: "YAML",
    extensions: "yaml yml",
    format: Some(&Format::new(Nature::Data, read)),
    syntax_errors: super::errors_unless_template,
    dialect: Dialect { has_settings: true, ..Dialect::COMMON },
    ..Language::PLAIN
};

/// It may stand more than once in a mapping.
const MERGE_KEY: &str = "<<";
const MAX_KEY_CHARS: usize = 40;

fn read(path: &Path, text: &Text) -> Reading {
    let mark = text.line_start(1);
    let source = &readable(text)[mark..];
    let options = granit_parser::options! { max_buffered_comment_events: usize::MAX };
    // Cirrus CI has each task under the same key.
    let may_repeat_keys = path.file_stem().is_some_and(|stem| stem == ".cirrus");
    let (mut reading, mut keys, mut done) = (Reading::default(), Keys::default(), 0);
    for next in Parser::new_from_str_with_options(source, options) {
        let (event, span) = match next {
            Ok((event, span)) => (event, span.byte_range().unwrap_or_default()),
            Err(error) => {
                // Nesting past the parser's own limit is no fault of the file's.
                if *error.kind() != ErrorKind::RecursionLimitExceeded {
                    let offset = mark + error.marker().byte_offset().unwrap_or_default();
                    reading.error = Some(error_at(text, offset, &error.info()));
                }
                reading.guess_comments(text, done, "#");
                break;
            }
        };
        let span = mark + span.start..mark + span.end;
        done = done.max(span.end);
        if matches!(event, Event::Comment { .. }) {
            reading.comments.push(span);
        } else if reading.error.is_some() {
            continue;
        } else if is_indented_by_tab(text, &event, &span) {
            reading.error = Some(error_at(text, span.start, "a tab cannot indent a line"));
        } else if keys.is_repeated_by(event) && !may_repeat_keys {
            reading.error = Some(repeated_key(text, span));
        }
    }
    reading.comments.sort_by_key(|comment| comment.start);
    reading
}

/// The parser lets this pass on a document's first line, where others refuse it.
fn is_indented_by_tab(text: &Text, event: &Event, span: &Span) -> bool {
    matches!(event, Event::MappingStart { style: StructureStyle::Block, .. })
        && text.before_on_line(span.start).starts_with(b"\t")
}

fn repeated_key(text: &Text, key: Span) -> SyntaxError {
    let name = shorten(&text.slice(key.clone()), MAX_KEY_CHARS);
    (key, format!("the key `{name}` is already in this mapping"))
}

/// The open collections: `None` for a sequence.
#[derive(Default)]
struct Keys<'a>(Vec<Option<Mapping<'a>>>);

#[derive(Default)]
struct Mapping<'a> {
    /// Each with whether it is plain, where that matters: `1` and `"1"` are two keys.
    keys: HashSet<(Cow<'a, str>, bool)>,
    awaits_value: bool,
}

impl<'a> Keys<'a> {
    /// Follows the events, and tells whether this one is a key that its mapping surely has.
    fn is_repeated_by(&mut self, event: Event<'a>) -> bool {
        let is_key = event.is_node() && self.take_turn();
        match event {
            Event::MappingStart { .. } => self.0.push(Some(Mapping::default())),
            Event::SequenceStart { .. } => self.0.push(None),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => _ = self.0.pop(),
            Event::Scalar { value, style, tag: None, .. } if is_key && value != MERGE_KEY => {
                let Some(Some(mapping)) = self.0.last_mut() else { return false };
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let may_be_no_string = is_plain && !is_surely_a_string(&value);
                return !mapping.keys.insert((value, may_be_no_string));
            }
            _ => {}
        }
        false
    }

    /// Whether the next node is a key.
    fn take_turn(&mut self) -> bool {
        let Some(Some(mapping)) = self.0.last_mut() else { return false };
        mapping.awaits_value = !mapping.awaits_value;
        mapping.awaits_value
    }
}

fn is_surely_a_string(plain: &str) -> bool {
    const CONSTANTS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    plain.starts_with(char::is_alphabetic)
        && !CONSTANTS.iter().any(|constant| plain.eq_ignore_ascii_case(constant))
}
