//! SQL whose text is built from a variable.

use super::injection;
use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity, quoted};
use crate::base::text::{is_word_char, listed};
use crate::syntax::flow::{Flow, Origin};
use crate::syntax::idioms::{Danger, Sink};
use crate::syntax::outline::Outline;
use crate::syntax::strings::Piece;
use crate::syntax::tree::Node;

pub static RULE: Rule = Rule {
    id: "sql-injection",
    check: Check::Review,
    severity: Severity::Serious,
    languages: PARSED,
    page: include_str!("../../docs/rules/sql-injection.md"),
    finder: Finder::Parser(find),
};

/// The word that opens each kind of statement, and one that must follow.
const STATEMENTS: [(&str, &str); 6] = [
    ("select", "from"),
    ("insert", "into"),
    ("replace", "into"),
    ("update", "set"),
    ("delete", "from"),
    ("with", "select"),
];
/// A variable whose name has one of these holds SQL, and no value.
const NAMES_OF_SQL: [&str; 7] =
    ["sql", "subquery", "placeholder", "clause", "expr", "marks", "bind"];
/// Values past this many bytes of a statement are not judged.
const MAX_STATEMENT_BYTES: usize = 20_000;

fn find(context: &Context) -> Vec<Fault> {
    let mut faults = injection::each_input(context.outline, Danger::Sql, pasted_value);
    faults.extend(injection::each_input(context.outline, Danger::SqlPart, pasted_value));
    // `select(raw(…))` is two sinks for one value.
    faults.sort_by_key(|fault| fault.span.start);
    faults.dedup_by_key(|fault| fault.span.start);
    faults
}

fn pasted_value(input: &[Piece], sink: &Sink, flow: &Flow, outline: &Outline) -> Option<Fault> {
    let mut sql = String::new();
    for piece in input {
        match piece {
            Piece::Text(text) => sql.push_str(&text.to_lowercase()),
            Piece::Value(value, span) if is_unsafe(*value, &sql, sink, flow) => {
                let (code, name) = (quoted(outline, span.clone()), &sink.name);
                let message =
                    format!("{code} is pasted into the SQL of `{name}`, not passed as a parameter");
                return Some(Fault { span: span.clone(), ..Fault::on(*value, message) });
            }
            Piece::Value(..) => sql.push('x'),
        }
        if sql.len() > MAX_STATEMENT_BYTES {
            break;
        }
    }
    None
}

fn is_unsafe(value: Node, sql_before: &str, sink: &Sink, flow: &Flow) -> bool {
    let is_in_statement = is_statement(sql_before);
    if sink.danger == Danger::Sql && !is_in_statement {
        return false;
    }
    match flow.origin(value) {
        // A query builder quotes a column's name, unless its method says "raw".
        Origin::Request if is_in_statement || sink.name.to_lowercase().contains("raw") => true,
        // Table and column names cannot be parameters, so a caller may supply those.
        Origin::Request | Origin::Parameter => {
            is_between_quotes(sql_before) || (expects_value(sql_before) && !holds_sql(value))
        }
        Origin::Elsewhere => false,
    }
}

fn words(sql: &str) -> impl DoubleEndedIterator<Item = &str> {
    sql.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

fn is_statement(sql: &str) -> bool {
    let verb = words(sql).next();
    let kind = STATEMENTS.iter().find(|(opening, _)| verb == Some(opening));
    kind.is_some_and(|(_, clause)| words(sql).any(|word| word == *clause))
}

fn is_between_quotes(sql: &str) -> bool {
    sql.matches('\'').count() % 2 == 1
}

/// After a comparison, or as an item of `VALUES (…)` or `IN (…)`.
fn expects_value(sql: &str) -> bool {
    let end = sql.trim_end_matches([' ', '\n', '\r', '\t', '\\', '%', '"']);
    if end.ends_with(['=', '<', '>']) || end.ends_with(" like") || end.ends_with(" ilike") {
        return true;
    }
    let Some(before_list) = before_open_parenthesis(end) else { return false };
    end.ends_with(['(', ','])
        && !end[before_list.len()..].contains("select")
        && words(before_list).next_back().is_some_and(|word| listed("values in", word))
}

/// What precedes the innermost parenthesis that is still open.
fn before_open_parenthesis(sql: &str) -> Option<&str> {
    let mut closed = 0;
    for (offset, mark) in sql.rmatch_indices(['(', ')']) {
        match mark {
            ")" => closed += 1,
            _ if closed == 0 => return Some(&sql[..offset]),
            _ => closed -= 1,
        }
    }
    None
}

fn holds_sql(value: Node) -> bool {
    let name = value.text().to_lowercase();
    NAMES_OF_SQL.iter().any(|part| name.contains(part))
}
