//! How each language spells what the bug rules ask about. What a language leaves out, it has not.

pub mod csharp;
pub mod go;
pub mod java;
pub mod php;
pub mod python;
pub mod ruby;
pub mod rust;
pub mod script;

use super::expressions::{arguments, callee, is_name, operator, unwrapped};
use super::language::Declared;
use super::templates::Template;
use super::tree::{Node, Role};
use crate::base::text::listed;

/// Each list is blank-separated.
pub struct Idioms {
    /// Reads a node whose role is `Loop`.
    pub inclusive_loop: for<'a> fn(Node<'a>) -> Option<InclusiveLoop<'a>>,
    /// How the length of `_` is written.
    pub lengths: &'static str,
    /// Reads a node whose role is `Catch`.
    pub handler: for<'a> fn(Node<'a>) -> Option<Handler<'a>>,
    /// The classes that nearly every error belongs to.
    pub broad_errors: &'static str,

    pub asynchrony: fn(&Declared, Node) -> Asynchrony,
    /// Whether an async function does nothing until it is awaited.
    pub lazy_async: bool,
    /// How a method calls another of the same object.
    pub own_receiver: &'static str,

    /// The calls that interpret an argument. `*name` has any receiver, or none.
    pub sink_calls: &'static [(Danger, &'static str)],
    /// The sinks that a call's name does not tell.
    pub other_sink: for<'a> fn(Node<'a>) -> Option<Sink<'a>>,
    /// How what a stranger sent is read, as the starts of [`super::expressions::chain`]s.
    pub request_data: &'static str,
    /// The functions and methods whose result is as dangerous as their text was.
    pub text_keepers: &'static str,
    /// The modules that such functions come from.
    pub text_modules: &'static str,
    /// Whether `a.b` calls a method.
    pub members_are_calls: bool,
    /// The functions and methods that test what a text holds.
    pub validators: &'static str,
    /// The types that can hold any text.
    pub text_types: &'static str,
    /// The node kinds whose value is that of one of their operands.
    pub choices: &'static str,
    /// The node kinds and the operators that join strings.
    pub joiners: &'static str,
    /// Reads a call or an operation that fills in a template.
    pub template: for<'a> fn(Node<'a>) -> Option<Template<'a>>,
    /// Whether a string keeps its values apart, for whoever takes it to bind them.
    pub binds_values: fn(Node) -> bool,

    /// How the name of a test starts, where that makes it one.
    pub test_prefix: &'static str,
    /// The functions that take a test's title and its body.
    pub test_calls: &'static str,
    /// The [`super::spellings`] that switch a test off, that switch all others off, and that only
    /// serve debugging.
    pub skipping: &'static str,
    pub focusing: &'static str,
    pub debugging: &'static str,
}

impl Idioms {
    pub const NONE: Self = Self {
        inclusive_loop: |_| None,
        lengths: "",
        handler: |_| None,
        broad_errors: "",
        asynchrony: |_, _| Asynchrony::None,
        lazy_async: false,
        own_receiver: "",
        sink_calls: &[],
        other_sink: |_| None,
        request_data: "",
        text_keepers: "",
        text_modules: "",
        members_are_calls: false,
        validators: "",
        text_types: "",
        choices: "",
        joiners: "",
        template: |_| None,
        binds_values: |_| false,
        test_prefix: "",
        test_calls: "",
        skipping: "",
        focusing: "",
        debugging: "",
    };

    /// The sink of one kind that a node is, if any.
    pub fn sink<'a>(&self, node: Node<'a>, danger: Danger) -> Option<Sink<'a>> {
        if let Some(sink) = (self.other_sink)(node) {
            return (sink.danger == danger).then_some(sink);
        }
        if node.role() != Role::Arguments {
            return None;
        }
        let (_, calls) = self.sink_calls.iter().find(|(listed, _)| *listed == danger)?;
        let call = node.parent()?;
        let (receiver, name) = callee(call)?;
        if !calls.split_ascii_whitespace().any(|entry| names_call(entry, &receiver, &name)) {
            return None;
        }
        // A connection or a context may come before a statement.
        let taken = if danger == Danger::Sql { 2 } else { 1 };
        Some(Sink { danger, name, place: call, inputs: arguments(call).take(taken).collect() })
    }
}

