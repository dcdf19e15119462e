//! Keeps a session on disk: one JSON file under one lock, beside the texts that its bursts refer to.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::time::Duration;

use super::burst::Burst;
use super::session::Session;
use crate::platform;
use crate::state::{self, State};
use crate::text::{Text, digest};

const FILE: &str = "session.json";
/// The lock is held for microseconds, unless its holder was stopped.
const PATIENCE: Duration = Duration::from_millis(1_500);

pub type Version = (u64, std::time::SystemTime);

#[derive(Clone)]
pub struct Store {
    pub key: String,
    pub state: State,
    folder: State,
}

impl Store {
    pub fn of_session(state: &State, session_id: &str) -> Self {
        Self::at(state, digest(session_id))
    }

    pub fn at(state: &State, key: String) -> Self {
        Self { folder: state.within(state::SESSIONS).within(&key), state: state.clone(), key }
    }

    /// The session as it is now, without waiting for the lock.
    pub fn read(&self) -> Option<Session> {
        self.folder.read(FILE)
    }

    /// Changes whenever the session does.
    pub fn version(&self) -> Option<Version> {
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
        let texts = |session: &Session| session.bursts.iter().flat_map(Burst::texts).cloned().collect::<HashSet<_>>();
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

    fn after_damage(&self) -> Session {
        self.state.log("a session's state was damaged, and is started afresh");
        let mut session = Session::default();
        session.notify("damage", DAMAGE_NOTICE.to_owned());
        session
    }

    /// Keeps a text under its digest, if a burst refers to it. Call it inside [`Self::update`].
    pub fn save_text(&self, session: &Session, name: &str, bytes: &[u8]) -> io::Result<()> {
        let is_kept = || fs::metadata(self.folder.path(name)).is_ok_and(|kept| kept.len() == bytes.len() as u64);
        if session.bursts.iter().flat_map(Burst::texts).any(|needed| needed == name) && !is_kept() {
            platform::private_file()
                .write(true)
                .create(true)
                .truncate(true)
                .open(self.folder.path(name))?
                .write_all(bytes)?;
        }
        Ok(())
    }

    /// `None` if a later edit has replaced the text, or if it is damaged.
    pub fn text(&self, name: &str) -> Option<Text> {
        fs::read(self.folder.path(name)).ok().filter(|bytes| digest(bytes) == name).map(Text::new)
    }
}

pub const DAMAGE_NOTICE: &str =
    "Its saved state was damaged and has been reset, so the last edits may not have been reviewed.";
