//! The blocks of Svelte's markup.

use super::SyntaxError;
use super::grammar::is_error;
use crate::syntax::outline::Outline;
use crate::syntax::tree::Role;

const BLOCKS: [(&str, &str); 5] = [
    ("{#if", "{/if"),
    ("{#each", "{/each"),
    ("{#await", "{/await"),
    ("{#key", "{/key"),
    ("{#snippet", "{/snippet"),
];

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    let mut errors = super::script::errors(outline);
    errors.extend(unpaired_block(outline));
    errors
}

/// The first block of markup that is opened or closed once too often, in a file that does not
/// parse.
fn unpaired_block(outline: &Outline) -> Option<SyntaxError> {
    outline.tree.nodes().find(is_error)?;
    let is_markup = |offset: usize| {
        let node = outline.tree.node_before(offset + 1);
        node.is_none_or(|node| {
            std::iter::once(node)
                .chain(node.ancestors())
                .all(|outer| !matches!(outer.role(), Role::Comment | Role::String))
        })
    };
    BLOCKS.iter().find_map(|&(opener, closer)| {
        let found = |mark: &'static str| {
            memchr::memmem::find_iter(outline.text().bytes(), mark)
                .filter(|&at| is_markup(at))
                .map(move |at| (at, mark))
        };
        let mut marks: Vec<_> = found(opener).chain(found(closer)).collect();
        marks.sort_unstable();
        let mut open = Vec::new();
        for (at, mark) in marks {
            if mark == opener {
                open.push(at);
            } else if open.pop().is_none() {
                return Some((at..at + closer.len(), format!("`{closer}}}` closes nothing")));
            }
        }
        open.pop().map(|at| (at..at + opener.len(), format!("`{opener}}}` is never closed")))
    })
}
