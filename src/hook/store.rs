//! Keeps a session on disk: one JSON file under one lock, beside the texts that it refers to.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::time::Duration;

use super::session::Session;
use crate::base::platform;
use crate::base::text::{Text, digest};
use crate::state::{self, State};

/// Changes with the form of a session, so that two versions never read each other's work.
pub const FORMAT: u32 = 3;
const FILE: &str = "session-3.json";
/// The lock is held for microseconds, unless its holder was stopped.
const PATIENCE: Duration = Duration::from_millis(1_500);

pub type Edition = (u64, std::time::SystemTime);

#[derive(Clone)]
pub struct Store {
    pub key: String,
    pub state: State,
    folder: State,
}

impl Store {
    pub fn of_session(state: &State, session_id: &str) -> Self {
        Self::at(state, digest(format!("{FORMAT} {session_id}")))
    }

    fn at(state: &State, key: String) -> Self {
        Self { folder: state.within(state::SESSIONS).within(&key), state: state.clone(), key }
    }

    /// Every session that is kept.
    pub fn all(state: &State) -> Vec<Self> {
        Self::named_in(state.within(state::SESSIONS).root(), state)
    }

    /// The sessions whose keys are the names in a folder.
    pub fn named_in(folder: &std::path::Path, state: &State) -> Vec<Self> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .map(|entry| Self::at(state, entry.file_name().to_string_lossy().into_owned()))
            .collect()
    }

    /// The session as it is now, without waiting for the lock.
    pub fn read(&self) -> Option<Session> {
        self.folder.read(FILE)
    }

    /// Changes whenever the session does.
    pub fn edition(&self) -> Option<Edition> {
        let metadata = fs::metadata(self.folder.path(FILE)).ok()?;
        Some((platform::file_identity(&metadata), metadata.modified().ok()?))
    }

    /// Changes the session under its lock. If that fails, the stored session is as it was.
    pub fn update<T>(&self, change: impl FnOnce(&mut Session) -> io::Result<T>) -> io::Result<T> {
        let _lock = self.folder.lock(PATIENCE)?;
        let stored = fs::read(self.folder.path(FILE)).ok();
        let mut session = stored.as_deref().map_or_else(Session::default, |bytes| {
            serde_json::from_slice(bytes).unwrap_or_else(|_| self.after_damage())
        });
        let texts = |session: &Session| session.texts().cloned().collect::<HashSet<_>>();
        let held = texts(&session);
        let result = change(&mut session)?;
        let bytes = serde_json::to_vec(&session)?;
        if stored.is_none_or(|stored| stored != bytes) {
            self.folder.write_bytes(FILE, &bytes)?;
            for name in held.difference(&texts(&session)) {
                let _ = fs::remove_file(self.folder.path(name));
            }
        }
        Ok(result)
    }

    /// Stores what was worked out from `seen` outside the lock, unless other such work came first.
    pub fn commit(
        &self,
        seen: &Session,
        change: impl FnOnce(&mut Session) -> io::Result<()>,
    ) -> io::Result<bool> {
        self.update(|session| {
            if session.revision != seen.revision {
                return Ok(false);
            }
            session.revision += 1;
            change(session)?;
            session.prune();
            Ok(true)
        })
    }

    fn after_damage(&self) -> Session {
        self.state.log("a session's state was damaged, and is started afresh");
        let mut session = Session::default();
        session.notices.add_once(DAMAGE_NOTICE);
        session
    }

    /// Keeps a text under its digest, if the session refers to it. Call it inside [`Self::update`].
    pub fn save_text(&self, session: &Session, name: &str, bytes: &[u8]) -> io::Result<()> {
        let is_kept = || {
            fs::metadata(self.folder.path(name)).is_ok_and(|kept| kept.len() == bytes.len() as u64)
        };
        if session.texts().any(|needed| needed == name) && !is_kept() {
            platform::private_file()
                .write(true)
                .create(true)
                .truncate(true)
                .open(self.folder.path(name))?
                .write_all(bytes)?;
        }
        Ok(())
    }

    /// `None` if the session no longer needs the text, or if it is damaged.
    pub fn text(&self, name: &str) -> Option<Text> {
        fs::read(self.folder.path(name)).ok().filter(|bytes| digest(bytes) == name).map(Text::new)
    }
}

pub const DAMAGE_NOTICE: &str =
    "Its saved state was damaged and has been reset, so the last edits may not have been reviewed.";
