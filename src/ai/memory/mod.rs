//! What a bot believes about its enemies: where they are, and where they are going.

pub mod danger;
pub mod enemies;
pub mod grenades;
pub mod occupancy;
pub mod prediction;

use bevy::ecs::prelude::*;

use super::{EnemyMemory, Minds};
use crate::combat::perception::LOOK_EVERY_TICKS;

/// Takes each body's fresh percepts into its memory. A body that is driven from outside still does so.
pub fn remember(mut minds: Minds, mut memories: Query<&mut EnemyMemory>) {
    minds.visit(&mut memories, |mind, mut memory, _| {
        if mind.body.is_in_play() && mind.clock.is_due(mind.id, LOOK_EVERY_TICKS) {
            memory.news = memory.update(mind);
        }
    });
}
