//! Adds a sentence to a declaration, in its language's doc style and its file's indentation.

use super::{Left, READ_BY_THE_PROGRAM, Splice, inert};
use crate::base::text::Span;
use crate::prose;
use crate::syntax::language::DocStyle;
use crate::syntax::outline::{Declaration, Outline};
use crate::syntax::tree::{Node, Role};

const SHARED_LINE: Left = "the declaration shares its line with other code";

pub(super) fn splice(outline: &Outline, name: &Span, words: &str) -> Result<Splice, Left> {
    let text = outline.text();
    let declaration = outline.enclosing(name.start).next().ok_or("its declaration is not found")?;
    if outline.live_docs().declarations.contains(&declaration.name_span.start) {
        return Err(READ_BY_THE_PROGRAM);
    }
    let words = inert::for_comment(words, "")?;
    let style = outline.language.docs;
    let (line, model) = if style == DocStyle::Inside {
        inside(outline, declaration)?
    } else {
        above(outline, declaration)?
    };
    let content = match style {
        DocStyle::Block => format!("/** {words} */"),
        DocStyle::Slashes => format!("/// {words}"),
        DocStyle::Xml => format!("/// <summary>{}</summary>", inert::for_xml(&words)),
        DocStyle::Named => format!("// {}", opened_with(&declaration.name, &words)),
        DocStyle::Hash => format!("# {words}"),
        DocStyle::Inside => format!("\"\"\"{}\"\"\"", inert::for_string(&words, "\"\"\"")),
    };
    let start = text.line_start(line);
    Ok(Splice {
        span: start..start,
        bytes: [text.indentation(model), content.as_bytes(), text.line_ending(line).as_bytes()]
            .concat(),
    })
}

/// The line to insert before, and the line whose indentation to copy: above any attributes and
/// directives.
fn above(outline: &Outline, declaration: &Declaration) -> Result<(usize, usize), Left> {
    let text = outline.text();
    let opens_line = |offset: usize| text.before_on_line(offset).trim_ascii().is_empty();
    // One that opens the file speaks for the file, as `@jest-environment` does, and has to stay
    // first.
    let is_attached = |span: Span| {
        let comment = text.slice(span.clone());
        let is_files = text.line_of(span.start) == 1
            && comment.starts_with("/*")
            && comment.contains('@')
            && !comment.contains("@ts-");
        is_directive(&comment) && !is_files
    };
    let mut start = declaration.span.start;
    while let Some(node) = outline.tree.node_before(start) {
        let mut lineage = std::iter::once(node).chain(node.ancestors());
        let attached = lineage.find(|outer| match outer.role() {
            Role::Decorator => true,
            Role::Comment => {
                opens_line(outer.span().start)
                    && outer.lines().end == text.line_of(start)
                    && is_attached(outer.span())
            }
            _ => false,
        });
        let Some(attached) = attached.filter(|attached| attached.span().start < start) else {
            break;
        };
        start = attached.span().start;
    }
    let name = outline.tree.node_before(declaration.name_span.start);
    let mut head =
        name.into_iter().flat_map(Node::preceding).take_while(|node| node.span().start >= start);
    match text.line_of(start) {
        _ if head.any(|node| node.role() == Role::Preprocessor) => {
            Err("a preprocessor line stands among the declaration's attributes")
        }
        _ if !opens_line(start) => Err(SHARED_LINE),
        line => Ok((line, line)),
    }
}

fn is_directive(comment: &str) -> bool {
    prose::steers_a_tool(comment.trim_start().trim_start_matches(['/', '*', '#']))
}

/// The line after the header and its directives, such as a type comment, and the first line of the
/// body.
fn inside(outline: &Outline, declaration: &Declaration) -> Result<(usize, usize), Left> {
    let text = outline.text();
    let body = declaration.body.as_ref().ok_or(SHARED_LINE)?;
    let mut earlier = outline
        .tree
        .node_before(body.start)
        .into_iter()
        .flat_map(|node| std::iter::once(node).chain(node.preceding()));
    let colon = earlier.find(|node| node.role() != Role::Comment).ok_or(SHARED_LINE)?;
    let (header, first) = (text.line_of(colon.span().start), text.line_of(body.start));
    let belongs_to_header =
        |line: &usize| is_directive(&text.line(*line)) && !text.line(*line).contains("next");
    let line = (header + 1..first).find(|line| !belongs_to_header(line)).unwrap_or(first);
    if first > header && !text.line(header).ends_with('\\') {
        Ok((line, first))
    } else {
        Err(SHARED_LINE)
    }
}

/// Go's comments open with the name that they describe.
fn opened_with(name: &str, words: &str) -> String {
    let (first, rest) = words.split_at(words.find(' ').unwrap_or(words.len()));
    let is_verb = first.ends_with('s') && first != "This" && !rest.starts_with(" is ");
    match first.trim_matches('`') {
        opening if opening == name => format!("{name}{rest}"),
        _ if is_verb => format!("{name} {}{rest}", first.to_lowercase()),
        _ => format!("{name}: {words}"),
    }
}
