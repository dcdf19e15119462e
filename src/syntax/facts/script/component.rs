//! The scripts of a Svelte or Vue component, and the names that its markup takes from them.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use oxc_span::SourceType;
use regex::Regex;

use super::is_predefined;
use crate::base::text::Span;
use crate::syntax::facts::{Facts, Route, Start, Use};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A comment, a style, or a script with its attributes and its code.
static NO_MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?s)<!--.*?-->|<style[ \t\r\n>].*?</style|<script((?:[^>"']|"[^"]*"|'[^']*')*)>(.*?)</script"#,
    )
});
/// The places where markup may bind names of its own.
static BINDER: LazyLock<Regex> = LazyLock::new(|| {
    let places = [
        r"[ :](?:as|then|catch) (?:\{[^}]*\}|[^}\n])*\}",
        r"\{#each [^}\n]*, [\w$]+\}",
        r"\{#snippet[^)]*",
        r"(?:const|let|function) [^=]*",
        r"let:[^>]*",
        r"\([^()]*\)[^=\n]{0,40}=>|[\w$]+ *=>",
        r#"(?:v-for|v-slot[^=>]*|#[\w-]+)="[^"]*"#,
    ];
    pattern(&places.join("|"))
});
static SVELTE_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{([^{}]*)"));
static VUE_CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\{\{([^{}]*)|[ \t\n](?:[:@]|v-)[^ =>]+="([^"{]*)"#));
/// A name, or what only looks like one: in a string, a comment or a key, or after a dot.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"'[^']*'?|"[^"]*"?|`[^`]*`?|/[/*].*|[.#:@/][\w$]+|[\w$]+:|\$?([A-Za-z_][\w$]*)"#)
});
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[^\w])<([A-Z]\w*)[ \t\r\n/>.]"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z_][A-Za-z0-9_]*"));

pub(super) struct Component {
    /// The file with blanks for all but its scripts, so that each place stays where it is.
    pub script: String,
    pub dialect: SourceType,
    markup: String,
    /// The attributes of its scripts.
    attributes: String,
    is_svelte: bool,
}

impl Component {
    pub fn of(path: &Path, code: &str) -> Option<Self> {
        let extension = path.extension()?;
        let is_svelte = extension.eq_ignore_ascii_case("svelte");
        if !is_svelte && !extension.eq_ignore_ascii_case("vue") {
            return None;
        }
        let (mut script, mut markup) = (" ".repeat(code.len()), code.to_owned());
        let mut attributes = String::new();
        for found in NO_MARKUP.captures_iter(code) {
            let whole = found.get_match();
            markup.replace_range(whole.range(), &" ".repeat(whole.len()));
            if let (Some(tag), Some(body)) = (found.get(1), found.get(2))
                && !tag.as_str().contains("json")
            {
                attributes += tag.as_str();
                script
                    .replace_range(body.start()..body.end() + 2, &format!("{}\n;", body.as_str()));
            }
        }
        let has_lang = |lang| attributes.replace(['"', '\''], "").contains(lang);
        let dialect = match (has_lang("lang=tsx"), has_lang("lang=t")) {
            (true, _) => SourceType::tsx(),
            (false, true) => SourceType::ts(),
            (false, false) => SourceType::jsx(),
        };
        Some(Self { script, dialect: dialect.with_module(true), markup, attributes, is_svelte })
    }

    pub fn add_markup(&self, facts: &mut Facts, uses: &mut Vec<Use>) {
        facts.is_open = true;
        facts.globals.clear();
        let binders = BINDER.find_iter(&self.markup).map(|it| it.as_str());
        let own: HashSet<_> = binders.chain([&*self.attributes]).flat_map(words).collect();
        // A name with a dollar is a rune, or the value of a store.
        uses.retain(|used| match &used.route.start {
            Start::Unbound(name) => !name.starts_with('$') && !own.contains(&**name),
            _ => true,
        });
        if !self.is_svelte && !self.attributes.contains("setup") {
            return;
        }
        let in_script: HashSet<_> = words(&self.script).collect();
        for (span, is_doubtful) in self.names_in_markup() {
            let name = &self.markup[span.clone()];
            if !in_script.contains(name) && !own.contains(name) && !is_predefined(name) {
                let route = Route::new(Start::Unbound(name.to_owned()));
                uses.push(Use { is_doubtful, ..Use::new(route, span) });
            }
        }
    }

    /// Each with whether it is in doubt. Only a tag of Svelte's is not: Vue has global components,
    /// and expressions are not parsed.
    fn names_in_markup(&self) -> Vec<(Span, bool)> {
        let mut names = Vec::new();
        let mut expressions = Vec::new();
        let pattern = if self.is_svelte { &SVELTE_CODE } else { &VUE_CODE };
        for found in pattern.captures_iter(&self.markup) {
            let Some(code) = found.get(1).or(found.get(2)) else { continue };
            expressions.push(code.range());
            for name in NAME.captures_iter(code.as_str()).flat_map(|it| it.get(1)) {
                names.push((code.start() + name.start()..code.start() + name.end(), true));
            }
        }
        for tag in TAG.captures_iter(&self.markup).flat_map(|it| it.get(1)) {
            let next = expressions.partition_point(|code| code.end <= tag.start());
            if expressions.get(next).is_none_or(|code| !code.contains(&tag.start())) {
                names.push((tag.range(), !self.is_svelte));
            }
        }
        names
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    WORD.find_iter(text).map(|word| word.as_str())
}
