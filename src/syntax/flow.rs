//! Where a value comes from, as far as one function shows it.

use super::expressions::{
    Step, arguments, binding, callee, chain, innermost, is_literal, operator,
};
use super::idioms::Idioms;
use super::scope::Scope;
use super::strings::{self, Piece};
use super::tree::{Node, Role};
use crate::base::text::{is_word_char, listed};

/// How many expressions a value is followed through.
const MAX_HOPS: usize = 12;
/// The operators that give one of their operands.
const DEFAULTING: [&[u8]; 3] = [b"??", b"||", b"or"];
/// The operators that test their left operand against a list or a pattern.
const TESTING: [&[u8]; 4] = [b"in", b"not in", b"=~", b"!~"];
/// A project's own test of a value has one of these in its name.
const VALIDATING: [&str; 6] = ["valid", "check", "allow", "verif", "assert", "safe"];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub enum Origin {
    /// Computed, converted, tested or unknown.
    Elsewhere,
    /// Text that the caller supplies.
    Parameter,
    /// Text that a stranger sent.
    Request,
}

/// The code that runs before one place.
pub struct Flow<'a> {
    place: Node<'a>,
    scope: Scope<'a>,
    idioms: &'a Idioms,
}

impl<'a> Flow<'a> {
    pub fn to(place: Node<'a>, idioms: &'a Idioms) -> Self {
        Self { place, scope: Scope::around(place), idioms }
    }

    /// The pieces of a string. Those of a variable are what it was given, and what was added since.
    pub fn pieces(&self, expression: Node<'a>) -> Vec<Piece<'a>> {
        let direct = strings::pieces(expression, self.idioms);
        let [Piece::Value(variable, _)] = direct[..] else { return direct };
        let parts = self.scope.parts_of(variable, self.place);
        let is_built = |part: &Node<'a>| {
            strings::pieces(*part, self.idioms).iter().any(|it| matches!(it, Piece::Text(_)))
        };
        if !parts.iter().any(is_built) {
            return direct;
        }
        parts.into_iter().flat_map(|part| strings::pieces(part, self.idioms)).collect()
    }

    pub fn origin(&self, value: Node<'a>) -> Origin {
        let mut worst = Origin::Elsewhere;
        let mut pending = vec![value];
        for _ in 0..MAX_HOPS {
            let Some(value) = pending.pop().map(innermost) else { break };
            let mut sources = Vec::new();
            let origin = self.follow(value, &mut sources);
            if (origin > worst || !sources.is_empty()) && !self.is_tested(value) {
                worst = worst.max(origin);
                pending.append(&mut sources);
            }
        }
        worst
    }

    /// What an expression shows of its origin. Those that it takes its text from go to `sources`.
    fn follow(&self, value: Node<'a>, sources: &mut Vec<Node<'a>>) -> Origin {
        let is_choice = listed(self.idioms.choices, value.kind())
            || operator(value).is_some_and(|operator| DEFAULTING.contains(&operator));
        if is_choice {
            // Without a middle, as in `a ?: b`, the condition is a result too.
            let condition = value.field("condition");
            let has_middle = value.operands().count() > 2;
            sources.extend(value.operands().filter(|it| !has_middle || Some(*it) != condition));
            return Origin::Elsewhere;
        }
        let Some(steps) = chain(value) else { return Origin::Elsewhere };
        if self.reads_request(value, &steps) {
            return Origin::Request;
        }
        if self.is_text_keeping_function(value, &steps) {
            sources.extend(arguments(value).next());
            return Origin::Elsewhere;
        }
        let [Step::Name(name), rest @ ..] = &steps[..] else { return Origin::Elsewhere };
        if !self.keeps_text(rest) {
            return Origin::Elsewhere;
        }
        if let Some(assigned) = self.scope.last_assignment(name, value) {
            // A member of a variable may have been given another value since.
            if rest.is_empty() || self.scope.last_assignment(&value.text(), value).is_none() {
                sources.push(assigned);
            }
            return Origin::Elsewhere;
        }
        if self.is_text_parameter(name, rest) { Origin::Parameter } else { Origin::Elsewhere }
    }

