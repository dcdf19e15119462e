//! A variable in a command that a shell will read.

use super::injection;
use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity, quoted};
use crate::syntax::flow::{Flow, Origin};
use crate::syntax::idioms::{Danger, Sink};
use crate::syntax::outline::Outline;
use crate::syntax::strings::Piece;

pub static RULE: Rule = Rule {
    id: "shell-injection",
    check: Check::Review,
    severity: Severity::Serious,
    languages: PARSED,
    page: include_str!("../../docs/rules/shell-injection.md"),
    finder: Finder::Parser(find),
};

fn find(context: &Context) -> Vec<Fault> {
    injection::each_input(context.outline, Danger::Shell, pasted_value)
}

fn pasted_value(command: &[Piece], _: &Sink, flow: &Flow, outline: &Outline) -> Option<Fault> {
    let first = command.iter().find(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
    let opens_with_program = matches!(first?, Piece::Text(_));
    for piece in command {
        let Piece::Value(value, span) = piece else { continue };
        let is_unsafe = match flow.origin(*value) {
            Origin::Request => true,
            // Where the program itself is a variable, the caller is trusted with the whole command.
            Origin::Parameter => opens_with_program,
            Origin::Elsewhere => false,
        };
        if is_unsafe {
            let code = quoted(outline, span.clone());
            let message = format!("{code} is pasted into a shell command without quoting");
            return Some(Fault { span: span.clone(), ..Fault::on(*value, message) });
        }
    }
    None
}
