use super::{Asynchrony, Danger, Handler, Idioms, InclusiveLoop, Sink};
use crate::syntax::language::Declared;
use crate::syntax::templates::{Placeholders, Template};
use crate::syntax::tree::Node;

pub static IDIOMS: Idioms = Idioms {
    inclusive_loop: |repetition| InclusiveLoop::by_condition(repetition),
    lengths: "_.Length _.Count",
    handler,
    broad_errors: "Exception",
    asynchrony,
    own_receiver: "this.",
    sink_calls: &[(
        Danger::Sql,
        "*SqlCommand *SqliteCommand *NpgsqlCommand *MySqlCommand *SqlDataAdapter *FromSqlRaw \
         *ExecuteSqlRaw *ExecuteSqlRawAsync *Execute *ExecuteAsync *Query *QueryAsync",
    )],
    other_sink: |node| Sink::after_shell_flag(node),
    request_data: "Request.Query Request.Form Request.QueryString Request.Cookies Request.Headers",
    text_keepers: "Trim ToLower ToUpper ToString",
    validators: "IsMatch TryParse Contains",
    text_types: "string String object",
    choices: "conditional_expression",
    joiners: "+",
    template: |call| Template::of_call(call, "Format", Placeholders::Braces),
    skipping: "[Ignore Fact(Skip Theory(Skip Assert.Ignore(",
    debugging: "Debugger.Break( Debugger.Launch(",
    ..Idioms::NONE
};

fn handler(clause: Node) -> Option<Handler> {
    let part = |field| clause.child("catch_declaration")?.field(field);
    let is_filtered = clause.child("catch_filter_clause").is_some();
    Some(Handler { is_filtered, ..Handler::new(part("type"), part("name")) })
}

fn asynchrony(_: &Declared, method: Node) -> Asynchrony {
    let is_async = method.children().any(|it| it.kind() == "modifier" && it.bytes() == b"async");
    // Neither `async void` nor an iterator gives anything to await.
    let gives_nothing = |part: Node| part.bytes() == b"void";
    if !is_async
        || method.children().any(gives_nothing)
        || method.subtree().any(|part| part.kind() == "yield_statement")
    {
        return Asynchrony::None;
    }
    Asynchrony::Awaitable
}
