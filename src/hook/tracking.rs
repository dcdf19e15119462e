//! Finds a finding again in another text of its file, and never takes a look-alike for it.

use std::collections::{HashMap, HashSet};

use super::ledger::Place;
use super::store::Store;
use super::version::Version;
use crate::base::text::Text;
use crate::rules::Finding;
use crate::rules::{Check, Source};
use crate::syntax::line_map::LineMap;

/// Who made the one text from the other.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    /// What an agent moves, or whose function it renames, is still the same finding.
    Agent,
    /// A user, a formatter or git. The same line in another function may be another branch's.
    Unknown,
}

pub struct Tracker<'a> {
    store: &'a Store,
    target: &'a Version,
    /// Each earlier text by its digest, with the way from it to the target.
    sources: HashMap<String, Option<(Text, LineMap)>>,
    /// The keys and lines that have been found, since no two findings are the same one.
    claimed: HashSet<(String, usize)>,
}

impl<'a> Tracker<'a> {
    pub fn new(store: &'a Store, target: &'a Version) -> Self {
        Self { store, target, sources: HashMap::new(), claimed: HashSet::new() }
    }

    /// Makes a text known that may not be stored.
    pub fn know(&mut self, source: &Version) {
        let way = || Some((source.text.clone(), LineMap::between(&source.text, &self.target.text)));
        self.sources.entry(source.digest.clone()).or_insert_with(way);
    }

    pub fn is_claimed(&self, finding: &Finding, line: usize) -> bool {
        self.claimed.contains(&(finding.key.clone(), line))
    }

    pub fn find(&mut self, finding: &Finding, from: &Place, author: Author) -> Option<Place> {
        if !self.target.policy.runs(finding.rule) {
            return None;
        }
        let place = if from.text == self.target.digest {
            Place { time: self.target.time, ..from.clone() }
        } else {
            let line = self.line_now(finding, from, author)?;
            let mut place = self.target.place(finding, line, from.is_provable);
            place.is_doubtful &= from.is_doubtful || place.scope != from.scope;
            place
        };
        self.claimed.insert((finding.key.clone(), place.line)).then_some(place)
    }

    fn line_now(&mut self, finding: &Finding, from: &Place, author: Author) -> Option<usize> {
        let target = self.target;
        let (earlier, map) = self
            .sources
            .entry(from.text.clone())
            .or_insert_with(|| {
                let earlier = self.store.text(&from.text)?;
                let map = LineMap::between(&earlier, &target.text);
                Some((earlier, map))
            })
            .as_ref()?;
        let image = map.image(from.line).unwrap_or_default();

        let mut candidates = Vec::new();
        if from.is_provable {
            candidates.extend(target.lines_with_key(&finding.key));
        }
        // The parser may overlook a bug beside a syntax error.
        if !from.is_provable || (target.is_broken() && finding.rule.check != Check::Syntax) {
            candidates.extend(target.lines_like(&earlier.line(from.line)));
            if candidates.is_empty() && finding.rule.is_serious() {
                let code = earlier.line(from.line);
                let is_remarked = |&line: &usize| {
                    map.is_new(line) && only_adds_a_comment(&code, &target.text.line(line))
                };
                candidates.extend((1..=target.text.line_count()).filter(is_remarked));
            }
            // New brackets may be the agent's fix, and new quotes a linter's. Else they are a
            // formatter's.
            if author == Author::Unknown
                && finding.rule.source() != Source::Linter
                && !image.is_empty()
            {
                candidates.push(image.start);
            }
        }
        candidates.retain(|&line| {
            !self.claimed.contains(&(finding.key.clone(), line))
                && !target.silences(finding.rule, line)
        });
        candidates.sort_by_key(|&line| (!image.contains(&line), line.abs_diff(from.line)));

        let is_traced = |line: usize| image.contains(&line) || map.is_new(line);
        let is_alone = from.is_provable && !from.has_twin;
        let in_scope = candidates
            .iter()
            .find(|&&line| target.scope(line) == from.scope && (is_alone || is_traced(line)));
        let elsewhere = candidates.iter().find(|&&line| match author {
            Author::Agent => is_traced(line),
            Author::Unknown => from.is_doubtful && image.contains(&line),
        });
        in_scope.or(elsewhere).copied()
    }
}

fn only_adds_a_comment(code: &str, line: &str) -> bool {
    let added = line.trim_start().strip_prefix(code.trim_start()).map(str::trim_start);
    added
        .is_some_and(|added| ["#", "//", "/*", "--"].iter().any(|marker| added.starts_with(marker)))
}
