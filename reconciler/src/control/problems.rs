//! What keeps the loop from its work, for the readiness probe.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

#[derive(Clone, Default)]
pub(crate) struct Problems {
    open: Arc<Mutex<BTreeMap<u64, String>>>,
    slots: Arc<AtomicU64>,
}

/// One part's problem, if it has one. It goes when the part does.
pub(crate) struct Slot {
    problems: Problems,
    id: u64,
}

impl Problems {
    pub(crate) fn list(&self) -> Vec<String> {
        let mut list: Vec<_> = self.open.lock().values().cloned().collect();
        list.sort_unstable();
        list.dedup();
        list
    }

    /// A slot that starts with what its part has yet to do.
    pub(crate) fn slot(&self, pending: String) -> Slot {
        let id = self.slots.fetch_add(1, Ordering::Relaxed);
        self.open.lock().insert(id, pending);
        Slot { problems: self.clone(), id }
    }
}

impl Slot {
    /// Logs the problem once, however often it is retried.
    pub(crate) fn set(&self, problem: &str) {
        if self.problems.open.lock().insert(self.id, problem.to_owned()).as_deref() != Some(problem) {
            tracing::warn!("{problem}");
        }
    }

    pub(crate) fn clear(&self) {
        self.problems.open.lock().remove(&self.id);
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.clear();
    }
}
