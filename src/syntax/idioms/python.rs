use super::{Asynchrony, Danger, Handler, Idioms, InclusiveLoop, Sink, has_keyword};
use crate::base::text::listed;
use crate::syntax::expressions::{arguments, callee, named_argument, operator, unwrapped};
use crate::syntax::language::Declared;
use crate::syntax::templates::{Placeholders, Template};
use crate::syntax::tree::{Node, Role};

pub static IDIOMS: Idioms = Idioms {
    inclusive_loop: |it| InclusiveLoop::by_condition(it).or_else(|| range_plus_one(it)),
    lengths: "len(_)",
    handler,
    broad_errors: "Exception BaseException",
    asynchrony,
    lazy_async: true,
    own_receiver: "self.",
    sink_calls: &[
        (
            Danger::Sql,
            "*execute *executemany *executescript *exec_driver_sql *execute_sql *exec *query *raw \
             *text *sql *fetch *fetchall *fetchone *fetchrow *fetchval *fetch_all *fetch_one \
             *read_sql *read_sql_query *prepare",
        ),
        (Danger::SqlPart, "*RawSQL *literal_column"),
        (
            Danger::Shell,
            "os.system os.popen system popen subprocess.getoutput getoutput \
             subprocess.getstatusoutput getstatusoutput *create_subprocess_shell",
        ),
        (Danger::Code, "eval exec"),
        (Danger::SerializedObjects, "pickle.loads marshal.loads dill.loads yaml.unsafe_load"),
    ],
    other_sink,
    request_data: "request.args request.form request.values request.cookies request.headers \
        request.json request.data request.body request.GET request.POST request.COOKIES \
        request.query_params request.get_json() request.get_data() self.request.GET \
        self.request.POST self.request.query_params self.request.data",
    text_keepers: "get strip lstrip rstrip lower upper decode encode str unquote b64decode",
    text_modules: "base64 parse",
    validators: "isdigit isdecimal isnumeric isalnum isalpha isidentifier match fullmatch int UUID",
    text_types: "str bytes AnyStr Any object",
    choices: "conditional_expression",
    joiners: "+ concatenated_string",
    template: |node| {
        Template::of_percent_operator(node)
            .or_else(|| Template::of_method(node, "format", Placeholders::Braces))
    },
    binds_values: is_template_string,
    test_prefix: "test",
    skipping: "pytest.mark.skip pytest.mark.xfail pytest.skip( pytest.xfail( unittest.skip \
        unittest.expectedFailure @skip @expectedFailure self.skipTest(",
    debugging: "breakpoint( pdb.set_trace( ipdb.set_trace( pudb.set_trace(",
    ..Idioms::NONE
};

/// `for counter in range(limit + 1)`.
fn range_plus_one(repetition: Node) -> Option<InclusiveLoop> {
    let range = repetition.field("right")?;
    if range.field("function")?.bytes() != b"range" {
        return None;
    }
    let end = arguments(range).take(2).last()?;
    if operator(end)? != b"+" || end.field("right")?.bytes() != b"1" {
        return None;
    }
    Some(InclusiveLoop { counter: repetition.field("left")?, limit: end.field("left")? })
}

fn handler(clause: Node) -> Option<Handler> {
    let Some(head) = clause.operands().find(|part| part.role() != Role::Block) else {
        return Some(Handler::new(None, None));
    };
    let variable = head.field("alias").or(clause.field("alias"));
    let classes =
        unwrapped(if head.kind() == "as_pattern" { head.operands().next()? } else { head });
    if classes.kind() == "tuple" {
        return Some(Handler::new(classes.operands(), variable));
    }
    Some(Handler::new([classes], variable))
}

fn asynchrony(declared: &Declared, function: Node) -> Asynchrony {
    // A generator is iterated, not awaited.
    if !has_keyword(function, b"async") || function.subtree().any(|part| part.kind() == "yield") {
        return Asynchrony::None;
    }
    Asynchrony::unless_decorated(declared, "staticmethod classmethod abstractmethod override final")
}

fn other_sink(node: Node) -> Option<Sink> {
    if node.role() != Role::Call {
        return Sink::after_shell_flag(node);
    }
    let first = arguments(node).next()?;
    if named_argument(node, "shell").is_some_and(|value| value.bytes() == b"True") {
        return Some(Sink::new(Danger::Shell, "shell=True", node, first));
    }
    let function = node.field("function")?.bytes();
    if function.ends_with(b".extra") {
        let inputs = named_argument(node, "where")?.operands().collect();
        return Some(Sink { inputs, ..Sink::new(Danger::SqlPart, "extra", node, first) });
    }
    (function.ends_with(b"text") && is_sqlalchemy_clause(node))
        .then(|| Sink::new(Danger::SqlPart, "text", node, first))
}

/// Many libraries have a `text`. SQLAlchemy's is known by the method that takes it.
fn is_sqlalchemy_clause(call: Node) -> bool {
    let is_called = |call, names| callee(call).is_some_and(|(_, name)| listed(names, &name));
    let taker = call.ancestors().nth(1);
    is_called(call, "text")
        && taker.is_some_and(|taker| is_called(taker, "filter where having order_by and_ or_"))
}

fn is_template_string(string: Node) -> bool {
    let mut prefix = string.bytes().iter().take_while(|byte| byte.is_ascii_alphabetic());
    prefix.any(|letter| letter.eq_ignore_ascii_case(&b't'))
}
