//! SQL whose text is built from a variable.

use super::nodes::{arguments, callee, quoted};
use super::rule::{Check, Context, Fault, Finder, PARSED, Rule, Severity};
use super::strings::{Piece, is_raw, pieces, resolved};
use crate::base::text::{is_word_char, listed};
use crate::syntax::outline::Outline;
use crate::syntax::tree::{Node, Role};

pub static RULE: Rule = Rule {
    id: "sql-injection",
    check: Check::Review,
    severity: Severity::Serious,
    languages: PARSED,
    page: include_str!("../../docs/rules/sql-injection.md"),
    finder: Finder::Parser(find),
};

const SQL_CALLS: &str = "query prepare exec execute executemany executequery executeupdate \
    executestatement preparestatement createquery queryrow querycontext execcontext \
    queryrowcontext raw get_results get_row get_var get_col mysqli_query mysql_query pg_query \
    fetch fetchall fetchone fetchrow fetchallassociative find_by_sql sqlcommand fromsqlraw \
    executesqlraw select all run";

fn find(context: &Context) -> Vec<Fault> {
    context.each(Role::Call, sql)
}

/// A value where SQL expects one: after a comparison, in a list of values or between quotes.
/// Table and column names cannot be parameters, so building those is spared.
fn sql(call: Node, outline: &Outline) -> Option<Fault> {
    let (_, name) = callee(call)
        .filter(|(_, name)| !outline.is_test && listed(SQL_CALLS, &name.to_lowercase()))?;
    let unsafe_value = |argument| {
        let mut statement = String::new();
        for piece in pieces(resolved(argument)) {
            match piece {
                Piece::Text(text) => statement.push_str(&text.to_lowercase()),
                Piece::Value(value)
                    if is_statement(&statement)
                        && expects_value(&statement)
                        && is_raw(value, call) =>
                {
                    return Some(value);
                }
                Piece::Value(_) => statement.push('x'),
            }
        }
        None
    };
    let value = arguments(call).take(2).find_map(unsafe_value)?;
    Some(Fault::on(
        value,
        format!(
            "{} is pasted into the SQL of `{name}`, not passed as a parameter",
            quoted(outline, value)
        ),
    ))
}

fn is_statement(sql: &str) -> bool {
    let words: Vec<_> = sql.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).collect();
    let pairs = [("select", "from"), ("insert", "into"), ("update", "set"), ("delete", "from")];
    pairs.iter().any(|(verb, clause)| words.first() == Some(verb) && words.contains(clause))
}

fn expects_value(sql: &str) -> bool {
    let end = sql.trim_end_matches([' ', '\\', '%', '"']);
    end.ends_with(['=', '<', '>']) || end.ends_with(" like") || sql.matches('\'').count() % 2 == 1
}
