//! What a bot remembers and predicts about its enemies.

pub mod danger;
pub mod enemies;
pub mod prediction;
