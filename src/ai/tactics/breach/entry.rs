//! One soldier's part in entering a room, as its friends hear of it.

use defilade_nav::agent::body;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use crate::ai::Knowledge;
use crate::ai::squad::Status;
use crate::planning::Doorway;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(super) enum Phase {
    Gathering,
    /// Beside the door since this tick.
    Ready(u64),
    Throwing,
    /// Everybody goes in at this tick, and at a run if a grenade has gone first.
    Go(u64, bool),
}

/// One soldier's part in entering a room.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct RoomEntry {
    pub(super) room: u32,
    pub(super) doorway: Doorway,
    /// The side of the doorway on which it waits: 1 is the left, looking in.
    pub(super) side: f64,
    /// How many are before it at this doorway.
    pub(super) rank: usize,
    pub(super) phase: Phase,
    pub(super) has_grenade: bool,
    /// All run in together behind a stun grenade. Against an enemy who is not stunned, that costs more than it gains.
    pub(super) is_rush: bool,
}

/// A room into which a grenade has been thrown, or could not be.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Breached {
    pub(super) room: u32,
    pub(super) is_by_window: bool,
    pub tick: u64,
}

impl RoomEntry {
    pub(crate) fn breached(self) -> Option<Breached> {
        let Phase::Go(tick, _) = self.phase else { return None };
        Some(Breached { room: self.room, is_by_window: self.doorway.is_window, tick })
    }

    /// The place that is so far out from the doorway and to its side, or as near as there is room.
    pub(super) fn outside(&self, out_m: f64, aside_m: f64, knowledge: &Knowledge) -> Place {
        let (nav, Doorway { outside, inward, .. }) = (&knowledge.stage().nav, self.doorway);
        let steps = [-inward * 1.2, inward.perp() * self.side * aside_m, inward * (1.2 - out_m)];
        steps.into_iter().fold(outside, |place, step| nav.slide(place, step, |_| true))
    }

    /// Against the wall, where the blast does not reach.
    pub(super) fn shelter(&self, knowledge: &Knowledge) -> Place {
        self.outside(0.5, if self.rank == 0 { 2.2 } else { 3.0 + 1.3 * self.rank as f64 }, knowledge)
    }

    /// The first in crosses to the far side, the second hooks round to the near one, and a third takes the middle.
    pub(super) fn corner(&self, knowledge: &Knowledge) -> (Place, DVec3) {
        let (nav, Doorway { inside, inward, .. }) = (&knowledge.stage().nav, self.doorway);
        let aside = inward.perp() * self.side * [-1.0, 1.0, 0.0][self.rank % 3];
        let place =
            [inward * 1.1, aside * 1.4].into_iter().fold(inside, |place, step| nav.slide(place, step, |_| true));
        (place, body::eye(inside.feet) + ((aside + inward * 0.9) * 4.0).extend(-0.3))
    }
}

/// The friends who have a part in entering a room.
pub(super) fn party<'a>(
    room: u32,
    knowledge: &Knowledge<'a>,
) -> impl Iterator<Item = (&'a Status, RoomEntry)> + Clone + use<'a> {
    knowledge.mates().filter_map(move |mate| Some((mate, mate.entry.filter(|entry| entry.room == room)?)))
}
