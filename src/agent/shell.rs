//! Reads a command line with the Bash grammar, as far as it can be known without running it.

use crate::base::text::{Text, listed};
use crate::syntax::tree::{Grammar, Node, Role, Tree};

/// Programs that run the command after them.
const WRAPPERS: &str = "sudo time command env";
/// The kinds of node that only group commands.
const PLAIN_KINDS: &str = "program list subshell compound_statement redirected_statement";
/// The kinds of node that the shell does not expand.
const LITERAL_KINDS: &str = "command_name number string string_content raw_string concatenation";
const MAX_COMMAND_BYTES: usize = 100_000;

static BASH: Grammar =
    Grammar::new(|| tree_sitter_bash::LANGUAGE.into(), &[(Role::Comment, "comment")]);

/// One simple command.
#[derive(Debug)]
pub struct Call {
    /// The program without its folder, then the arguments. `None` is a word that the shell would
    /// expand.
    pub words: Vec<Option<String>>,
    /// The same words as they are written, with the program's folder and without quotes.
    pub written: Vec<String>,
    /// Whether it surely runs, and its output goes straight into the context.
    pub is_exposed: bool,
    /// A here-document that it reads.
    pub input: Option<String>,
}

impl Call {
    pub fn program(&self) -> &str {
        self.words.first().and_then(Option::as_deref).unwrap_or_default()
    }

    /// The arguments, if all of them are known.
    pub fn arguments(&self) -> Option<Vec<&str>> {
        self.words.iter().skip(1).map(Option::as_deref).collect()
    }
}

/// The simple commands in order; none for a line that does not parse.
pub fn calls(line: &str) -> Vec<Call> {
    let tree = Some(line)
        .filter(|line| line.len() <= MAX_COMMAND_BYTES)
        .and_then(|line| Tree::parse(Text::new(line), &BASH, None).ok());
    let tree = tree.filter(|tree| {
        !tree.nodes().any(|node| matches!(node.role(), Role::Error | Role::Missing))
    });
    tree.iter().flat_map(Tree::nodes).filter(|node| node.kind() == "command").map(call).collect()
}

/// The programs that a command line starts, each with its first argument if that is a plain word.
pub fn programs(line: &str) -> Vec<(String, Option<String>)> {
    let named = calls(line).into_iter().filter(|call| !call.program().is_empty());
    named.map(|call| (call.program().to_owned(), call.words.get(1).cloned().flatten())).collect()
}

fn call(command: Node) -> Call {
    let is_word =
        |node: &Node| node.kind() != "variable_assignment" && !node.kind().ends_with("redirect");
    let mut words: Vec<_> = command.operands().filter(is_word).map(literal).collect();
    let is_wrapper = |word: &Option<String>| {
        word.as_deref().is_some_and(|word| listed(WRAPPERS, word) || word.contains('='))
    };
    let wrappers = words.iter().take_while(|word| is_wrapper(word)).count();
    words.drain(..wrappers);
    let written = command.operands().filter(is_word).skip(wrappers).map(unquoted).collect();
    if let Some(Some(program)) = words.first_mut() {
        *program = program.rsplit('/').next().unwrap_or_default().to_owned();
    }
    let hosts = || std::iter::once(command).chain(command.ancestors());
    let redirects =
        || hosts().flat_map(Node::children).filter(|child| child.kind().ends_with("redirect"));
    let is_plain = |outer: Node| listed(PLAIN_KINDS, outer.kind());
    let is_in_background =
        hosts().any(|host| host.parent().is_some_and(|parent| parent.child("&").is_some()));
    let input = redirects().find_map(|redirect| match redirect.kind() {
        "herestring_redirect" => literal(redirect.operands().last()?),
        _ => redirect.child("heredoc_body").map(|body| body.text().into_owned()),
    });
    Call {
        words,
        written,
        is_exposed: command.ancestors().all(is_plain)
            && !is_in_background
            && !redirects().any(diverts_output),
        input,
    }
}

fn diverts_output(redirect: Node) -> bool {
    match redirect.kind() {
        // What follows the marker of a here-document on its line is inside its node.
        "heredoc_redirect" => redirect.operands().any(|part| {
            part.kind() == "pipeline" || (part.kind() == "file_redirect" && diverts_output(part))
        }),
        _ => !redirect.bytes().starts_with(b"2>") && !redirect.bytes().starts_with(b"<"),
    }
}

fn unquoted(word: Node) -> String {
    literal(word).unwrap_or_else(|| shlex::split(&word.text()).unwrap_or_default().join(" "))
}

/// The word that the program gets, unless the shell would expand it.
fn literal(node: Node) -> Option<String> {
    let is_fixed = |part: Node| match part.kind() {
        "word" => !part.text().contains(['*', '?', '[', '{']) && !part.bytes().starts_with(b"~"),
        kind => !part.is_named() || listed(LITERAL_KINDS, kind),
    };
    if !node.subtree().all(is_fixed) {
        return None;
    }
    let [word] = shlex::split(&node.text())?.try_into().ok()?;
    Some(word)
}
