//! The docstrings that a running program reads.

use std::collections::{HashMap, HashSet};

use crate::base::text::{is_word_char, listed};
use crate::syntax::language::{Kind, LiveDocs};
use crate::syntax::outline::{Declaration, Outline};
use crate::syntax::tree::{Node, Role};

/// Any decorator can read the docstring of what it wraps. These are known not to.
const PLAIN_DECORATORS: &str = "staticmethod classmethod property cached_property setter getter \
    deleter abstractmethod override overload final runtime_checkable dataclass define frozen \
    unique total_ordering wraps cache lru_cache singledispatch singledispatchmethod contextmanager \
    asynccontextmanager deprecated fixture atomic receiver csrf_exempt require_GET require_POST \
    require_http_methods method_decorator cache_page never_cache user_passes_test shared_task \
    validator field_validator model_validator retry jit njit no_grad depends onchange constrains \
    model errorhandler before_request after_request route";
const PLAIN_MODULES: &str = "functools typing attr attrs pytest mock unittest admin";

/// The same goes for a call that is given a function. These only run it or look at its type.
const PLAIN_CALLS: &str = "map filter sorted sort min max sum any all len iter next print str repr \
    int float list tuple set dict zip enumerate range isinstance callable hasattr reduce partial \
    partialmethod groupby starmap defaultdict sub subn apply Thread Process Timer submit \
    run_in_executor to_thread call_soon call_later signal connect on_commit field addCleanup";

/// With one of these, a Flask route's docstring goes into the API's description.
const API_LIBRARIES: &str = "flasgger flask_restx flask_restplus flask_smorest apiflask apispec";
/// These make a command or a tool of a function that is passed to them.
const COMMAND_LIBRARIES: &str = "typer click argh defopt cyclopts clize plac tyro docstring_parser \
    langchain langchain_core pydantic_ai";
/// How the names of base classes end whose docstrings, and their methods', become help or a schema.
const READING_BASES: [&str; 7] =
    ["Cmd", "APIView", "ViewSet", "Resource", "ObjectType", "Mutation", "Magics"];
/// Here the class's own docstring does.
const SCHEMA_BASES: &str = "BaseModel BaseSettings RootModel SQLModel BaseTool";

pub(super) fn find(outline: &Outline) -> LiveDocs {
    let uses = Uses::of(outline);
    let text = outline.text();
    let mut live = LiveDocs::default();
    for declaration in &outline.declarations {
        let is_named =
            uses.names.contains(&declaration.name) || uses.hands_on(outline, declaration);
        if uses.all || is_named || is_read_by_a_library(outline, declaration, &uses) {
            live.declarations.insert(declaration.name_span.start);
        }
    }
    for docstring in
        outline.comments.iter().filter(|comment| text.bytes()[comment.span.start] != b'#')
    {
        let is_read = match outline.enclosing(docstring.span.start).next() {
            Some(owner) => live.declarations.contains(&owner.name_span.start),
            None => uses.module,
        };
        if is_read
            || docstring.lines.iter().any(|line| is_for_a_program(text.slice(line.clone()).trim()))
        {
            live.comments.insert(docstring.span.end);
        }
    }
    live
}

/// What the file's code does with docstrings.
#[derive(Default)]
struct Uses {
    /// Whether it reads the module's own.
    module: bool,
    /// Whether it reads that of something that could be any function or class.
    all: bool,
    /// The functions and classes whose docstrings it reads or hands on.
    names: HashSet<String>,
    /// The names that it gives to calls which could read a docstring, each with whether it follows
    /// a dot.
    arguments: HashSet<(String, bool)>,
    /// The words of its imports.
    imports: HashSet<String>,
}

