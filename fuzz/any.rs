//! One binary for all the targets, so that it is linked once. `DEFILADE_FUZZ_TARGET` chooses.
#![no_main]

use std::sync::LazyLock;

use defilade::fuzzing::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("DEFILADE_FUZZ_TARGET").unwrap_or_default();
    TARGETS.into_iter().find(|target| target.0 == name).expect("DEFILADE_FUZZ_TARGET names a target")
});

/// Copies the target's seeds into its corpus, from the repository's root.
fn sow() {
    let (name, _, seeds) = *TARGET;
    for (number, seed) in seeds.iter().enumerate() {
        std::fs::copy(seed, format!("target/fuzz/{name}/seed-{number}")).expect("fuzz/run has made the folder");
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |bytes: &[u8]| TARGET.1(bytes));
