use super::{Asynchrony, Danger, Idioms, InclusiveLoop, Sink, has_keyword, is_shell_flag};
use crate::syntax::expressions::arguments;
use crate::syntax::language::Declared;
use crate::syntax::templates::{Placeholders, Template};
use crate::syntax::tree::{Node, Role};

pub static IDIOMS: Idioms = Idioms {
    inclusive_loop: |it| InclusiveLoop::by_condition(it).or_else(|| closed_range(it)),
    lengths: "_.len()",
    asynchrony,
    lazy_async: true,
    own_receiver: "self.",
    sink_calls: &[(
        Danger::Sql,
        "*execute *execute_batch *batch_execute *prepare *query *query_as *query_row *query_one \
         *query_scalar *sql_query",
    )],
    other_sink,
    text_keepers: "trim as_str to_string to_owned to_lowercase",
    validators: "parse is_match contains",
    text_types: "str String",
    joiners: "+ reference_expression",
    template,
    skipping: "#[ignore",
    debugging: "dbg!",
    ..Idioms::NONE
};

/// `for counter in 0..=limit`.
fn closed_range(repetition: Node) -> Option<InclusiveLoop> {
    let range = repetition.field("value")?;
    if !has_keyword(range, b"..=") {
        return None;
    }
    Some(InclusiveLoop { counter: repetition.field("pattern")?, limit: range.operands().last()? })
}

fn asynchrony(declared: &Declared, function: Node) -> Asynchrony {
    if !function.child("function_modifiers").is_some_and(|words| has_keyword(words, b"async")) {
        return Asynchrony::None;
    }
    let harmless = "inline allow expect warn deny cfg doc must_use deprecated instrument";
    Asynchrony::unless_decorated(declared, harmless)
}

/// Also `.arg("-c").arg(command)`.
fn other_sink(flag: Node) -> Option<Sink> {
    if !is_shell_flag(flag) {
        return None;
    }
    Sink::after_shell_flag(flag).or_else(|| {
        let next_call = flag.ancestors().filter(|outer| outer.role() == Role::Call).nth(1)?;
        Some(Sink::new(Danger::Shell, "sh", flag, arguments(next_call).next()?))
    })
}

/// The grammar leaves a macro's arguments as tokens, so only a lone name counts as a value.
fn template(invocation: Node) -> Option<Template> {
    if invocation.field("macro")?.bytes() != b"format" {
        return None;
    }
    let tokens: Vec<_> = invocation.child("token_tree")?.children().collect();
    let inside = tokens.get(1..tokens.len() - 1)?;
    let mut given = inside.split(|token| token.bytes() == b",");
    let text = *given.next()?.first()?;
    let values = given.map(|tokens| if let [name] = tokens { *name } else { invocation });
    Template::new(text, values.collect(), Placeholders::CapturingBraces)
}