    fn reads_request(&self, value: Node<'a>, steps: &[Step]) -> bool {
        // A lone `params` may be anything.
        if steps.len() < 2 {
            return false;
        }
        let mut spelled = String::new();
        for (index, step) in steps.iter().enumerate() {
            match step {
                Step::Name(name) if index == 0 => spelled += name,
                Step::Name(name) => spelled += &format!(".{name}"),
                Step::Call => spelled += "()",
                Step::Index(key) => spelled += &format!("[{key}]"),
            }
            if listed(self.idioms.request_data, &spelled) {
                // As in Flask's `get("page", type=int)`.
                let is_converted = arguments(value).any(|it| it.bytes().starts_with(b"type="));
                return self.keeps_text(&steps[index + 1..])
                    && !is_converted
                    && !self.is_overwritten(value, &steps[0]);
            }
        }
        false
    }

    /// Whether the code has put something else where the request's data was.
    fn is_overwritten(&self, value: Node<'a>, root: &Step) -> bool {
        let is_local = |name: &str| {
            self.scope.last_assignment(name, value).is_some()
                || (listed(self.idioms.request_data, name) && self.scope.parameter(name).is_some())
        };
        matches!(root, Step::Name(name) if listed(self.idioms.request_data, name) && is_local(name))
            || self.scope.last_assignment(&value.text(), value).is_some()
    }

    /// As in `trim(text)` or `strings.TrimSpace(text)`.
    fn is_text_keeping_function(&self, call: Node, steps: &[Step]) -> bool {
        let name = match steps {
            [Step::Name(name), Step::Call] => name,
            [Step::Name(module), Step::Name(name), Step::Call]
                if listed(self.idioms.text_modules, module) =>
            {
                name
            }
            _ => return false,
        };
        call.role() == Role::Call && listed(self.idioms.text_keepers, name)
    }

    /// Whether members, indexes and calls lead from text to the same text.
    fn keeps_text(&self, steps: &[Step]) -> bool {
        steps.iter().enumerate().all(|(index, step)| match step {
            Step::Name(name) if steps.get(index + 1) == Some(&Step::Call) => {
                listed(self.idioms.text_keepers, name)
            }
            Step::Name(name) if self.idioms.members_are_calls => {
                listed(self.idioms.text_keepers, name)
            }
            Step::Name(name) => name != "length",
            Step::Call => index > 0,
            Step::Index(_) => true,
        })
    }

    /// Whether the function has looked at what a value holds before it uses it.
    fn is_tested(&self, value: Node<'a>) -> bool {
        let is_same = |node: &Node| *node != value && node.bytes() == value.bytes();
        self.scope.before(self.place).filter(is_same).any(|usage| self.tests(usage))
    }

    fn tests(&self, usage: Node) -> bool {
        let mut outers = usage.ancestors().skip_while(|outer| outer.span() == usage.span());
        let Some(outer) = outers.next() else { return false };
        if let Some(operator) = operator(outer) {
            return TESTING.contains(&operator) && outer.span().start == usage.span().start;
        }
        // As in `isset(known[value])`.
        if outer.role() == Role::Index {
            return outer.span().start != usage.span().start;
        }
        // It may be an argument, or the receiver.
        let call =
            [Some(outer), outers.next()].into_iter().flatten().find(|it| it.role() == Role::Call);
        let Some((_, name)) = call.and_then(callee) else { return false };
        listed(self.idioms.validators, &name)
            || VALIDATING.iter().any(|part| name.to_lowercase().contains(part))
    }

    /// Whether a parameter, or what `rest` reads from it, can hold any text.
    fn is_text_parameter(&self, name: &str, rest: &[Step]) -> bool {
        if listed("self cls this", name) {
            return false;
        }
        let Some(parameter) = self.scope.parameter(name) else { return false };
        let Some(declared) = parameter.field("type") else {
            // A default such as `10` or `false` tells the type too.
            let default = binding(parameter).map(|(_, value)| value);
            return default.is_none_or(|it| !is_literal(it) || is_text_or_nothing(it));
        };
        match rest.first() {
            // An entity's key was made by the database.
            Some(Step::Name(member)) if member.eq_ignore_ascii_case("id") => name.contains("req"),
            Some(Step::Name(_)) => true,
            _ => declared
                .text()
                .split(|c| !is_word_char(c))
                .any(|word| listed(self.idioms.text_types, word)),
        }
    }
}

fn is_text_or_nothing(literal: Node) -> bool {
    literal.role() == Role::String || listed("null NULL nil undefined", &literal.text())
}
