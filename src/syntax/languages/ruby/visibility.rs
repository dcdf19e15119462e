//! Ruby hides a declaration by calling a method: above it, around it, or later with its name.

use super::callee;
use crate::syntax::tree::{Node, Role};

/// How many statements away such a call is looked for.
const MAX_DISTANCE: usize = 1_000;

/// `statement` is the method with any calls that wrap it.
pub(super) fn is_public_method(method: Node, statement: Node) -> bool {
    if is_marked_nodoc(method) {
        return false;
    }
    let name = method.field("name").map(Node::bytes).unwrap_or_default();
    if let Some(public) = set_later(method, statement, name) {
        return public;
    }
    for wrapper in method.ancestors().take_while(|outer| statement.contains(*outer)) {
        if let Some(public) = of_instance_methods(wrapper).or(of_class_methods(wrapper)) {
            return public;
        }
    }
    // A bare `private` does not reach `def self.name`.
    method.kind() == "singleton_method" || is_in_public_section(statement)
}

pub(super) fn is_public_constant(declaration: Node) -> bool {
    let name = declaration.field("name").map(Node::bytes).unwrap_or_default();
    !is_marked_nodoc(declaration) && last_word(declaration, name, of_constants).unwrap_or(true)
}

/// RDoc's way to leave something out of the documentation on purpose.
fn is_marked_nodoc(declaration: Node) -> bool {
    let first_line = declaration.bytes().split(|&byte| byte == b'\n').next().unwrap_or_default();
    memchr::memmem::find(first_line, b":nodoc:").is_some()
}

/// What a later call that names a method makes of it.
fn set_later(method: Node, statement: Node, name: &[u8]) -> Option<bool> {
    if method.kind() == "singleton_method" {
        return last_word(statement, name, of_class_methods)
            .or_else(|| set_in_singleton_class(statement, name));
    }
    let singleton_class = statement.ancestors().nth(1).filter(|it| it.kind() == "singleton_class");
    let outside = singleton_class.and_then(|class| last_word(class, name, of_class_methods));
    outside.or_else(|| last_word(statement, name, of_instance_methods))
}

/// As by `class << self; private :name; end`.
fn set_in_singleton_class(statement: Node, name: &[u8]) -> Option<bool> {
    let classes = later(statement).filter(|it| it.kind() == "singleton_class");
    let members = classes.filter_map(|class| class.field("body")).flat_map(Node::children);
    members.filter_map(|call| said_of(name, call, of_instance_methods)).last()
}

fn is_in_public_section(statement: Node) -> bool {
    // A `def` inside an `if` is in the section of that `if`.
    let branches = statement.ancestors().take_while(|outer| {
        matches!(outer.role(), Role::Block | Role::Branch) || outer.kind() == "else"
    });
    let member = branches.last().unwrap_or(statement);
    let earlier = member.earlier_siblings().take(MAX_DISTANCE);
    earlier.filter(|call| arguments(*call).next().is_none()).find_map(of_instance_methods)
        != Some(false)
}

/// Whether a call makes something public or hides it; `None` for any other call.
type Effect = fn(Node) -> Option<bool>;

fn of_instance_methods(call: Node) -> Option<bool> {
    match callee(call) {
        b"public" | b"module_function" => Some(true),
        b"private" | b"protected" => Some(false),
        _ => None,
    }
}

fn of_class_methods(call: Node) -> Option<bool> {
    match callee(call) {
        b"public_class_method" => Some(true),
        b"private_class_method" => Some(false),
        _ => None,
    }
}

fn of_constants(call: Node) -> Option<bool> {
    match callee(call) {
        b"public_constant" => Some(true),
        b"private_constant" => Some(false),
        _ => None,
    }
}

/// The effect of the last call after a statement that gives a name.
fn last_word(statement: Node, name: &[u8], effect: Effect) -> Option<bool> {
    later(statement).filter_map(|call| said_of(name, call, effect)).last()
}

fn said_of(name: &[u8], call: Node, effect: Effect) -> Option<bool> {
    let public = effect(call)?;
    let given = arguments(call).filter(|argument| argument.role() != Role::Declaration);
    let mut words = given.flat_map(Node::subtree).filter_map(|part| match part.kind() {
        "simple_symbol" => part.bytes().strip_prefix(b":"),
        "string_content" => Some(part.bytes()),
        _ => None,
    });
    words.any(|word| word == name).then_some(public)
}

fn later(statement: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(statement.next_operand(), |it| it.next_operand()).take(MAX_DISTANCE)
}

fn arguments(call: Node) -> impl Iterator<Item = Node> {
    call.field("arguments").into_iter().flat_map(Node::operands)
}
