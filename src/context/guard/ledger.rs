//! What one agent has read, run and been told since its context was last emptied.

use std::collections::VecDeque;
use std::io;

use serde::{Deserialize, Serialize};

use crate::base::text::digest;
use crate::state::State;

const MAX_MARKS: usize = 2_000;
const MAX_READS: usize = 500;
const MAX_CALLS: usize = 32;

/// Where one agent's ledger is kept.
#[derive(Clone)]
pub struct Book {
    folder: State,
    name: String,
}

impl Book {
    pub fn of_agent(folder: &State, agent: &str) -> Self {
        Self { folder: folder.clone(), name: digest(agent) }
    }

    /// The ledger as it is now, without waiting for the lock.
    pub fn read(&self) -> Ledger {
        self.folder.read(&self.name).unwrap_or_default()
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> io::Result<T> {
        self.folder.update(&self.name, change)
    }

    pub fn clear(&self) {
        self.folder.remove(&self.name);
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub reads_since_search: usize,
    /// The oldest first.
    reads: VecDeque<Read>,
    /// The marks of all that happens only once.
    marks: VecDeque<String>,
    /// The marks of the last calls.
    calls: VecDeque<String>,
}

/// A read that the guard let through. Only the transcript knows whether it then took place.
#[derive(Clone, Serialize, Deserialize)]
pub struct Read {
    /// The id of the tool call.
    pub id: Option<String>,
    pub time: f64,
    /// The mark of the path.
    pub file: String,
    /// The mark of the range, the text and the time of the last change.
    pub content: String,
    pub tokens: usize,
}

impl Ledger {
    /// False for the second of two installs, which both see each call.
    pub fn is_new_call(&mut self, id: Option<&str>, subject: &str) -> bool {
        id.is_none_or(|id| add_new(&mut self.calls, mark(id, subject), MAX_CALLS))
    }

    /// True the first time for each topic and subject.
    pub fn is_first(&mut self, topic: &str, subject: &str) -> bool {
        add_new(&mut self.marks, mark(topic, subject), MAX_MARKS)
    }

    /// Whether a topic and subject were marked, which they no longer are.
    pub fn take(&mut self, topic: &str, subject: &str) -> bool {
        let mark = mark(topic, subject);
        self.marks
            .iter()
            .position(|other| *other == mark)
            .and_then(|index| self.marks.remove(index))
            .is_some()
    }

    pub fn has(&self, topic: &str, subject: &str) -> bool {
        self.marks.contains(&mark(topic, subject))
    }

    pub fn reads_of<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Read> {
        self.reads.iter().filter(move |read| read.file == file)
    }

    pub fn add_read(&mut self, read: Read) {
        self.reads.push_back(read);
        self.reads.drain(..self.reads.len().saturating_sub(MAX_READS));
    }

    pub fn forget_reads(&mut self, ids: &[String]) {
        self.reads.retain(|read| read.id.as_ref().is_none_or(|id| !ids.contains(id)));
    }
}

pub fn mark(topic: &str, subject: &str) -> String {
    digest(format!("{topic}\0{subject}"))[..10].to_owned()
}

fn add_new(marks: &mut VecDeque<String>, mark: String, limit: usize) -> bool {
    if marks.contains(&mark) {
        return false;
    }
    marks.push_back(mark);
    marks.drain(..marks.len().saturating_sub(limit));
    true
}
