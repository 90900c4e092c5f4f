//! The live grenades that a soldier has seen or been warned of.

use defilade_nav::clock::ticks;
use glam::DVec3;
use serde::Serialize;

use crate::ai::Mind;
use crate::ai::squad::Call;
use crate::combat::lob;

/// Two that will burst nearer together than this are taken for one.
const SAME_M: f64 = 3.0;
/// A warning does not say how much of the fuse is left.
const WARNED_S: f64 = 3.0;

/// Where each will burst, and by which tick. One who knew only of the nearest would run from it into the next.
#[derive(Debug, Clone, Default, Serialize)]
pub struct LiveGrenades(Vec<(DVec3, u64)>);

impl LiveGrenades {
    pub fn points(&self) -> impl Iterator<Item = DVec3> + '_ {
        self.0.iter().map(|&(point, _)| point)
    }

    /// Tells whether the grenade is new to it.
    fn note(&mut self, point: DVec3, until_tick: u64) -> bool {
        let known = self.0.iter().position(|(known, _)| known.distance(point) < SAME_M);
        match known {
            Some(index) => self.0[index].0 = point,
            None => self.0.push((point, until_tick)),
        }
        known.is_none()
    }

    pub(super) fn hear_of(&mut self, point: DVec3, tick: u64) {
        self.0.retain(|(known, _)| known.distance(point) >= SAME_M);
        self.0.push((point, tick + ticks(WARNED_S)));
    }

    /// Takes in those that are in view, and gives a warning of one that is new and near.
    pub(super) fn watch(&mut self, mind: Mind) -> Option<Call> {
        let (tick, mut warning) = (mind.clock.tick, None);
        self.0.retain(|&(_, until_tick)| tick <= until_tick);
        for (weapon, at, velocity_mps) in mind.world_query.grenades(mind.body) {
            let Some(grenade) = weapon.grenade.filter(|it| it.blast_radius_m > 0.0 && it.arms_after_s.is_none()) else {
                continue;
            };
            let point = lob::landing(at, velocity_mps, grenade.fuse_s, mind.world_query.space());
            if self.note(point, tick + ticks(grenade.fuse_s)) && mind.range_m(point) < 1.5 * grenade.blast_radius_m {
                warning = Some(Call::Grenade(point));
            }
        }
        warning
    }
}
