//! What the injection rules share: the text that reaches each sink.

use super::rule::{Fault, quoted};
use crate::syntax::flow::{Flow, Origin};
use crate::syntax::idioms::{Danger, Sink};
use crate::syntax::outline::Outline;
use crate::syntax::strings::Piece;

/// Judges the pieces of each input of each sink of a kind. A sink gets at most one fault.
pub(super) fn each_input(
    outline: &Outline,
    danger: Danger,
    judge: impl Fn(&[Piece], &Sink, &Flow, &Outline) -> Option<Fault>,
) -> Vec<Fault> {
    if outline.is_test {
        return Vec::new();
    }
    let idioms = outline.language.idioms;
    let mut faults = Vec::new();
    for sink in outline.tree.nodes().filter_map(|node| idioms.sink(node, danger)) {
        let flow = Flow::to(sink.place, idioms);
        let judged = |&input| judge(&flow.pieces(input), &sink, &flow, outline);
        faults.extend(sink.inputs.iter().find_map(judged));
    }
    faults
}

/// The sinks that request data reaches as it came. `harm` says what such a sink does with it.
pub(super) fn of_request_data(outline: &Outline, danger: Danger, harm: &str) -> Vec<Fault> {
    if !may_read_request(outline) {
        return Vec::new();
    }
    each_input(outline, danger, |pieces, sink, flow, outline| {
        pieces.iter().find_map(|piece| match piece {
            Piece::Value(value, span) if flow.origin(*value) == Origin::Request => {
                let (code, name) = (quoted(outline, span.clone()), &sink.name);
                let message = format!("{code} comes from the request, and `{name}` {harm}");
                Some(Fault::on(*value, message))
            }
            _ => None,
        })
    })
}

/// Spares most files the search for sinks.
fn may_read_request(outline: &Outline) -> bool {
    let sources = outline.language.idioms.request_data.split_ascii_whitespace();
    let mut roots: Vec<_> = sources.filter_map(|it| it.split(['.', '[', '(']).next()).collect();
    roots.dedup();
    roots.iter().any(|root| memchr::memmem::find(outline.text().bytes(), root.as_bytes()).is_some())
}
