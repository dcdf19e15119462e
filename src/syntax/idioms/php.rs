use super::{Danger, Handler, Idioms, InclusiveLoop, Sink};
use crate::syntax::expressions::{arguments, callee};
use crate::syntax::templates::{Placeholders, Template};
use crate::syntax::tree::{Node, Role};

pub static IDIOMS: Idioms = Idioms {
    inclusive_loop: |repetition| InclusiveLoop::by_condition(repetition),
    lengths: "count(_) sizeof(_) strlen(_)",
    handler: |catch| Some(Handler::new(catch.field("type")?.operands(), catch.field("name"))),
    broad_errors: "Exception Throwable RuntimeException Error",
    sink_calls: &[
        (
            Danger::Sql,
            "*query *prepare *exec *execute *executeQuery *executeUpdate *executeStatement \
             *createQuery *createNativeQuery *fetchAllAssociative *fetchAssociative *fetchOne \
             *fetchNumeric *fetchAllNumeric *fetchFirstColumn *fetchAllKeyValue *fetchAll *fetch \
             *fetchRow *iterateAssociative *get_results *get_row *get_var *get_col mysqli_query \
             mysqli_prepare *multi_query *real_query mysql_query pg_query *select *selectOne \
             *scalar *cursor *insert *update *delete *statement *affectingStatement *unprepared \
             *fromQuery *run",
        ),
        (
            Danger::SqlPart,
            "*raw *whereRaw *orWhereRaw *havingRaw *orHavingRaw *selectRaw *orderByRaw \
             *groupByRaw *fromRaw *where *andWhere *orWhere *having *andHaving *orHaving",
        ),
        (Danger::Shell, "system exec shell_exec passthru popen proc_open *fromShellCommandline"),
        (Danger::Html, "printf die exit"),
        (Danger::Code, "eval"),
    ],
    other_sink,
    request_data: "$_GET $_POST $_REQUEST $_COOKIE $_SERVER[PHP_SELF] $_SERVER[REQUEST_URI] \
        $_SERVER[QUERY_STRING] $_SERVER[HTTP_REFERER] $_SERVER[HTTP_USER_AGENT] $request.input() \
        $request.get() $request.query() $request.post() $request.cookie() $request.header() \
        $request.getContent() $request.query.get() $request.request.get() $request.cookies.get() \
        $request.headers.get() request().input() request().get() request().query() \
        Request.input() Input.get()",
    text_keepers: "trim ltrim rtrim strtolower strtoupper ucfirst urldecode rawurldecode \
        base64_decode stripslashes wp_unslash strval nl2br",
    validators: "is_numeric is_int is_integer is_float ctype_digit ctype_alnum ctype_alpha \
        ctype_xdigit in_array array_key_exists preg_match filter_var settype",
    text_types: "string mixed array",
    choices: "conditional_expression",
    joiners: ".",
    template: |call| Template::of_call(call, "sprintf", Placeholders::Percent),
    test_prefix: "test",
    test_calls: "it test",
    skipping: "->markTestSkipped( ::markTestSkipped( ->markTestIncomplete( \
        ::markTestIncomplete( ->skip() ->skip(' ->skip(\"",
    focusing: "->only()",
    debugging: "dd( ddd( dump( var_dump( ray( ->dd() ->ddRawSql() xdebug_break( debug_zval_dump(",
    ..Idioms::NONE
};

fn other_sink(node: Node) -> Option<Sink> {
    match node.kind() {
        "echo_statement" => Some(output("echo", node)),
        "print_intrinsic" => Some(output("print", node)),
        "exit_statement" => Some(output("exit", node)),
        "expression_statement" if follows_short_echo_tag(node) => Some(output("<?=", node)),
        "include_expression"
        | "include_once_expression"
        | "require_expression"
        | "require_once_expression" => {
            let keyword = node.children().next()?.text();
            Some(Sink::new(Danger::Code, &keyword, node, node.operands().next()?))
        }
        "function_call_expression" => unserialize(node),
        _ => Sink::after_shell_flag(node),
    }
}

fn output<'a>(name: &str, statement: Node<'a>) -> Sink<'a> {
    let (mut inputs, mut pending) = (Vec::new(), vec![statement]);
    while let Some(list) = pending.pop() {
        for value in list.operands() {
            if value.kind() == "sequence_expression" { &mut pending } else { &mut inputs }
                .push(value);
        }
    }
    Sink { danger: Danger::Html, name: name.to_owned(), place: statement, inputs }
}

fn follows_short_echo_tag(statement: Node) -> bool {
    let token = statement.preceding().find(|node| node.is_leaf() && node.role() != Role::Comment);
    token.is_some_and(|token| token.bytes() == b"<?=")
}

fn unserialize(call: Node) -> Option<Sink> {
    if !call.field("function")?.bytes().ends_with(b"unserialize") {
        return None;
    }
    // A second argument names the classes that are allowed.
    let [input] = arguments(call).collect::<Vec<_>>()[..] else { return None };
    let (_, name) = callee(call)?;
    let is_known = name == "unserialize" || name == "maybe_unserialize";
    is_known.then(|| Sink::new(Danger::SerializedObjects, &name, call, input))
}
