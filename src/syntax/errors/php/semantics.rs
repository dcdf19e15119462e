//! Those of Mago's semantic errors that are also the compiler's.

use mago_allocator::LocalArena;
use mago_database::file::File;
use mago_names::resolver::NameResolver;
use mago_php_version::PHPVersion;
use mago_reporting::{AnnotationKind, Issue};
use mago_semantics::SemanticsChecker;
use mago_syntax::cst::Program;

use super::error_at;
use crate::syntax::errors::SyntaxError;

/// Parts of their messages, since they have no codes. Mago's other errors are warnings in PHP,
/// arise only when the code runs, or depend on the version.
const FATAL: &[&str] = &[
    // Declared twice.
    "has already been defined",
    "is already defined",
    "cannot have the same name",
    "can only have one default",
    // Modifiers.
    "duplicate `",
    "duplicate visibility",
    "cannot have multiple",
    "has multiple",
    "cannot be both",
    "modifier is not allowed on",
    "cannot have the `static` modifier",
    "visibility modifier.",
    "Abstract class `",
    "Final class `",
    "cannot be readonly",
    "must have a type hint",
    "Promoted properties are not allowed",
    // Bodies and members.
    "a concrete body",
    "must be declared abstract",
    "must not be abstract",
    "Interface method `",
    "cannot use traits",
    "cannot contain enum cases",
    "cannot have non-hooked properties",
    "cannot have properties",
    "backed enum `",
    "backing type must be",
    "can only extend one other type",
    "reserved keyword `static`",
    // Parameters, arguments and results.
    "Invalid parameter",
    "Cannot use positional argument",
    "Cannot use argument unpacking",
    "must not return",
    // Statements.
    "Strict type declaration must be the first statement",
    "must be declared at the top level",
    "Cannot mix",
    "without a `catch` or `finally`",
    "Invalid type hint in `catch`",
    "must be wrapped in parentheses",
];

pub(super) fn errors<'a>(
    arena: &'a LocalArena,
    file: &File,
    program: &Program<'a>,
) -> Vec<SyntaxError> {
    let names = NameResolver::new(arena).resolve(program);
    let issues = SemanticsChecker::new(PHPVersion::NEXT).check(file, program, &names);
    // A generator may return nothing, and Mago overlooks a `yield` in some places.
    let has_generator = memchr::memmem::find(program.source_text, b"yield").is_some();
    let is_fatal = |issue: &&Issue| {
        FATAL.iter().any(|part| issue.message.contains(part))
            || (!has_generator && issue.message.contains("must return a value"))
    };
    issues.iter().filter(is_fatal).filter_map(describe).collect()
}

fn describe(issue: &Issue) -> Option<SyntaxError> {
    let primary = issue.annotations.iter().find(|it| it.kind == AnnotationKind::Primary);
    let place = primary.or(issue.annotations.first())?;
    Some(error_at(&place.span, issue.message.clone()))
}
