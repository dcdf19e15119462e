//! JavaScript and TypeScript.

use super::{Asynchrony, Danger, Handler, Idioms, InclusiveLoop, Sink, has_keyword};
use crate::syntax::language::Declared;
use crate::syntax::tree::Node;

pub static IDIOMS: Idioms = Idioms {
    inclusive_loop: |repetition| InclusiveLoop::by_condition(repetition),
    lengths: "_.length",
    handler: |clause| Some(Handler::new(None, clause.field("parameter"))),
    asynchrony,
    own_receiver: "this.",
    sink_calls: &[
        (
            Danger::Sql,
            "*query *execute *exec *prepare *raw *run *all *get *each *one *any *none *many \
             *unsafe *$queryRawUnsafe *$executeRawUnsafe",
        ),
        (
            Danger::SqlPart,
            "Prisma.raw knex.raw sql.raw db.raw *whereRaw *orWhereRaw *andWhereRaw *havingRaw \
             *orderByRaw *joinRaw *where *andWhere *orWhere *having Sequelize.literal \
             sequelize.literal",
        ),
        (
            Danger::Shell,
            "exec execSync execAsync cp.exec cp.execSync child_process.exec \
             child_process.execSync childProcess.exec childProcess.execSync shell.exec",
        ),
        (Danger::Code, "eval vm.runInThisContext vm.runInNewContext"),
    ],
    other_sink: |node| Sink::after_shell_flag(node),
    request_data: "req.query req.body req.params req.cookies req.headers request.query \
        request.body request.params request.cookies ctx.query ctx.params ctx.request.body \
        url.searchParams.get() searchParams.get() location.hash location.search",
    text_keepers: "trim toLowerCase toUpperCase toString slice String decodeURIComponent atob",
    validators: "isInteger isSafeInteger isFinite isNaN test match includes has hasOwn",
    text_types: "string String any unknown",
    choices: "ternary_expression",
    joiners: "+",
    test_calls: "it test specify xit xtest fit",
    skipping: "it.skip test.skip describe.skip context.skip suite.skip test.fixme xit( xtest( \
        xdescribe( this.skip(",
    focusing: "it.only test.only describe.only context.only suite.only fit( fdescribe(",
    debugging: "debugger",
    ..Idioms::NONE
};

fn asynchrony(declared: &Declared, node: Node) -> Asynchrony {
    let function = node.field("value").unwrap_or(node);
    let promises = declared.body.is_none()
        && node.field("return_type").is_some_and(|it| it.bytes().starts_with(b": Promise<"));
    // A generator is iterated, not awaited.
    if has_keyword(function, b"*") || !(promises || has_keyword(function, b"async")) {
        return Asynchrony::None;
    }
    Asynchrony::unless_decorated(declared, "")
}
