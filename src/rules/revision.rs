//! What the rules that judge a change look at.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::rule::Fault;
use crate::syntax::changes::new_lines;
use crate::syntax::outline::Outline;
use crate::syntax::testing::{self, Test};

/// One file before a change and after it. A file that is not there is empty.
pub struct Revision {
    pub before: Outline,
    pub now: Outline,
    tests: OnceLock<(Vec<Test>, Vec<Test>)>,
}

impl Revision {
    pub fn new(before: Outline, now: Outline) -> Self {
        Self { before, now, tests: OnceLock::new() }
    }

    /// Those before, and those now.
    pub(super) fn tests(&self) -> &(Vec<Test>, Vec<Test>) {
        self.tests.get_or_init(|| (testing::tests(&self.before), testing::tests(&self.now)))
    }

    /// The faults that a change brought, and did not merely move here from another of its files.
    pub(super) fn new_faults(
        &self,
        all: &[Self],
        find: impl Fn(&Outline) -> Vec<Fault>,
    ) -> Vec<Fault> {
        let mut faults = find(&self.now);
        if faults.is_empty() {
            return faults;
        }
        // Of several alike, the old ones are those on old lines.
        let (text, lines) = (self.now.text(), new_lines(self.before.text(), self.now.text()));
        faults.sort_by_key(|fault| lines.contains(&text.line_of(fault.span.start)));
        remove_alike(&mut faults, &find(&self.before));
        for other in all {
            if faults.is_empty() {
                break;
            }
            let mut moved = find(&other.before);
            remove_alike(&mut moved, &find(&other.now));
            remove_alike(&mut faults, &moved);
        }
        faults
    }
}

/// Each of `others` takes the first fault with its subject.
fn remove_alike(faults: &mut Vec<Fault>, others: &[Fault]) {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for other in others {
        *counts.entry(&other.subject).or_default() += 1;
    }
    faults.retain(|fault| {
        let Some(count @ 1..) = counts.get_mut(&*fault.subject) else { return true };
        *count -= 1;
        false
    });
}
