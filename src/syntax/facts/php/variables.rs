//! What one PHP function does with its variables, in whatever order.

use std::collections::{HashMap, HashSet};

use mago_syntax::cst::{
    AssignmentOperator, BinaryOperator, DirectVariable, Expression, FunctionCall, Node,
    UnaryPrefixOperator, Variable,
};

use super::definitions::Declaration;
use super::{span_of, text};
use crate::base::text::{Span, listed};

const PREDEFINED: &str = "$this $GLOBALS $_GET $_POST $_REQUEST $_COOKIE $_SERVER $_FILES \
    $_SESSION $_ENV $http_response_header $php_errormsg";
const DEFINING_ANY: &str = "extract parse_str mb_parse_str";
const TESTING_THE_TYPE: &str = "is_a is_subclass_of is_callable method_exists get_class";

#[derive(Clone, Copy, PartialEq)]
enum Handling {
    Read,
    Write,
    /// As by `isset`.
    Test,
}

#[derive(Default)]
pub(super) struct Variables<'a, 'arena> {
    pub assignments: Vec<(String, &'a Expression<'arena>)>,
    reads: Vec<(String, Span)>,
    writes: HashMap<String, usize>,
    tested: HashSet<String>,
    /// A callee may take one of these by reference, and so define it.
    passed: HashSet<String>,
    narrowed: HashSet<String>,
    /// Whether it may define variables that it does not name.
    is_open: bool,
}

impl<'a, 'arena> Variables<'a, 'arena> {
    pub fn of(function: Node<'a, 'arena>) -> Self {
        let mut variables = Self::default();
        function.visit_children(|child| variables.visit(child, Handling::Read));
        variables
    }

    /// Each with its place, and whether that is in doubt.
    pub fn undefined(&self) -> impl Iterator<Item = (&String, Span, bool)> {
        let is_undefined = |name: &String| {
            !self.is_open
                && !self.writes.contains_key(name)
                && !self.tested.contains(name)
                && !listed(PREDEFINED, name)
        };
        let reads = self.reads.iter().filter(move |(name, _)| is_undefined(name));
        reads.map(|(name, span)| (name, span.clone(), self.passed.contains(name)))
    }

    pub fn keeps_its_type(&self, name: &str) -> bool {
        !self.is_open && self.writes.get(name) == Some(&1) && !self.narrowed.contains(name)
    }

    fn visit(&mut self, node: Node<'a, 'arena>, mut handling: Handling) {
        use Handling::{Read, Test, Write};
        match node {
            Node::DirectVariable(variable) => return self.note(variable, handling),
            Node::Closure(closure) => {
                for taken in closure.use_clause.iter().flat_map(|it| it.variables.iter()) {
                    self.note(
                        &taken.variable,
                        if taken.ampersand.is_some() { Write } else { Read },
                    );
                }
                return;
            }
            Node::Function(_) => return,
            Node::Assignment(it) => {
                if let (Some(name), AssignmentOperator::Assign(_)) = (name_of(it.lhs), &it.operator)
                {
                    self.assignments.push((name, it.rhs));
                }
                self.visit(Node::Expression(it.lhs), Write);
                return self.visit(Node::Expression(it.rhs), Read);
            }
            Node::ArrayAccess(it) if handling == Write => {
                self.visit(Node::Expression(it.array), Write);
                return self.visit(Node::Expression(it.index), Read);
            }
            Node::PropertyAccess(_) if handling == Write => handling = Read,
            Node::StaticPropertyAccess(it) => return self.visit(Node::Expression(it.class), Read),
            Node::TryCatchClause(it) => it.variable.iter().for_each(|it| self.note(it, Write)),
            Node::Binary(it) => match it.operator {
                BinaryOperator::NullCoalesce(_) => {
                    self.visit(Node::Expression(it.lhs), Test);
                    return self.visit(Node::Expression(it.rhs), handling);
                }
                BinaryOperator::Instanceof(_) => self.narrowed.extend(name_of(it.lhs)),
                _ => {}
            },
            Node::UnaryPrefix(it) => match it.operator {
                UnaryPrefixOperator::ErrorControl(_) => handling = Test,
                UnaryPrefixOperator::Reference(_)
                | UnaryPrefixOperator::PreIncrement(_)
                | UnaryPrefixOperator::PreDecrement(_) => handling = Write,
                _ => {}
            },
            Node::FunctionLikeParameter(_)
            | Node::ClosureUseClause(_)
            | Node::ForeachTarget(_)
            | Node::Global(_)
            | Node::Static(_)
            | Node::UnaryPostfix(_) => handling = Write,
            Node::IssetConstruct(_) | Node::EmptyConstruct(_) | Node::Unset(_) => handling = Test,
            Node::IncludeConstruct(_)
            | Node::IncludeOnceConstruct(_)
            | Node::RequireConstruct(_)
            | Node::RequireOnceConstruct(_)
            | Node::EvalConstruct(_)
            | Node::IndirectVariable(_)
            | Node::NestedVariable(_) => self.is_open = true,
            Node::FunctionCall(call) => self.note_call(call),
            Node::PositionalArgument(it) => self.passed.extend(array_name_of(it.value)),
            Node::NamedArgument(it) => self.passed.extend(array_name_of(it.value)),
            _ if Declaration::at(node).is_some() => return,
            _ => {}
        }
        node.visit_children(|child| self.visit(child, handling));
    }

    fn note(&mut self, variable: &DirectVariable, handling: Handling) {
        let name = text(variable.name);
        match handling {
            Handling::Read => self.reads.push((name, span_of(variable))),
            Handling::Write => *self.writes.entry(name).or_default() += 1,
            Handling::Test => _ = self.tested.insert(name),
        }
    }

    fn note_call(&mut self, call: &FunctionCall) {
        let Expression::Identifier(name) = call.function else { return };
        let name = text(name.last_segment()).to_lowercase();
        let mut arguments = call.argument_list.arguments.iter();
        self.is_open |= listed(DEFINING_ANY, &name);
        if listed(TESTING_THE_TYPE, &name) {
            self.narrowed.extend(arguments.next().and_then(|it| name_of(it.value())));
        }
    }
}

fn name_of(expression: &Expression) -> Option<String> {
    match expression {
        Expression::Variable(Variable::Direct(variable)) => Some(text(variable.name)),
        _ => None,
    }
}

/// The variable of `$a` or `$a['b']`.
fn array_name_of(expression: &Expression) -> Option<String> {
    match expression {
        Expression::ArrayAccess(it) => array_name_of(it.array),
        _ => name_of(expression),
    }
}
