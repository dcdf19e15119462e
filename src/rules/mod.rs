//! Every finding is a breach of one rule. A rule has a file here, a page in `docs/rules` and
//! fixtures in `tests/rules`.

mod finding;
mod house_style;
mod ignore;
mod injection;
mod revision;
mod rule;
mod selector;
pub mod team;

mod assignment_in_condition;
mod bad_ignore_comment;
mod code_injection;
pub mod conflict_marker;
mod debugging_left;
mod deleted_test;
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
pub mod references;
mod shell_injection;
pub mod silenced_checker;
mod skipped_test;
mod sql_injection;
mod stale_parameter_doc;
mod stub_body;
pub mod suspected_bug;
mod swallowed_exception;
mod syntax_error;
pub mod unawaited_call;
mod weakened_test;

pub use finding::Finding;
pub use house_style::{HouseStyle, Naming, Neighbours, Tally};
pub use ignore::Suppressions;
pub use revision::Revision;
pub use rule::{Check, Context, Fault, Finder, Rule, Source};
pub use selector::Selector;

/// By check, then by id.
pub static ALL: &[&Rule] = &[
    &syntax_error::RULE,
    &references::MISSING_DEFINITION,
    &references::MISSING_MODULE,
    &stale_parameter_doc::RULE,
    &references::UNDEFINED_NAME,
    &references::UNLOADABLE_CLASS,
    &references::WRONG_ARGUMENTS,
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
    &debugging_left::RULE,
    &deleted_test::RULE,
    &silenced_checker::RULE,
    &skipped_test::RULE,
    &stub_body::RULE,
    &weakened_test::RULE,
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
