//! Why a call gave no answer, with what to do about it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::text::{plain, shorten};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub cause: Cause,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    /// The server or the model cannot be used, so another call would fail too.
    Unavailable,
    MissingModel,
    /// This request or its answer was unusable. Another may do.
    BadAnswer,
}

impl Failure {
    pub fn new(cause: Cause, message: impl AsRef<str>) -> Self {
        Self { cause, message: shorten(&plain(message.as_ref()), 400) }
    }

    pub fn bad_answer(what: &str) -> Self {
        Self::new(
            Cause::BadAnswer,
            format!(
                "the model's answer {what}; `codeanalyze eval` shows whether the model suits the \
                 job"
            ),
        )
    }

    pub fn is_outage(&self) -> bool {
        self.cause != Cause::BadAnswer
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
