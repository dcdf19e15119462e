//! A settings file that is edited in place, so that every byte around an edit stays.

use std::path::Path;

use anyhow::{Context, Result, bail};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::Serialize;
use serde_json::Value;

use crate::base::files;
use crate::base::text::{Span, Text, is_utf16, without_mark};

#[derive(Clone, PartialEq)]
pub struct Document {
    bytes: Vec<u8>,
}

/// An object or an array, with the span of each of its members.
struct Container {
    span: Span,
    members: Vec<Span>,
}

impl Document {
    /// `None` if there is no such file. What the client could not read is refused.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let bytes = match files::read(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            other => other.with_context(|| format!("cannot read {}", path.display()))?,
        };
        Self::parse(bytes).map(Some).with_context(|| path.display().to_string())
    }

    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        if is_utf16(&bytes) {
            bail!("the file is UTF-16; save it as UTF-8");
        }
        let document = Self { bytes };
        if !document.is_blank()
            && !serde_json::from_str::<Value>(&document.text())
                .context("not valid JSON")?
                .is_object()
        {
            bail!("not a JSON object");
        }
        Ok(document)
    }

    pub fn empty() -> Self {
        Self { bytes: Vec::new() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap_or_else(|_| Value::Object(Default::default()))
    }

    /// Adds a last member to the object (with a key) or the array at a path of keys and indices.
    pub fn append(&mut self, path: &[&str], key: Option<&str>, value: &Value) -> Result<()> {
        if self.is_blank() {
            self.bytes.truncate(self.bytes.len() - without_mark(&self.bytes).len());
            self.bytes.extend(b"{}\n");
        }
        let Container { span, members } = self.container(path)?;
        let text = Text::new(&*self.bytes);
        let indentation = |offset: usize| {
            String::from_utf8_lossy(text.indentation(text.line_of(offset))).into_owned()
        };
        let top = self.container(&[])?;
        let is_on_one_line = |span: &Span, members: &[Span]| {
            members.last().is_some_and(|last| text.line_of(last.start) == text.line_of(span.start))
        };
        let unit = top
            .members
            .first()
            .map(|first| indentation(first.start))
            .filter(|unit| !unit.is_empty())
            .unwrap_or("  ".into());
        let (outer, newline) = (indentation(span.start), text.line_ending(1));
        let inner = members.last().map_or(format!("{outer}{unit}"), |last| indentation(last.start));
        let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let laid_out =
            format!("\n{key}{}", pretty(value, &unit)?).replace('\n', &format!("{newline}{inner}"));
        let (at, addition) = match members.last() {
            Some(last) if is_on_one_line(&span, &members) => {
                (last.end..last.end, format!(", {key}{value}"))
            }
            Some(last) => (last.end..last.end, format!(",{laid_out}")),
            None if is_on_one_line(&top.span, &top.members) => {
                (span.start + 1..span.end - 1, format!("{key}{value}"))
            }
            None => (span.start + 1..span.end - 1, format!("{laid_out}{newline}{outer}")),
        };
        self.bytes.splice(at, addition.into_bytes());
        Ok(())
    }

    /// Takes out the member at a path, with the comma and the blanks that [`Self::append`] would
    /// put before it.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let Container { span, members } = self.container(&path[..path.len() - 1])?;
        let end = self.locate(path, |value| Some(value.end()))?;
        let index =
            members.iter().position(|member| member.end == end).context("no such member")?;
        let gone = match (index.checked_sub(1), members.get(1)) {
            (Some(previous), _) => members[previous].end..end,
            (None, Some(next)) => members[0].start..next.start,
            (None, None) => span.start + 1..span.end - 1,
        };
        self.bytes.drain(gone);
        Ok(())
    }

    /// Replaces the value at a path.
    pub fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        let span = self.locate(path, |value| Some(value.start()..value.end()))?;
        self.bytes.splice(span, value.to_string().into_bytes());
        Ok(())
    }

    fn is_blank(&self) -> bool {
        without_mark(&self.bytes).trim_ascii().is_empty()
    }

    /// The bytes as text with the same offsets.
    fn text(&self) -> String {
        let content = without_mark(&self.bytes);
        let chunks = content
            .utf8_chunks()
            .map(|chunk| format!("{}{}", chunk.valid(), "?".repeat(chunk.invalid().len())));
        std::iter::once(" ".repeat(self.bytes.len() - content.len())).chain(chunks).collect()
    }

    fn container(&self, path: &[&str]) -> Result<Container> {
        self.locate(path, |value| {
            let members = match value {
                ast::Value::Object(object) => {
                    object.properties.iter().map(|member| member.start()..member.end()).collect()
                }
                ast::Value::Array(array) => {
                    array.elements.iter().map(|member| member.start()..member.end()).collect()
                }
                _ => return None,
            };
            Some(Container { span: value.start()..value.end(), members })
        })
    }

    fn locate<T>(&self, path: &[&str], read: impl FnOnce(&ast::Value) -> Option<T>) -> Result<T> {
        let text = self.text();
        let root =
            jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default())?.value;
        let found = path.iter().fold(root.as_ref(), |value, step| match value? {
            // Of two equal keys, the client reads the later.
            ast::Value::Object(object) => object
                .properties
                .iter()
                .rfind(|member| member.name.as_str() == *step)
                .map(|member| &member.value),
            ast::Value::Array(array) => array.elements.get(step.parse::<usize>().ok()?),
            _ => None,
        });
        found.and_then(read).with_context(|| {
            format!("`{}` does not have the form that Claude Code expects", path.join("."))
        })
    }
}

fn pretty(value: &Value, unit: &str) -> Result<String> {
    let formatter = serde_json::ser::PrettyFormatter::with_indent(unit.as_bytes());
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    value.serialize(&mut serializer)?;
    Ok(String::from_utf8(serializer.into_inner())?)
}
