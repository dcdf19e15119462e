//! The time that a guard may take, whatever the file or the command.

use std::time::{Duration, Instant};

const ALLOWANCE: Duration = Duration::from_millis(600);
/// A program is given less, so that it is ended before the thread that started it is left behind.
const PROGRAM_ALLOWANCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(super) struct Deadline {
    start: Instant,
}

impl Deadline {
    pub fn start() -> Self {
        Self { start: Instant::now() }
    }

    /// The result of some work that changes nothing, unless it is late. Late work ends with the
    /// process.
    pub fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        crate::base::process::in_time(ALLOWANCE.saturating_sub(self.start.elapsed()), work)
    }

    /// `None` once it is too late to start one.
    pub fn left_for_a_program(self) -> Option<Duration> {
        PROGRAM_ALLOWANCE.checked_sub(self.start.elapsed())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn work_that_never_ends_is_left_behind() {
        let deadline = super::Deadline::start();
        let endless = || loop {
            std::thread::park();
        };
        assert_eq!(deadline.run::<()>(endless), None);
        assert_eq!(deadline.left_for_a_program(), None);
    }
}