fn names_call(entry: &str, receiver: &str, name: &str) -> bool {
    let Some((wanted, end)) = entry.split_at_checked(entry.len().saturating_sub(name.len())) else {
        return false;
    };
    end.eq_ignore_ascii_case(name) && (wanted == "*" || wanted == receiver.trim_start_matches('\\'))
}

/// A loop whose counter takes the limit as its last value.
pub struct InclusiveLoop<'a> {
    pub counter: Node<'a>,
    pub limit: Node<'a>,
}

impl<'a> InclusiveLoop<'a> {
    /// Of a loop that runs while `counter <= limit`.
    fn by_condition(repetition: Node<'a>) -> Option<Self> {
        Self::by_comparison(repetition.field("condition")?)
    }

    fn by_comparison(condition: Node<'a>) -> Option<Self> {
        let condition = unwrapped(condition);
        let (counter, limit) = (condition.operands().next()?, condition.operands().last()?);
        (operator(condition)? == b"<=" && is_name(counter)).then_some(Self { counter, limit })
    }
}

/// The head of an exception handler.
pub struct Handler<'a> {
    /// Empty if it takes every error.
    pub classes: Vec<Node<'a>>,
    pub variable: Option<Node<'a>>,
    /// Whether a condition narrows it further.
    pub is_filtered: bool,
}

impl<'a> Handler<'a> {
    fn new(classes: impl IntoIterator<Item = Node<'a>>, variable: Option<Node<'a>>) -> Self {
        Self { classes: classes.into_iter().collect(), variable, is_filtered: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Asynchrony {
    None,
    /// A call gives something to await.
    Awaitable,
    /// The body is async, but a decorator may make anything of a call.
    Wrapped,
}

impl Asynchrony {
    /// Of an async function. `harmless` lists the decorators that leave it as it is.
    fn unless_decorated(declared: &Declared, harmless: &str) -> Self {
        let above = declared.outer.earlier_siblings();
        let above = above.take_while(|node| matches!(node.role(), Role::Decorator | Role::Comment));
        for decorator in declared.outer.children().chain(above) {
            if decorator.role() != Role::Decorator {
                continue;
            }
            let mut head = decorator.subtree().take_while(|part| part.bytes() != b"(");
            if !head.any(|part| part.is_leaf() && listed(harmless, &part.text())) {
                return Self::Wrapped;
            }
        }
        Self::Awaitable
    }
}

/// What a sink takes its input for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Danger {
    /// A whole statement.
    Sql,
    /// A condition or another part of a statement.
    SqlPart,
    Shell,
    Html,
    /// Source, or the path of a file to run.
    Code,
    SerializedObjects,
}

/// A place where text is interpreted.
pub struct Sink<'a> {
    pub danger: Danger,
    pub name: String,
    pub place: Node<'a>,
    pub inputs: Vec<Node<'a>>,
}

impl<'a> Sink<'a> {
    fn new(danger: Danger, name: &str, place: Node<'a>, input: Node<'a>) -> Self {
        Self { danger, name: name.to_owned(), place, inputs: vec![input] }
    }

    /// The command in a list of arguments such as `"sh", "-c", command`, given its `"-c"`.
    fn after_shell_flag(flag: Node<'a>) -> Option<Self> {
        if !is_shell_flag(flag) {
            return None;
        }
        let item = flag.ancestors().take_while(|outer| outer.span() == flag.span()).last();
        Some(Self::new(Danger::Shell, "sh", flag, item.unwrap_or(flag).next_operand()?))
    }
}

/// Whether a node is `"-c"`, and the string before it names a shell.
fn is_shell_flag(node: Node) -> bool {
    /// Brackets and a method's name may stand between the two.
    const MAX_NODES_BETWEEN: usize = 16;
    if node.role() != Role::String || !matches!(node.bytes(), b"\"-c\"" | b"'-c'") {
        return false;
    }
    let program = node.preceding().take(MAX_NODES_BETWEEN).find(|it| it.role() == Role::String);
    program.is_some_and(|program| {
        let path = program.text();
        let name = path.trim_matches(['"', '\'']).rsplit('/').next().unwrap_or_default();
        listed("sh bash dash zsh ksh", name)
    })
}

/// Whether a keyword is among a node's own tokens. A name that is spelled the same is not.
fn has_keyword(node: Node, keyword: &[u8]) -> bool {
    node.children().any(|child| !child.is_named() && child.bytes() == keyword)
}
