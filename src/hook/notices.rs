//! What the user has to hear of the hook's own troubles: each topic once in a session.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::base::text::{digest, plain};
use crate::secrets::mask_message;

const MAX_WAITING: usize = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Notices {
    waiting: Vec<String>,
    /// The last few that were handed to the client.
    given: Vec<String>,
    topics: BTreeSet<String>,
}

impl Notices {
    pub fn add(&mut self, topic: &str, message: &str) {
        if self.waiting.len() < MAX_WAITING && self.topics.insert(digest(topic)) {
            self.waiting.push(mask_message(&plain(message)));
        }
    }

    /// For a message that is its own topic.
    pub fn add_once(&mut self, message: &str) {
        self.add(message, message);
    }

    /// Lets a topic come up again, now that its trouble is over.
    pub fn close(&mut self, topic: &str) {
        self.topics.remove(&digest(topic));
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn take(&mut self) -> Vec<String> {
        self.given.extend_from_slice(&self.waiting);
        self.given.drain(..self.given.len().saturating_sub(MAX_WAITING));
        std::mem::take(&mut self.waiting)
    }

    /// For a client that has shown none of them.
    pub fn take_again(&mut self) -> Vec<String> {
        self.take();
        std::mem::take(&mut self.given)
    }
}