impl Uses {
    fn of(outline: &Outline) -> Self {
        let mut uses = Self::default();
        let imports = outline.tree.nodes().filter(|node| node.role() == Role::Import);
        uses.imports = imports
            .flat_map(Node::subtree)
            .filter(|it| it.is_leaf())
            .map(|it| it.text().into())
            .collect();
        // Fire offers all that it can reach as commands.
        uses.all = uses.imports.contains("fire");
        uses.module = uses.all;
        let makes_commands = uses.imports_one_of(COMMAND_LIBRARIES);
        let kinds: HashMap<_, _> =
            outline.declarations.iter().map(|it| (it.name.as_bytes(), it.kind)).collect();
        let is_defined =
            |node: &Node| kinds.get(node.bytes()).is_some_and(|kind| *kind != Kind::Variable);
        for node in outline.tree.nodes().filter(|node| node.is_leaf()) {
            let Some(parent) = node.parent() else { continue };
            if is_defined(&node) {
                let is_member = parent.field("attribute") == Some(node);
                if receiver_of(if is_member { parent } else { node })
                    .is_some_and(|call| !is_plain_call(call, &uses))
                {
                    uses.arguments.insert((node.text().into(), is_member));
                }
            }
            let subject = match node.bytes() {
                b"__doc__" if parent.field("attribute") == Some(node) => parent.field("object"),
                b"__doc__" if node.kind() == "identifier" => {
                    uses.module = true;
                    continue;
                }
                // As in `getattr(it, "__doc__")`.
                b"__doc__" => None,
                b"getdoc" if parent.kind() != "dotted_name" => first_argument(node),
                b"help" if parent.role() == Role::Call => first_argument(node),
                _ if makes_commands
                    && matches!(parent.kind(), "argument_list" | "keyword_argument" | "list") =>
                {
                    uses.names.insert(node.text().into());
                    continue;
                }
                _ => continue,
            };
            match subject.filter(is_defined) {
                Some(name) => _ = uses.names.insert(name.text().into()),
                None => (uses.all, uses.module) = (true, true),
            }
        }
        uses
    }

    /// As in `router.add_api_route("/", function)`.
    fn hands_on(&self, outline: &Outline, declaration: &Declaration) -> bool {
        let is_method = declaration
            .parent
            .is_some_and(|parent| outline.declarations[parent].kind == Kind::Type);
        !matches!(declaration.kind, Kind::Type | Kind::Variable)
            && self.arguments.contains(&(declaration.name.clone(), is_method))
    }

    fn imports_one_of(&self, libraries: &str) -> bool {
        libraries.split_ascii_whitespace().any(|library| self.imports.contains(library))
    }
}

/// The call that a value is an argument of, alone or in a collection.
fn receiver_of(value: Node) -> Option<Node> {
    let parent = value.parent()?;
    match parent.kind() {
        "argument_list" => parent.parent(),
        "keyword_argument" if parent.field("name") == Some(value) => None,
        "keyword_argument" | "list" | "tuple" | "set" | "pair" | "dictionary" => {
            receiver_of(parent)
        }
        _ => None,
    }
}

fn is_plain_call(call: Node, uses: &Uses) -> bool {
    // Without a function, it is a class's list of bases.
    let Some(function) = call.field("function") else { return true };
    let name = function.text();
    let last = name.rsplit('.').next().unwrap_or_default();
    listed(PLAIN_CALLS, last) || last.starts_with("assert") || is_plain(&name, uses)
}

fn first_argument(function: Node) -> Option<Node> {
    function.ancestors().take(2).find_map(|call| call.field("arguments"))?.operands().next()
}

fn is_read_by_a_library(outline: &Outline, declaration: &Declaration, uses: &Uses) -> bool {
    let has_base = |class: &Declaration, is_wanted: &dyn Fn(&str) -> bool| {
        class.kind == Kind::Type && outline.header(class).split(|c| !is_word_char(c)).any(is_wanted)
    };
    let reads_members = |base: &str| READING_BASES.iter().any(|ending| base.ends_with(ending));
    let class = declaration.parent.map_or(declaration, |parent| &outline.declarations[parent]);
    if has_base(class, &reads_members)
        || has_base(declaration, &|base| reads_members(base) || listed(SCHEMA_BASES, base))
    {
        return true;
    }
    let Some(name) = outline.tree.node_before(declaration.name_span.end) else { return false };
    let Some(wrapper) =
        name.ancestors().nth(1).filter(|node| node.kind() == "decorated_definition")
    else {
        return false;
    };
    wrapper
        .children()
        .filter(|node| node.role() == Role::Decorator)
        .any(|node| !is_plain(&node.text(), uses))
}

fn is_plain(decorator: &str, uses: &Uses) -> bool {
    let name = decorator
        .trim_start_matches('@')
        .split(|c| !is_word_char(c) && c != '.')
        .next()
        .unwrap_or_default();
    let (first, last) =
        (name.split('.').next().unwrap_or(name), name.rsplit('.').next().unwrap_or(name));
    if last == "route" && uses.imports_one_of(API_LIBRARIES) {
        return false;
    }
    let is_plain_module = listed(PLAIN_MODULES, first) && first != name;
    is_plain_module || listed(PLAIN_DECORATORS, last) || last.ends_with("_required")
}

/// Click's marks for the layout of its help, or the dashes before an API's description in YAML.
fn is_for_a_program(line: &str) -> bool {
    matches!(line, "\\b" | "\\f" | "---")
}
