use super::{Danger, Handler, Idioms, InclusiveLoop, Sink};
use crate::syntax::templates::{Placeholders, Template};
use crate::syntax::tree::Node;

pub static IDIOMS: Idioms = Idioms {
    inclusive_loop: |repetition| InclusiveLoop::by_condition(repetition),
    lengths: "_.length",
    handler,
    broad_errors: "Exception Throwable RuntimeException Error",
    sink_calls: &[(
        Danger::Sql,
        "*execute *executeQuery *executeUpdate *prepareStatement *addBatch *createQuery \
         *createNativeQuery *query *queryForObject *queryForList *update *rawQuery *execSQL",
    )],
    other_sink: |node| Sink::after_shell_flag(node),
    request_data: "request.getParameter() request.getHeader() req.getParameter() req.getHeader()",
    text_keepers: "trim strip toLowerCase toUpperCase",
    validators: "matches matcher contains parseInt parseLong isNumeric",
    text_types: "String CharSequence Object",
    choices: "ternary_expression",
    joiners: "+",
    template: |call| {
        Template::of_call(call, "format", Placeholders::Percent)
            .or_else(|| Template::of_method(call, "formatted", Placeholders::Percent))
    },
    test_prefix: "test",
    skipping: "@Disabled @Ignore",
    debugging: "Thread.dumpStack(",
    ..Idioms::NONE
};

fn handler(clause: Node) -> Option<Handler> {
    let parameter = clause.child("catch_formal_parameter")?;
    Some(Handler::new(parameter.child("catch_type")?.operands(), parameter.field("name")))
}
