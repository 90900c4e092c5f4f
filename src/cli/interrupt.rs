//! Signals. On Ctrl-C: finish the file that is being written, say what is kept, and stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use defilade_formats::files;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::output;

const LOOK_EVERY: Duration = Duration::from_millis(50);

/// A limit on file size then fails the write, as a full disk does, instead of killing the process.
pub fn outlive_size_limits() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// `kept` tells the user what has not been lost.
pub fn stop_cleanly(kept: &'static str) {
    let caught = Arc::new(AtomicUsize::new(0));
    let watched = caught.clone();
    let watch = move || {
        while watched.load(Ordering::Relaxed) == 0 {
            std::thread::sleep(LOOK_EVERY);
        }
        let _writes = files::hold_writes();
        output::note(format_args!("interrupted; {kept}"));
        let signal = watched.load(Ordering::Relaxed) as i32;
        // Dying of the signal tells a shell's loop to stop too. On Windows the emulation would abort instead.
        if cfg!(unix) {
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        std::process::exit(128 + signal);
    };
    if std::thread::Builder::new().spawn(watch).is_ok() {
        for signal in [SIGINT, SIGTERM] {
            _ = signal_hook::flag::register_usize(signal, caught.clone(), signal as usize);
        }
    }
}
