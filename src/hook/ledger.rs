//! Every finding that a session's agents brought in: where it is now, and who has heard of it.
//!
//! A serious finding leaves the ledger only after it has left the work tree.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::trail::Owner;
use crate::rules::Finding;
use crate::rules::{Check, Source};

/// The most serious findings that are open in one session.
pub const MAX_OPEN: usize = 2_000;
/// The most entries of each other kind. The oldest go first.
const MAX_KEPT: [(Kind, usize); 4] =
    [(Kind::Away, 500), (Kind::MinorToTell, 300), (Kind::MinorDone, 50), (Kind::Mended, 50)];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: u64,
    /// The edit, burst or linter run that it came from.
    pub origin: u64,
    pub owner: Owner,
    pub root: PathBuf,
    pub file: PathBuf,
    pub finding: Finding,
    pub place: Place,
    pub status: Status,
    /// When the status last changed.
    pub since: f64,
    pub hold: Hold,
    pub heard: Heard,
    /// Whether the model's words for it came after the agent had heard of it.
    pub has_sequel: bool,
    pub is_shown_to_user: bool,
    /// Whether it was shown at the end of a session whose client drops all else.
    pub is_printed: bool,
    /// Whether `crosscheck` found it, which alone can then move it or close it.
    pub is_crosschecked: bool,
}

/// Where a finding was last seen.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    /// The digest of a stored text.
    pub text: String,
    pub line: usize,
    /// The declarations around it.
    pub scope: String,
    /// Whether the scope is only what the parser made of a broken text.
    pub is_doubtful: bool,
    /// Whether its scope has another just like it.
    pub has_twin: bool,
    /// Whether the parser finds it in that text alone. Any other is known only by its line.
    pub is_provable: bool,
    pub time: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Open,
    /// Something other than an agent's edit took it out of the work tree, and may bring it back.
    Away,
    /// The same for a linter's finding, whose line may still be there.
    Withdrawn,
    /// An agent's edit fixed or silenced it.
    Mended,
}

/// Why an entry does not go out yet.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hold {
    None,
    /// The next edit of that tool round may mend it.
    Round(u64),
    /// It waits for the model and the linters, so that its burst has one summary.
    Burst,
    /// It is normal in the middle of a task.
    Stop,
}

/// What the agent has been told of an entry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Heard {
    Nothing,
    /// Only as part of "+3 more", which will do for a minor one.
    Count,
    Text,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Open,
    Away,
    Mended,
    MinorToTell,
    MinorDone,
}

impl Entry {
    pub fn new(
        origin: u64,
        owner: &Owner,
        root: &Path,
        file: &Path,
        finding: &Finding,
        place: Place,
    ) -> Self {
        Self {
            id: 0,
            origin,
            owner: owner.clone(),
            root: root.to_owned(),
            file: file.to_owned(),
            finding: Finding { line: place.line, line_text: String::new(), ..finding.clone() },
            since: place.time,
            place,
            status: Status::Open,
            hold: Hold::None,
            heard: Heard::Nothing,
            has_sequel: false,
            is_shown_to_user: false,
            is_printed: false,
            is_crosschecked: false,
        }
    }

    pub fn is_serious(&self) -> bool {
        self.finding.rule.is_serious()
    }

    pub fn is_open(&self) -> bool {
        self.status == Status::Open
    }

    pub fn is_linters(&self) -> bool {
        self.finding.rule.source() == Source::Linter
    }

    /// Whether only its linter can open it again.
    pub fn is_closed_by_linter(&self) -> bool {
        self.is_linters() && matches!(self.status, Status::Withdrawn | Status::Mended)
    }

    pub fn is_news(&self) -> bool {
        self.is_open() && (self.heard == Heard::Nothing || self.has_sequel)
    }

    pub fn tell(&mut self, heard: Heard) {
        self.has_sequel = false;
        if self.heard != Heard::Text {
            self.heard = heard;
        }
    }

    pub fn open_at(&mut self, place: Place) {
        self.set_status(Status::Open, place.time);
        self.finding.line = place.line;
        self.place = place;
    }

    pub fn set_status(&mut self, status: Status, now: f64) {
        if self.status != status {
            (self.status, self.since) = (status, now);
        }
    }

    fn kind(&self) -> Kind {
        match self.status {
            _ if !self.is_serious()
                && self.heard == Heard::Nothing
                && self.status != Status::Mended =>
            {
                Kind::MinorToTell
            }
            _ if !self.is_serious() => Kind::MinorDone,
            Status::Open => Kind::Open,
            Status::Away | Status::Withdrawn => Kind::Away,
            Status::Mended => Kind::Mended,
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub entries: Vec<Entry>,
    last_id: u64,
}

impl Ledger {
    pub fn in_file<'a>(&'a self, file: &'a Path) -> impl Iterator<Item = &'a Entry> {
        self.entries.iter().filter(move |entry| entry.file == file)
    }

    pub fn get(&mut self, id: u64) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.id == id)
    }

    /// Returns whether there was room for all.
    pub fn add(&mut self, entries: Vec<Entry>) -> bool {
        let mut open = self.entries.iter().filter(|entry| entry.kind() == Kind::Open).count();
        for entry in entries {
            open += usize::from(entry.is_serious());
            if !entry.is_serious() || open <= MAX_OPEN {
                self.last_id += 1;
                self.entries.push(Entry { id: self.last_id, ..entry });
            }
        }
        open <= MAX_OPEN
    }

    /// Closes an entry that an edit has fixed. Returns its check if the agent had been told of it.
    pub fn mend(&mut self, id: u64, now: f64) -> Option<Check> {
        let entry = self.get(id).filter(|entry| entry.status != Status::Mended)?;
        entry.set_status(Status::Mended, now);
        (entry.heard == Heard::Text).then_some(entry.finding.rule.check)
    }

    pub fn withdraw(&mut self, id: u64, now: f64) {
        if let Some(entry) = self.get(id) {
            entry.set_status(Status::Withdrawn, now);
        }
    }

    pub fn has_open_syntax_error(&self, file: &Path) -> bool {
        self.in_file(file).any(|entry| entry.is_open() && entry.finding.rule.check == Check::Syntax)
    }

    /// Whether a broken reference has been found on a line.
    pub fn explains(&self, file: &Path, line: usize) -> bool {
        let open = self.entries.iter().filter(|it| it.is_crosschecked && it.kind() == Kind::Open);
        open.flat_map(|entry| entry.finding.places(&entry.file)).any(|place| place == (file, line))
    }

    /// Lets an agent's minor findings out without the model's words.
    pub fn release(&mut self, agent: &str) {
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.owner.agent == agent && entry.hold == Hold::Burst)
        {
            entry.hold = Hold::None;
        }
    }

    pub fn prune(&mut self) {
        for (kind, limit) in MAX_KEPT {
            let of_kind = self.entries.iter().filter(|entry| entry.kind() == kind);
            let mut ages: Vec<_> = of_kind.map(|entry| (entry.since, entry.id)).collect();
            if ages.len() <= limit {
                continue;
            }
            // Of those that came together, the first in the file stay.
            ages.sort_by(|(a, first), (b, second)| b.total_cmp(a).then(first.cmp(second)));
            let dropped: std::collections::HashSet<_> =
                ages[limit..].iter().map(|(_, id)| *id).collect();
            self.entries.retain(|entry| !dropped.contains(&entry.id));
        }
    }
}
