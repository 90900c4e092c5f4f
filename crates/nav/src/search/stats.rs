//! Counts search work, so that budgets and experiments are deterministic and need no clock.

use std::cell::Cell;

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
}

/// Adds to this thread's count. A step is one edge that a search has examined.
pub(crate) fn spend(steps: usize) {
    STEPS.set(STEPS.get() + steps as u64);
}

/// Runs `work`, and returns its result with the number of edges that searches examined on this thread.
pub fn counted<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let before = STEPS.get();
    (work(), STEPS.get() - before)
}
