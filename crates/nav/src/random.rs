//! Seeded random streams. Each stream is derived from its purpose, so there is no generator state to save, and drawing
//! from one stream never affects another.

use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt, SeedableRng};
use xxhash_rust::xxh3::xxh3_64;

/// Returns the stream for `purpose`. The two `keys`, such as an agent's id and a tick, select independent streams.
#[inline]
pub fn stream(seed: u64, purpose: &str, keys: [u64; 2]) -> ChaCha8Rng {
    let mut key = [0; 32];
    for (bytes, word) in key.chunks_exact_mut(8).zip([seed, xxh3_64(purpose.as_bytes()), keys[0], keys[1]]) {
        bytes.copy_from_slice(&word.to_le_bytes());
    }
    ChaCha8Rng::from_seed(key)
}

/// Draws two independent normal values with standard deviation `sigma`, by the Box–Muller transform. `rand_distr` is
/// avoided because it calls the platform's logarithm.
pub fn scatter(rng: &mut impl Rng, sigma: f64) -> glam::DVec2 {
    let radius = (-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt();
    glam::DVec2::from_angle(std::f64::consts::TAU * rng.random::<f64>()) * radius * sigma
}
