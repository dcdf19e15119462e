//! One text of a file, parsed only if something has to be looked for in it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::ledger::Place;
use crate::base::text::{Text, digest, without_spaces};
use crate::config::Policy;
use crate::pipeline::parsed::Parsed;
use crate::rules::Finding;
use crate::rules::{Check, HouseStyle, Rule, Source};
use crate::syntax::language::Language;
use crate::syntax::languages;
use crate::syntax::outline::Outline;
use crate::workspace::project::Project;

/// The checks whose verdict on a text owes nothing to its neighbours or to an edit.
const SELF_CONTAINED: [Check; 5] =
    [Check::Syntax, Check::Review, Check::Team, Check::Lint, Check::Docstring];

pub struct Version {
    pub text: Text,
    pub digest: String,
    pub policy: Policy,
    /// When the file is known to have held it.
    pub time: f64,
    /// Relative to the project.
    path: PathBuf,
    language: &'static Language,
    parsed: OnceCell<Result<Parsed>>,
    lines_by_text: OnceCell<HashMap<String, Vec<usize>>>,
    lines_by_key: OnceCell<HashMap<String, Vec<usize>>>,
}

impl Version {
    pub fn new(project: &Project, file: &Path, text: Text, time: f64) -> Self {
        let path = project.relative(file).to_owned();
        let language = project.admit_content(file, text.bytes(), true).unwrap_or(&languages::DATA);
        let mut policy = project.config.policy(&path);
        if std::ptr::eq(language, &languages::DATA) {
            policy.rules.retain(|rule| rule.source() == Source::Linter);
        }
        Self {
            digest: digest(text.bytes()),
            text,
            policy,
            time,
            path,
            language,
            parsed: OnceCell::new(),
            lines_by_text: OnceCell::new(),
            lines_by_key: OnceCell::new(),
        }
    }

    pub fn parsed(&self) -> Result<&Parsed, &anyhow::Error> {
        let parse = || {
            let mut policy = self.policy.clone();
            policy.rules.retain(|rule| SELF_CONTAINED.contains(&rule.check));
            let outline = Outline::new(&self.path, self.text.clone(), self.language)?;
            let style = HouseStyle::new(policy.naming, &outline, &|_| None);
            Ok(Parsed::new(outline, &policy, &style))
        };
        self.parsed.get_or_init(|| crate::pipeline::parsed::without_panic(parse)).as_ref()
    }

    pub fn is_broken(&self) -> bool {
        !self.parsed().is_ok_and(|parsed| !parsed.is_broken())
    }

    pub fn scope(&self, line: usize) -> String {
        self.parsed().map(|parsed| parsed.scope(line)).unwrap_or_default()
    }

    pub fn silences(&self, rule: &Rule, line: usize) -> bool {
        self.parsed().is_ok_and(|parsed| parsed.suppressions.covers(rule, line))
    }

    /// The lines on which the parser finds something with this key.
    pub fn lines_with_key(&self, key: &str) -> &[usize] {
        let index = self.lines_by_key.get_or_init(|| {
            let findings = self.parsed().into_iter().flat_map(Parsed::findings);
            grouped(findings.map(|finding| (finding.key.clone(), finding.line)))
        });
        index.get(key).map_or(&[], Vec::as_slice)
    }

    /// The lines that read the same, but for their blanks.
    pub fn lines_like(&self, line: &str) -> &[usize] {
        let index = self.lines_by_text.get_or_init(|| {
            grouped(
                (1..=self.text.line_count())
                    .map(|number| (without_spaces(&self.text.line(number)), number)),
            )
        });
        index.get(&without_spaces(line)).map_or(&[], Vec::as_slice)
    }

    /// The place of a finding that was made on this text.
    pub fn place_of(&self, finding: &Finding) -> Place {
        let is_provable = finding.rule.source() == Source::Parser
            && self.lines_with_key(&finding.key).contains(&finding.line);
        self.place(finding, finding.line, is_provable)
    }

    pub fn place(&self, finding: &Finding, line: usize, is_provable: bool) -> Place {
        let alike = if is_provable {
            self.lines_with_key(&finding.key)
        } else {
            self.lines_like(&self.text.line(line))
        };
        let scope = self.scope(line);
        let has_twin = alike.iter().any(|&other| other != line && self.scope(other) == scope);
        Place {
            text: self.digest.clone(),
            line,
            scope,
            is_doubtful: self.is_broken(),
            has_twin,
            is_provable,
            time: self.time,
        }
    }
}

fn grouped(pairs: impl Iterator<Item = (String, usize)>) -> HashMap<String, Vec<usize>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::new();
    for (key, line) in pairs {
        groups.entry(key).or_default().push(line);
    }
    groups
}
