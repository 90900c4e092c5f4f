//! Stopping a study from another thread, for a host such as Python whose Ctrl-C does not end the process.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use defilade_formats::error::{check_range, option};
use defilade_formats::{Error, Result};

thread_local! {
    static STOP: OnceCell<Arc<AtomicBool>> = const { OnceCell::new() };
}

/// Runs `work` on threads of its own: so many, or with 0 one for each core. A study or a series of matches within it ends
/// with an error soon after `stop` is set.
pub fn cancellable<T: Send>(
    threads: usize,
    stop: Arc<AtomicBool>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(check_range("threads", threads, 0..=1024)?);
    let pool = pool.start_handler(move |_| STOP.with(|own| _ = own.set(stop.clone()))).build();
    pool.map_err(|error| Error::new(option("threads"), error))?.install(work)
}

pub fn check() -> Result<()> {
    let is_stopped = STOP.with(|own| own.get().is_some_and(|stop| stop.load(Ordering::Relaxed)));
    if is_stopped { Err(Error::new("defilade", "interrupted")) } else { Ok(()) }
}
