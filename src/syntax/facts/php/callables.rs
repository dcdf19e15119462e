//! Functions and methods that PHP names in strings, as routes and hooks do.

use mago_syntax::cst::{Access, ArgumentList, ArrayElement, Expression, Literal};

use super::{Walk, span_of};
use crate::base::text::{is_word_char, listed};
use crate::syntax::facts::{Route, Start, Use};

const CALLING_THE_FIRST: &str = "call_user_func call_user_func_array array_map";
const CALLING_THE_SECOND: &str = "add_action add_filter add_shortcode array_filter usort uasort";

impl<'a> Walk<'a, '_> {
    /// As in `[CartController::class, 'show']` and `[$this, 'show']`.
    pub(super) fn note_method_pair(&mut self, elements: &[ArrayElement]) {
        let [ArrayElement::Value(owner), ArrayElement::Value(method)] = elements else { return };
        let Some(name) = self.name_in(method.value) else { return };
        let owner = match owner.value {
            Expression::Access(Access::ClassConstant(it)) => {
                self.scope_route(it.class).filter(|_| &self.code[span_of(&it.constant)] == "class")
            }
            object => self.route(object),
        };
        self.suspect(owner.and_then(|it| it.member(&format!("{name}()"))), method.value);
    }

    pub(super) fn note_callback(&mut self, called: &str, arguments: &ArgumentList) {
        let place =
            [CALLING_THE_FIRST, CALLING_THE_SECOND].iter().position(|it| listed(it, called));
        let Some(argument) = place.and_then(|it| arguments.arguments.iter().nth(it)) else {
            return;
        };
        let start = |name| Start::Global { name: format!("{name}()"), is_relative: false };
        self.suspect(self.name_in(argument.value()).map(start).map(Route::new), argument.value());
    }

    fn name_in(&self, string: &Expression) -> Option<&'a str> {
        let Expression::Literal(Literal::String(_)) = string else { return None };
        let name = self.code[span_of(string)].trim_matches(['"', '\'']);
        name.chars().all(is_word_char).then_some(name)
    }

    /// The string may be plain data, and nothing says from where it is called.
    fn suspect(&mut self, route: Option<Route>, string: &Expression) {
        let Some(route) = route else { return };
        let used = Use::new(route, span_of(string));
        self.found.uses.push(Use { is_doubtful: true, within: Some(String::new()), ..used });
    }
}
