//! Detects the gateways that lead through a doorway or a window, from the brushes around them.

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::{Action, Gateway, NavMesh};
use crate::agent::body::BOX;
use crate::collision::{Mask, Space};

const WIDEST_M: f64 = 3.2;
pub(super) const HIGHEST_M: f64 = 3.2;
/// How much wider the space before a gap must be for the gap to count as an opening instead of a corridor.
const NARROWING_M: f64 = 0.5;

/// A hole in a wall.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Opening {
    /// One that is walked through.
    Doorway,
    /// One that is climbed into.
    Window,
}

/// Whether a point of the floor is between jambs and under a lintel, for somebody who walks along `through`.
pub(super) fn is_under_lintel(feet: DVec3, through: DVec2, space: &Space) -> bool {
    /// How much higher the ceiling must be beyond a lintel, and how far beyond its middle that is tested.
    const DROP_M: f64 = 0.1;
    const BEYOND_M: f64 = 0.65;
    let room_m = |from: DVec3, way: DVec3, max_m: f64| space.free_share(from, from + way * max_m, Mask::SIGHT) * max_m;
    let (head, through) = (feet + DVec3::Z * 1.5, through.extend(0.0));
    let lintel_m = room_m(head, DVec3::Z, HIGHEST_M - 1.5);
    let is_higher = |side: f64| {
        space.is_clear(
            head + through * side * BEYOND_M,
            head + through * side * BEYOND_M + DVec3::Z * (lintel_m + DROP_M),
            Mask::SIGHT,
        )
    };
    let along = through.cross(DVec3::Z);
    lintel_m < HIGHEST_M - 1.5
        && is_higher(1.0)
        && is_higher(-1.0)
        && room_m(head, along, WIDEST_M) + room_m(head, -along, WIDEST_M) < WIDEST_M
}

impl NavMesh {
    /// The doorway or window that a gateway leads into, if any.
    pub fn opening(&self, gateway: &Gateway, space: &Space) -> Option<Opening> {
        if !(gateway.action.is_level() || gateway.action == Action::Jump) || gateway.width_m() > WIDEST_M {
            return None;
        }
        if gateway.action == Action::Door {
            return Some(Opening::Doorway);
        }
        let floor = self.area(gateway.to).floor.lift(gateway.arrival(gateway.centre())) + DVec3::Z;
        let room_m =
            |from: DVec3, way: DVec3| space.free_share(from, from + way * 2.0 * WIDEST_M, Mask::BODY) * 2.0 * WIDEST_M;
        let width_m = |from: DVec3, along: DVec2| room_m(from, along.extend(0.0)) + room_m(from, -along.extend(0.0));
        // Areas end half an agent's width short of a wall, so the jambs begin that far beyond the gateway.
        let within =
            floor + gateway.outward.extend(0.0) * (BOX.half_width_m * gateway.outward.abs().element_sum() + 0.03);
        let gap_m = width_m(within, gateway.outward.perp());
        let is_hole = (BOX.half_width_m..=WIDEST_M).contains(&gap_m)
            && 1.0 + room_m(within, DVec3::Z) <= HIGHEST_M
            && width_m(floor, gateway.outward.perp()) >= gap_m + NARROWING_M;
        is_hole.then_some(if gateway.action == Action::Jump { Opening::Window } else { Opening::Doorway })
    }
}
