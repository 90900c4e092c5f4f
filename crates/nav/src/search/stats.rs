//! Counts the work of searches, so that budgets and studies need no clock.

use std::cell::Cell;

thread_local! {
    static STEPS: Cell<u64> = const { Cell::new(0) };
}

/// A step is one way on that a search has weighed.
pub(crate) fn spend(steps: usize) {
    STEPS.set(STEPS.get() + steps as u64);
}

/// What some work gives, and the steps that its searches took.
pub fn counted<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let before = STEPS.get();
    (work(), STEPS.get() - before)
}
