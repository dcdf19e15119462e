//! The parameters and variables of one function, or of a file's top level.

use super::expressions::{binding, chain, is_name};
use super::tree::{Node, Role};

/// How far back an assignment or a test is looked for.
const MAX_NODES_BACK: usize = 3_000;
const APPENDING: [&[u8]; 2] = [b".=", b"+="];

pub struct Scope<'a> {
    function: Option<Node<'a>>,
}

impl<'a> Scope<'a> {
    pub fn around(place: Node<'a>) -> Self {
        Self { function: place.ancestors().find(|outer| is_function(*outer)) }
    }

    /// The nodes of the function before a place, nearest first.
    pub fn before(&self, place: Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let function = self.function;
        let is_inside = move |node: &Node| function.is_none_or(|it| it.contains(*node));
        place.preceding().take(MAX_NODES_BACK).take_while(is_inside)
    }

    pub fn last_assignment(&self, name: &str, place: Node<'a>) -> Option<Node<'a>> {
        self.before(place).find_map(|node| self.assigned(node, name, place))
    }

    /// The value, if a node gives one to a variable before a place.
    fn assigned(&self, node: Node<'a>, name: &str, place: Node) -> Option<Node<'a>> {
        if !matches!(node.role(), Role::Assignment | Role::Declaration) || node.contains(place) {
            return None;
        }
        let (target, value) = binding(node)?;
        if !gives_value_to(target, name) || self.is_parameter_list(node.parent()?) {
            return None;
        }
        // What another function does to a variable of that name is its own affair.
        let owner = node.ancestors().find(|outer| is_function(*outer));
        owner.is_none_or(|owner| owner.contains(place)).then_some(value)
    }

    /// The value last given to a variable, and then those appended to it.
    pub fn parts_of(&self, variable: Node<'a>, place: Node<'a>) -> Vec<Node<'a>> {
        let mut parts = Vec::new();
        if !is_name(variable) {
            return parts;
        }
        for node in self.before(place) {
            let appends = node.children().nth(1).is_some_and(|it| APPENDING.contains(&it.bytes()));
            if appends && node.field("left").is_some_and(|it| it.bytes() == variable.bytes()) {
                parts.extend(node.field("right"));
            } else if let Some(value) = self.assigned(node, &variable.text(), place) {
                parts.push(value);
                parts.reverse();
                return parts;
            }
        }
        Vec::new()
    }

    fn is_parameter_list(&self, node: Node) -> bool {
        self.function.and_then(|function| function.field("parameters")) == Some(node)
    }

    pub fn parameter(&self, name: &str) -> Option<Node<'a>> {
        let declares = |parameter: &Node| {
            let mut parts = parameter.subtree().take_while(|part| part.bytes() != b"=");
            parts.any(|part| part.bytes() == name.as_bytes())
        };
        self.function?.field("parameters")?.operands().find(declares)
    }
}

fn is_function(node: Node) -> bool {
    matches!(node.role(), Role::Declaration | Role::Closure) && node.field("body").is_some()
}

/// Whether the target of an assignment is a variable, or takes it apart as `{ a, b }` does.
fn gives_value_to(target: Node, name: &str) -> bool {
    let is_it = |node: Node| node.bytes() == name.as_bytes();
    is_it(target) || (chain(target).is_none() && target.operands().any(is_it))
}
