//! What one agent has read, run and been told since its context was last emptied.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::client::protocol::Sighting;
use crate::text::digest;

const MAX_REMEMBERED: usize = 2_000;
const MAX_SIGHTINGS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub reads_since_search: usize,
    /// The estimated tokens read, by the mark of the file.
    tokens: BTreeMap<String, usize>,
    /// The marks of all that happens only once.
    marks: VecDeque<String>,
    sightings: VecDeque<Sighting>,
}

impl Ledger {
    pub fn is_news(&mut self, sighting: Sighting) -> bool {
        let is_news = !self.sightings.iter().any(|earlier| sighting.repeats(earlier));
        self.sightings.push_front(sighting);
        self.sightings.truncate(MAX_SIGHTINGS);
        is_news
    }

    /// True the first time for each topic and subject.
    pub fn is_first(&mut self, topic: &str, subject: &str) -> bool {
        let mark = mark(topic, subject);
        let is_first = !self.marks.contains(&mark);
        self.marks.extend(is_first.then_some(mark));
        self.marks.drain(..self.marks.len().saturating_sub(MAX_REMEMBERED));
        is_first
    }

    /// Whether a topic and subject were marked, which they no longer are.
    pub fn take(&mut self, topic: &str, subject: &str) -> bool {
        let mark = mark(topic, subject);
        self.marks.iter().position(|other| *other == mark).and_then(|index| self.marks.remove(index)).is_some()
    }

    pub fn has(&self, topic: &str, subject: &str) -> bool {
        self.marks.contains(&mark(topic, subject))
    }

    pub fn note_flood(&mut self, command: String) {
        self.is_first("flood", &command);
    }

    pub fn tokens_read(&mut self, file: &str) -> &mut usize {
        if self.tokens.len() > MAX_REMEMBERED {
            self.tokens.clear();
        }
        self.tokens.entry(mark("file", file)).or_default()
    }
}

fn mark(topic: &str, subject: &str) -> String {
    digest(format!("{topic}\0{subject}"))[..10].to_owned()
}
