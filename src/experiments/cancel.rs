//! Stopping a study from another thread, for a host such as Python whose Ctrl-C does not end the process.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use defilade_formats::{Error, Result};

thread_local! {
    static STOP: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// From now on, [`check`] fails on this thread once `stop` is set.
pub fn watch(stop: Arc<AtomicBool>) {
    STOP.with(|own| _ = own.set(stop));
}

pub fn check() -> Result<()> {
    let is_stopped = STOP.with(|own| own.get().is_some_and(|stop| stop.load(Ordering::Relaxed)));
    if is_stopped { Err(Error::new("defilade", "interrupted")) } else { Ok(()) }
}
