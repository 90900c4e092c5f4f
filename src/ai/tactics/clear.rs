//! Clearing a building or a room: sweeping it until the team's occupancy map holds no belief there.

use glam::DVec3;
use serde::Serialize;

use super::breach::room_at;
use super::sweep::Sweep;
use super::{Ending, Tactic, search};
use crate::ai::squad::Directive;
use crate::ai::{Foe, Intent, Knowledge, ground_by};
use crate::planning::{Cell, Stage};

const NEAR_M: f64 = 6.0;
const PACE_MPS: f64 = 3.0;

/// The building that an order to clear a point means: the nearest, if it is near.
pub fn building_at(stage: &Stage, point: DVec3) -> Option<u32> {
    let range_m = |&area: &_| stage.nav.nearest_on(area, point).feet.distance(point).to_bits();
    let indoors = stage.nav.ground_near(point, NEAR_M).filter(|&area| stage.building_of(area).is_some());
    stage.building_of(indoors.min_by_key(range_m)?)
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Clear {
    building: Option<u32>,
    /// The one room of it that is meant, if the order was to enter that.
    room: Option<u32>,
    sweep: Sweep,
}

fn look_at(point: DVec3, knowledge: &Knowledge) -> Option<Intent> {
    search::look_at(ground_by(knowledge.stage(), point)?, knowledge)
}

impl Tactic for Clear {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        let is_due = knowledge.directive.clears() && !knowledge.enemies().any(|foe| foe.is_in_view);
        if is_due { knowledge.because(0.55, "it is ordered to") } else { 0.0 }
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.building = knowledge.directive.point().and_then(|point| building_at(knowledge.stage(), point));
        self.room = match knowledge.directive {
            Directive::Enter(point, _) => room_at(point, knowledge),
            _ => None,
        };
        true
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let (stage, point) = (knowledge.stage(), knowledge.directive.point()?);
        if self.building.is_none() {
            return look_at(point, knowledge).or_else(|| knowledge.end(Ending::Cleared));
        }
        // The map takes in the order, and any enemy who was lost, in the next tick.
        let is_busy = knowledge.enemies().any(|foe| foe.is_in_view)
            || knowledge.memory.leads.iter().any(|lead| lead.starts_a_search());
        let Some(map) = knowledge.occupancy().filter(|_| !is_busy) else { return Some(Intent::default()) };
        let is_inside = |area| {
            stage.building_of(area) == self.building
                && self.room.is_none_or(|room| stage.buildings().room(area) == Some(room))
        };
        if let Some(intent) = self.sweep.act(map, knowledge, |cell: &Cell| is_inside(cell.place.area)) {
            return Some(Intent { max_mps: is_inside(knowledge.here.area).then_some(PACE_MPS), ..intent });
        }
        let is_within = |foe: &&Foe| ground_by(stage, foe.feet).is_some_and(|place| is_inside(place.area));
        match knowledge.enemies().find(is_within) {
            _ if self.sweep.was_cut_off => knowledge.end(Ending::Barred),
            Some(foe) => look_at(foe.feet, knowledge).or_else(|| knowledge.end(Ending::Gone(foe.key))),
            None => knowledge.end(Ending::Cleared),
        }
    }

    fn claim(&self) -> Option<DVec3> {
        self.sweep.claim()
    }
}
