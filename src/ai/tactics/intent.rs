//! What a tactic wants of the body.

use std::sync::Arc;

use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::mesh::Place;
use glam::{DVec2, DVec3};

use crate::combat::aim::Aim;
use crate::planning::Perch;
use crate::world::Act;

/// When to fire. A soldier never fires through a friend or a civilian.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Fire {
    /// At any enemy in view.
    #[default]
    AtWill,
    /// Not at all.
    Hold,
    /// At any enemy in view, or else at this point.
    At(DVec3),
}

/// What the body is to do in this tick. Routes, aiming and reloading are seen to.
#[derive(Debug, Clone, Default)]
pub struct Intent {
    /// Where to go; `None` is to stay.
    pub goal: Option<Place>,
    /// How fast.
    pub gait: Gait,
    /// Slows to a walk wherever a known enemy could hear it run.
    pub sneaks: bool,
    /// Stands still while it has a shot.
    pub halts_to_fire: bool,
    /// How to hold the body.
    pub posture: Posture,
    /// From -1 to 1; positive is to the left.
    pub lean: f64,
    /// What to watch while no enemy is in view; `None` is wherever one is likely to appear.
    pub look: Option<DVec3>,
    /// When to fire.
    pub fire: Fire,
    /// Something to do with the hands, instead of their upkeep.
    pub act: Option<Act>,
    /// The places by which to go.
    pub(crate) course: Option<Arc<[Place]>>,
    /// The velocity of a goal that moves.
    pub(crate) drift_mps: Option<DVec2>,
    /// Where an enemy is likely to come into view, it slows down and leans out.
    pub(crate) opens_corners: bool,
    /// It stops short of such a place instead, and leaves it to a friend.
    pub(crate) stays_back: bool,
    /// Its route is planned by the risk from the enemies whose places it knows.
    pub(crate) avoids_enemies: bool,
    pub(crate) max_mps: Option<f64>,
    /// The way to face when there is nothing to watch.
    pub(crate) sector: Option<DVec2>,
    pub(crate) upkeep: Upkeep,
    /// Overrules all other looking and firing.
    pub(crate) throwing: Option<Aim>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Upkeep {
    /// At once if it must, and otherwise in a lull.
    #[default]
    Usual,
    /// Cover is at hand, so even an empty weapon waits for it.
    Later,
    /// It is hidden, and has the time.
    Now,
}

impl Intent {
    /// Runs to a place, and fires on the way.
    pub fn going(goal: Place) -> Self {
        Self { goal: Some(goal), ..Self::default() }
    }

    pub(crate) fn perched(Perch { place, posture, lean }: Perch, look: DVec3) -> Self {
        Self { posture, lean, look: Some(look), ..Self::going(place) }
    }

    /// Stays where it is, and fires from there.
    pub fn staying(posture: Posture) -> Self {
        Self { posture, ..Self::default() }
    }

    /// The same, with a point to watch.
    pub fn watching(self, point: DVec3) -> Self {
        Self { look: Some(point), ..self }
    }
}
