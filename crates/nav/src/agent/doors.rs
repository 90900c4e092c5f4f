//! Predicts when doors open and close for a passing agent, by the same rules as the simulation.

use glam::DVec3;
use smallvec::SmallVec;

use super::body::BOX;
use super::triggers::{MOVER_LINGER_S, MOVER_REACH};
use crate::collision::Mask;
use crate::level::{Level, MoverKind};

/// A period during which an agent is near a door.
#[derive(Debug, Clone, Copy)]
struct Visit {
    door: u32,
    came_s: f64,
    left_s: f64,
}

/// A timeline of an agent's visits to doors, from which their positions can be predicted.
#[derive(Debug, Clone, Default)]
pub struct Doors {
    visits: SmallVec<[Visit; 4]>,
    /// The movers near `centre`, cached until the agent is `STRIDE_M` away from it.
    near: SmallVec<[u32; 8]>,
    centre: Option<DVec3>,
}

const STRIDE_M: f64 = 3.0;

/// Whether an agent at `feet` is close enough to open the door.
#[inline]
pub fn calls(level: &Level, door: u32, feet: DVec3) -> bool {
    let door = &level.movers[door as usize];
    door.kind == MoverKind::Door && door.bounds.swept(door.travel).touches(&BOX.at(feet).padded(MOVER_REACH))
}

impl Doors {
    /// Records the agent's position at `time_s`. A door that it stands at when the time is 0 is already open.
    pub fn note(&mut self, level: &Level, feet: DVec3, time_s: f64) {
        if self.centre.is_none_or(|centre| centre.distance_squared(feet) > STRIDE_M * STRIDE_M) {
            self.near.clear();
            self.centre = Some(feet);
            level.space.visit_moving(&BOX.at(feet).padded(MOVER_REACH + STRIDE_M), |brush| {
                let door = level.brush_infos[brush].mover.filter(|door| !self.near.contains(door));
                self.near.extend(door);
            });
        }
        for &door in self.near.iter().filter(|&&door| calls(level, door, feet)) {
            match self.visits.iter_mut().find(|visit| visit.door == door && time_s - visit.left_s < MOVER_LINGER_S) {
                Some(visit) => visit.left_s = visit.left_s.max(time_s),
                None => self.visits.push(Visit {
                    door,
                    came_s: if time_s == 0.0 { f64::MIN } else { time_s },
                    left_s: time_s,
                }),
            }
        }
    }

    /// A timeline in which the doors near the positions in `others` stay open throughout.
    pub fn held_by(level: &Level, others: impl Iterator<Item = DVec3>) -> Self {
        let mut doors = Self::default();
        others.for_each(|feet| doors.note(level, feet, 0.0));
        doors.visits.iter_mut().for_each(|visit| visit.left_s = f64::MAX);
        doors
    }

    /// The predicted position of a door at `time_s`, from 0 (open) to 1 (closed).
    #[inline]
    pub fn shift(&self, level: &Level, door: u32, time_s: f64) -> f64 {
        let swing_s = level.movers[door as usize].time_s;
        let shifts = self.visits.iter().filter(|visit| visit.door == door).map(|visit| {
            let shuts_s = visit.left_s.max(visit.came_s + swing_s) + MOVER_LINGER_S;
            f64::max(1.0 - (time_s - visit.came_s) / swing_s, (time_s - shuts_s) / swing_s)
        });
        shifts.fold(1.0, f64::min).max(0.0)
    }

    /// Whether a door that is still opening would block an agent at `feet`.
    pub fn block(&self, level: &Level, feet: DVec3, time_s: f64) -> bool {
        self.visits.iter().filter(|visit| time_s - visit.left_s < MOVER_LINGER_S).any(|&Visit { door, .. }| {
            let (mover, shift) = (&level.movers[door as usize], self.shift(level, door, time_s));
            let is_opening = shift > 0.0 && calls(level, door, feet);
            let mut solids =
                level.space.brushes()[mover.brushes.clone()].iter().filter(|brush| brush.mask.meets(Mask::BODY));
            is_opening && solids.any(|brush| brush.overlaps(BOX, feet + DVec3::Z * 0.01 - mover.travel * shift))
        })
    }
}
