//! A variable in a command that a shell will read.

use super::nodes::{arguments, binding, callee, quoted};
use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity};
use super::strings::{Piece, is_raw, pieces, resolved};
use crate::base::text::listed;
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "shell-injection",
    check: Check::Review,
    severity: Severity::Serious,
    languages: PARSED,
    page: include_str!("../../docs/rules/shell-injection.md"),
    finder: Finder::Parser(find),
};

const SHELL_CALLS: &str =
    "system shell_exec passthru popen proc_open exec execsync getoutput getstatusoutput";

fn find(context: &Context) -> Vec<Fault> {
    context.each(Role::Call, shell)
}

fn shell(call: Node, outline: &Outline) -> Option<Fault> {
    let (receiver, name) = callee(call).filter(|_| !outline.is_test)?;
    let is_bare =
        receiver.is_empty() || listed(r"\ os. subprocess. child_process. cp. Kernel.", &receiver);
    let asks_for_shell = || {
        arguments(call).any(|argument| {
            binding(argument)
                .is_some_and(|(key, value)| key.bytes() == b"shell" && value.bytes() == b"True")
        })
    };
    let given: Vec<_> = arguments(call).take(4).collect();
    let command = match given.iter().position(|argument| argument.bytes() == b"\"-c\"") {
        Some(flag) if flag > 0 && given[flag - 1].text().ends_with("sh\"") => {
            *given.get(flag + 1)?
        }
        // Python's `exec` runs Python.
        _ if is_bare
            && listed(SHELL_CALLS, &name.to_lowercase())
            && !(name == "exec" && outline.language.indented) =>
        {
            *given.first()?
        }
        _ if asks_for_shell() => *given.first()?,
        _ => return None,
    };
    let pieces = pieces(resolved(command));
    // Where the program itself is a variable, the caller is trusted with the whole command.
    let opens_with_program = matches!(
        pieces.iter().find(|piece| !matches!(piece, Piece::Text(text) if text.is_empty())),
        Some(Piece::Text(_))
    );
    let value = pieces.iter().find_map(|piece| match piece {
        Piece::Value(value) if opens_with_program && is_raw(*value, call) => Some(*value),
        _ => None,
    })?;
    Some(Fault::on(
        value,
        format!("{} is pasted into a shell command without quoting", quoted(outline, value)),
    ))
}
