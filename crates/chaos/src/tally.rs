//! What happened, and what must not have.

use std::collections::BTreeMap;

use parking_lot::Mutex;

const SHOWN: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Violation {
    MessageLost,
    MessageRepeated,
    WriteRepeated,
    WriteUnconfirmed,
    WriteMisreported,
    TaskStuck,
    WatcherDisagreed,
    /// A wrong refusal, or a node that died by itself.
    Misbehaved,
}

#[derive(Default)]
pub(crate) struct Tally {
    counts: Mutex<BTreeMap<String, usize>>,
    violations: Mutex<Vec<(Violation, String)>>,
}

impl Tally {
    pub(crate) fn count(&self, what: impl Into<String>) {
        *self.counts.lock().entry(what.into()).or_default() += 1;
    }

    pub(crate) fn has(&self, what: &str) -> bool {
        self.counts.lock().contains_key(what)
    }

    pub(crate) fn report(&self, violation: Violation, detail: String) {
        self.violations.lock().push((violation, detail));
    }

    /// Returns the number of violations.
    pub(crate) fn print(&self) -> usize {
        for (what, count) in &*self.counts.lock() {
            println!("{count:>7}  {what}");
        }
        let mut violations = self.violations.lock();
        violations.sort();
        println!("{:>7}  violations", violations.len());
        for kind in violations.chunk_by(|a, b| a.0 == b.0) {
            println!("{:>7}  {:?}", kind.len(), kind[0].0);
            kind.iter().take(SHOWN).for_each(|(_, detail)| println!("           {detail}"));
        }
        violations.len()
    }
}
