//! What a rule is, what it gets and what it gives.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use super::house_style::HouseStyle;
use super::revision::Revision;
use crate::base::text::{Span, essence, listed, plain, shorten};
use crate::prose::HumanLanguage;
use crate::secrets::masked;
use crate::syntax::language::Language;
use crate::syntax::outline::Outline;
use crate::syntax::testing::Test;
use crate::syntax::tree::{Node, Role};

/// The languages that have a grammar.
pub(super) const PARSED: &str =
    "PHP JavaScript TypeScript TSX Svelte Vue Python Rust Go Java C# Ruby";
/// Those that can hold tests.
pub(super) const TESTED: &str = "PHP JavaScript TypeScript TSX Python Rust Go Java C# Ruby";
/// Those whose names are followed to their definitions. The others have compilers.
pub(super) const RESOLVED: &str = "PHP JavaScript TypeScript TSX Svelte Vue Python";
pub(super) const ANY: &str = "";
/// How much of a node's text tells one fault from another.
const MAX_SUBJECT_CHARS: usize = 200;
const MAX_QUOTED_CHARS: usize = 50;

pub struct Rule {
    pub id: &'static str,
    pub check: Check,
    pub severity: Severity,
    /// The names of the languages that it reads, blank-separated. It has fixtures for each.
    pub languages: &'static str,
    /// Markdown: a heading, a paragraph that says what it finds, then the details.
    pub page: &'static str,
    pub finder: Finder,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    /// The code does not work, or is not safe. The hook keeps the finding open until it is fixed.
    Serious,
    Minor,
}

pub enum Finder {
    Parser(fn(&Context) -> Vec<Fault>),
    /// Reads one file of a change, and may look at the others.
    Change(fn(&Revision, &[Revision]) -> Vec<Fault>),
    /// Needs a project's other files.
    Project,
    /// A team's regular expression.
    Pattern,
    Model,
    Linter,
}

/// Who established a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Parser,
    Model,
    Linter,
}

/// The families of rules, in the order in which their findings are shown.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Syntax,
    Reference,
    Review,
    Team,
    Lint,
    Shortcut,
    Naming,
    Translate,
    Docstring,
}

impl Check {
    pub const ALL: [Self; 9] = [
        Self::Syntax,
        Self::Reference,
        Self::Review,
        Self::Team,
        Self::Lint,
        Self::Shortcut,
        Self::Naming,
        Self::Translate,
        Self::Docstring,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::Reference => "reference",
            Self::Review => "review",
            Self::Team => "team",
            Self::Lint => "lint",
            Self::Shortcut => "shortcut",
            Self::Naming => "naming",
            Self::Translate => "translate",
            Self::Docstring => "docstring",
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Rule {
    pub fn is_serious(&self) -> bool {
        self.severity == Severity::Serious
    }

    pub fn source(&self) -> Source {
        match self.finder {
            Finder::Parser(_) | Finder::Change(_) | Finder::Project | Finder::Pattern => {
                Source::Parser
            }
            Finder::Model => Source::Model,
            Finder::Linter => Source::Linter,
        }
    }

    pub fn reads(&self, language: &Language) -> bool {
        self.languages == ANY || listed(self.languages, language.name)
    }

    /// The first paragraph of its page, on one line.
    pub fn summary(&self) -> String {
        let lines = self.page.lines().skip(2).take_while(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(" ")
    }

    /// What the parser finds for this rule.
    pub fn find(&self, context: &Context) -> Vec<Fault> {
        let language = context.outline.language;
        let reads_its_code =
            language.format.and_then(|it| it.code).is_some_and(|it| self.reads(it));
        match self.finder {
            Finder::Parser(find) if self.reads(language) || reads_its_code => find(context),
            _ => Vec::new(),
        }
    }

    pub fn find_in_change(&self, revision: &Revision, all: &[Revision]) -> Vec<Fault> {
        match self.finder {
            Finder::Change(find) if self.reads(revision.now.language) => find(revision, all),
            _ => Vec::new(),
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.id.serialize(serializer)
    }
}

/// How a finding keeps its rule, which may be a team's.
pub(super) mod stored {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Rule, Source};
    use crate::rules::{by_id, team};

    pub fn serialize<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
        (rule.id, rule.source()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<&'static Rule, D::Error> {
        let (id, source) = <(String, Source)>::deserialize(from)?;
        Ok(by_id(&id).unwrap_or_else(|| team::named(&id, source == Source::Model)))
    }
}

/// What a rule may look at.
pub struct Context<'a> {
    pub outline: &'a Outline,
    pub style: &'a HouseStyle<'a>,
    pub target_language: HumanLanguage,
    /// The rules of the repository's own.
    pub team: &'a [&'static Rule],
}

impl Context<'_> {
    /// Judges each node that has a role.
    pub(super) fn each(
        &self,
        role: Role,
        judge: impl Fn(Node, &Outline) -> Option<Fault>,
    ) -> Vec<Fault> {
        let nodes = self.outline.tree.nodes().filter(|node| node.role() == role);
        nodes.filter_map(|node| judge(node, self.outline)).collect()
    }
}

/// One breach of a rule.
pub struct Fault {
    pub span: Span,
    /// What it is about, free of position and layout.
    pub subject: String,
    pub message: String,
    pub suggestion: Option<String>,
}

impl Fault {
    pub fn new(span: Span, subject: &str, message: String) -> Self {
        Self { span, subject: subject.to_owned(), message, suggestion: None }
    }

    pub(super) fn on(node: Node, message: String) -> Self {
        Self::new(node.span(), &essence(&shorten(&node.text(), MAX_SUBJECT_CHARS)), message)
    }
}

/// A piece of code, short enough for a message and without its secrets.
pub(super) fn quoted(outline: &Outline, span: Span) -> String {
    format!("`{}`", shorten(&plain(&masked(outline.text(), span)), MAX_QUOTED_CHARS))
}

pub(super) fn title_of(outline: &Outline, test: &Test) -> String {
    let is_quoted = test.title.len() < test.span.len();
    quoted(
        outline,
        test.span.start + usize::from(is_quoted)..test.span.end - usize::from(is_quoted),
    )
}
