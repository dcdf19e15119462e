//! The classes that docblocks give to properties, parameters and results.

use super::Walk;
use crate::base::text::listed;
use crate::syntax::facts::{Route, Start, Step};

impl<'a> Walk<'a, '_> {
    /// The docblock that ends just above an offset.
    pub(super) fn docblock_above(&self, offset: usize) -> Option<&'a str> {
        let above = self.code[..offset].trim_end().strip_suffix("*/")?;
        above.rsplit_once("/*")?.1.strip_prefix('*')
    }

    /// The object that a tag describes, as `@var Cart|null` does. A `variable` picks one of several
    /// tags.
    pub(super) fn documented(&self, offset: usize, tag: &str, variable: &str) -> Option<Route> {
        let mut tags = self.docblock_above(offset)?.split(tag).skip(1).map(str::split_whitespace);
        let mut words =
            tags.find(|it| variable.is_empty() || it.clone().nth(1) == Some(variable))?;
        let written = words.next()?.trim_start_matches('?');
        let written = written.trim_start_matches("null|").trim_end_matches("|null");
        let class = if listed("self static $this", written) {
            self.own_class()?
        } else if written.trim_start_matches('\\').starts_with(char::is_uppercase) {
            let name = self.in_full(written);
            Route::new(Start::Global { name, is_relative: false })
        } else {
            return None;
        };
        class.then(Step::Documented)
    }

    fn in_full(&self, written: &str) -> String {
        let (first, rest) = written.split_at(written.find('\\').unwrap_or(written.len()));
        match self.imports.get(first) {
            _ if first.is_empty() => written.to_owned(),
            Some(imported) => format!("\\{imported}{rest}"),
            None => format!("{}\\{written}", self.namespace),
        }
    }
}
