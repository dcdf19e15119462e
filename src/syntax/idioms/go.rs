use super::{Danger, Idioms, InclusiveLoop, Sink};
use crate::syntax::templates::{Placeholders, Template};
use crate::syntax::tree::Node;

pub static IDIOMS: Idioms = Idioms {
    inclusive_loop,
    lengths: "len(_)",
    sink_calls: &[
        (
            Danger::Sql,
            "*Query *QueryRow *QueryContext *QueryRowContext *Queryx *Exec *ExecContext *MustExec \
             *Prepare *PrepareContext *Raw *Select *Get",
        ),
        (Danger::SqlPart, "*Where *Having"),
    ],
    other_sink: |node| Sink::after_shell_flag(node),
    request_data: "r.FormValue() r.PostFormValue() r.PathValue() r.URL.Query().Get() \
        r.Header.Get() req.FormValue() req.URL.Query().Get() c.Query() c.Param() c.PostForm()",
    text_keepers: "TrimSpace ToLower ToUpper string",
    text_modules: "strings",
    validators: "Atoi ParseInt ParseUint MatchString Contains",
    text_types: "string any",
    joiners: "+",
    template: |call| Template::of_call(call, "Sprintf", Placeholders::Percent),
    test_prefix: "Test",
    skipping: "t.Skip( t.Skipf( t.SkipNow(",
    debugging: "spew.Dump( runtime.Breakpoint(",
    ..Idioms::NONE
};

fn inclusive_loop(repetition: Node) -> Option<InclusiveLoop> {
    let head = repetition.operands().next()?;
    InclusiveLoop::by_comparison(head.field("condition").unwrap_or(head))
}
