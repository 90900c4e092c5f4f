//! Telling that a body is getting nowhere.

use defilade_nav::clock::ticks;
use glam::DVec3;
use serde::Serialize;

/// A step of this length counts as progress, and one of the next as having left a jam.
const PROGRESS_M: f64 = 0.4;
const JAM_M: f64 = 2.0;
const HELD_UP_S: f64 = 0.7;
const STUCK_S: f64 = 8.0;

/// Where a body last was after moving each of two distances, and when.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct StuckTimer {
    progress: (DVec3, u64),
    jam: (DVec3, u64),
}

impl StuckTimer {
    /// Time in which the body does not mean to move is not counted against it.
    pub fn update(&mut self, feet: DVec3, means_to_move: bool, tick: u64) {
        if !means_to_move || feet.distance_squared(self.progress.0) > PROGRESS_M * PROGRESS_M {
            self.progress = (feet, tick);
        }
        if feet.distance_squared(self.jam.0) > JAM_M * JAM_M {
            self.jam = (feet, tick);
        }
    }

    pub fn restart(&mut self, tick: u64) {
        self.progress.1 = tick;
    }

    pub fn is_held_up(&self, tick: u64) -> bool {
        tick > self.progress.1 + ticks(HELD_UP_S)
    }

    pub fn is_stuck(&self, tick: u64) -> bool {
        tick > self.progress.1 + ticks(STUCK_S)
    }

    /// How long it has been within a few steps of where it is. In a crowd, the longest delayed goes first.
    pub fn delay_ticks(&self, tick: u64) -> u64 {
        tick - self.jam.1
    }
}
