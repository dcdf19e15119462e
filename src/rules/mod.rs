//! Every finding is a breach of one rule. A rule has a file here, a page in `docs/rules` and
//! fixtures in `tests/rules`.

mod finding;
mod house_style;
mod ignore;
mod injection;
mod rule;
mod selector;
pub mod team;

mod assignment_in_condition;
mod bad_ignore_comment;
mod code_injection;
pub mod conflict_marker;
pub mod foreign_comment;
mod hardcoded_secret;
mod html_injection;
pub mod linter_message;
mod loop_past_the_end;
pub mod misleading_name;
mod missing_docstring;
mod mutable_default;
mod name_case;
mod object_injection;
pub mod placeholder_comment;
mod shell_injection;
mod sql_injection;
pub mod suspected_bug;
mod swallowed_exception;
mod syntax_error;
mod unawaited_call;

pub use finding::Finding;
pub use house_style::{HouseStyle, Naming, Neighbours, Tally};
pub use ignore::Suppressions;
pub use rule::{Check, Context, Fault, Rule, Source};
pub use selector::Selector;

/// By check, then by id.
pub static ALL: &[&Rule] = &[
    &syntax_error::RULE,
    &assignment_in_condition::RULE,
    &code_injection::RULE,
    &conflict_marker::RULE,
    &hardcoded_secret::RULE,
    &html_injection::RULE,
    &loop_past_the_end::RULE,
    &mutable_default::RULE,
    &object_injection::RULE,
    &placeholder_comment::RULE,
    &shell_injection::RULE,
    &sql_injection::RULE,
    &suspected_bug::RULE,
    &swallowed_exception::RULE,
    &unawaited_call::RULE,
    &bad_ignore_comment::RULE,
    &linter_message::RULE,
    &misleading_name::RULE,
    &name_case::RULE,
    &foreign_comment::RULE,
    &missing_docstring::RULE,
];

/// These run only where their id is named.
pub static OFF_BY_DEFAULT: &[&Rule] = &[&misleading_name::RULE];

pub fn by_id(id: &str) -> Option<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.id == id)
}
