//! Svelte and Vue components: markup whose `<script>` elements are read as TypeScript.

use super::javascript::{SCRIPT, TSX_GRAMMAR, TYPESCRIPT_GRAMMAR};
use crate::syntax::language::Language;
use crate::syntax::tree::{Grammar, Node, Role};
use crate::syntax::{errors, formats};

pub static SVELTE: Language = Language {
    name: "Svelte",
    extensions: "svelte",
    grammar: Some(&SVELTE_GRAMMAR),
    format: Some(&formats::svelte::FORMAT),
    syntax_errors: errors::svelte::errors,
    embedding: Some(script),
    ..SCRIPT
};

pub static VUE: Language = Language {
    name: "Vue",
    extensions: "vue",
    grammar: Some(&HTML_GRAMMAR),
    embedding: Some(script),
    ..SCRIPT
};

static SVELTE_GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_svelte_ng::LANGUAGE.into(),
    &[(Role::Comment, "comment"), (Role::Markup, "text raw_text svelte_raw_text attribute_value")],
);

static HTML_GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_html::LANGUAGE.into(),
    &[(Role::Comment, "comment"), (Role::Markup, "text raw_text attribute_value")],
);

fn script(node: Node) -> Option<&'static Grammar> {
    if node.kind() != "raw_text" {
        return None;
    }
    let tag = node.earlier_siblings().next()?.text().replace(['"', '\''], "");
    let is_other =
        ["json", "template", "lang=coffee", "importmap"].iter().any(|mark| tag.contains(mark));
    let has_jsx = tag.contains("lang=tsx") || tag.contains("lang=jsx");
    (tag.starts_with("<script") && !is_other).then_some(if has_jsx {
        &TSX_GRAMMAR
    } else {
        &TYPESCRIPT_GRAMMAR
    })
}
