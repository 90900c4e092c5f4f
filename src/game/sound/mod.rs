//! Sound. It is all synthesised, and on Linux needs the feature `sound`.

#[cfg(any(sound, test))]
mod cues;
#[cfg(sound)]
mod speaker;
#[cfg(any(sound, test))]
mod synth;

#[cfg(sound)]
pub use speaker::plugin;

#[cfg(not(sound))]
pub fn plugin(_: &mut bevy::prelude::App) {}
