use super::{Danger, Handler, Idioms, InclusiveLoop, Sink, has_keyword};
use crate::syntax::expressions::unwrapped;
use crate::syntax::templates::{Placeholders, Template};
use crate::syntax::tree::Node;

pub static IDIOMS: Idioms = Idioms {
    inclusive_loop: |it| InclusiveLoop::by_condition(it).or_else(|| two_dots(it)),
    lengths: "_.length _.size",
    handler: |rescue| {
        let classes = rescue.field("exceptions").into_iter().flat_map(Node::operands);
        let variable = rescue.field("variable").and_then(|arrow| arrow.operands().next());
        Some(Handler::new(classes, variable))
    },
    broad_errors: "Exception StandardError",
    sink_calls: &[
        (
            Danger::Sql,
            "*execute *exec *query *exec_query *prepare *find_by_sql *count_by_sql *select_all \
             *select_one *select_value *select_rows *run *fetch",
        ),
        (Danger::SqlPart, "*where *having *find_by *update_all Arel.sql"),
        (Danger::Shell, "system exec Kernel.system Kernel.exec IO.popen"),
        (Danger::Code, "eval *instance_eval *class_eval"),
        (Danger::SerializedObjects, "Marshal.load YAML.unsafe_load"),
    ],
    other_sink: |node| Sink::after_shell_flag(node),
    request_data: "params cookies request.params request.body.read request.raw_post",
    text_keepers: "strip downcase upcase to_s fetch decode64",
    text_modules: "Base64",
    members_are_calls: true,
    validators: "match match? include? key? Integer",
    choices: "conditional",
    joiners: "+ chained_string",
    template: |node| {
        Template::of_percent_operator(node)
            .or_else(|| Template::of_call(node, "format sprintf", Placeholders::Percent))
    },
    test_prefix: "test_",
    test_calls: "it test specify scenario xit xspecify fit",
    skipping: "skip pending xit xspecify xdescribe xcontext xscenario",
    focusing: "fit fdescribe fcontext",
    debugging: "binding.pry binding.irb binding.break byebug debugger",
    ..Idioms::NONE
};

/// `for counter in 0..limit`.
fn two_dots(repetition: Node) -> Option<InclusiveLoop> {
    let range = unwrapped(repetition.field("value")?.operands().next()?);
    if !has_keyword(range, b"..") {
        return None;
    }
    Some(InclusiveLoop { counter: repetition.field("pattern")?, limit: range.field("end")? })
}
