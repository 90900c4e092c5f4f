//! Clearing a building: going through it until somebody of the squad has looked into every part.

use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use super::{Ending, Scheduling, Tactic};
use crate::ai::squad::Directive;
use crate::ai::{Intent, Knowledge, ground_by};

/// The building is the one that is nearest to the point of the order, within this.
const NEAR_M: f64 = 6.0;
const WIDEST_M: f64 = 60.0;
const APART_M: f64 = 2.0;
/// A spot has been looked into from within this.
const LOOKED_M: f64 = 6.0;
const PACE_MPS: f64 = 3.0;

#[derive(Debug, Clone, Serialize)]
struct Sweep {
    spots: Vec<Place>,
    next: Option<Place>,
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let is_clear_to =
        matches!(knowledge.directive, Directive::Clear(_)) && !knowledge.enemies().any(|foe| foe.is_in_view);
    is_clear_to.then(|| knowledge.because(0.55, "it is ordered to"))
}

impl Sweep {
    /// Where there is no building, there is only the point to look at.
    fn begin(knowledge: &Knowledge) -> Option<Self> {
        let (Directive::Clear(point), stage) = (knowledge.directive, knowledge.stage()) else { return None };
        let (nav, building) = (&stage.nav, |area| stage.buildings().indoors(area).map(|indoors| indoors.building));
        let range_m = |&area: &_| nav.nearest_on(area, point).feet.distance(point).to_bits();
        let nearest = nav.ground_near(point, NEAR_M).filter(|&area| building(area).is_some()).min_by_key(range_m);
        let is_floor = |&area: &_| {
            let is_roomy = nav.area(area).outline.area_m2() > 0.8 && nav.are_joined(knowledge.here.area, area);
            nearest.is_some_and(|nearest| building(area) == building(nearest)) && is_roomy
        };
        let mut spots: Vec<Place> = Vec::new();
        for area in nav.ground_near(point, WIDEST_M).filter(is_floor) {
            let spot = nav.place(area, nav.area(area).outline.centroid());
            let is_like =
                |other: &Place| other.feet.distance(spot.feet) < APART_M && nav.is_walkable_line(*other, spot.feet);
            spots.extend((!spots.iter().any(is_like)).then_some(spot));
        }
        spots.extend(ground_by(stage, point).filter(|_| spots.is_empty()));
        Some(Self { spots, next: None })
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        if knowledge.enemies().any(|foe| foe.is_in_view) {
            return Some(Intent::default());
        }
        if knowledge.is_looking() {
            let is_looked_into = |spot: &Place| {
                knowledge.squad_statuses().any(|mate| {
                    mate.feet.distance(spot.feet) < LOOKED_M
                        && knowledge
                            .stage()
                            .buildings()
                            .indoors(spot.area)
                            .is_none_or(|_| (mate.feet.z - spot.feet.z).abs() < 1.0)
                        && knowledge.nav().is_walkable_line(*spot, mate.feet)
                        && knowledge.has_looked_at(mate.feet, *spot)
                })
            };
            self.spots.retain(|spot| !(is_looked_into(spot) || knowledge.is_cut_off && Some(*spot) == self.next));
        }
        let cost_m = |spot: &&Place| {
            let shared_m = (LOOKED_M - knowledge.room_m(spot.feet)).max(0.0);
            (((spot.feet - knowledge.here.feet) * DVec3::new(1.0, 1.0, 6.0)).length() + shared_m).to_bits()
        };
        self.next = self
            .next
            .filter(|next| self.spots.contains(next))
            .or_else(|| self.spots.iter().min_by_key(cost_m).copied());
        let Some(next) = self.next else { return knowledge.end(Ending::Cleared) };
        let is_within = knowledge.stage().buildings().indoors(knowledge.here.area).is_some();
        Some(Intent { max_mps: is_within.then_some(PACE_MPS), halts_to_fire: true, ..Intent::going(next) })
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Clear(Option<Sweep>);

impl Tactic for Clear {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = Sweep::begin(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling::SEARCHING
    }

    fn claim(&self) -> Option<DVec3> {
        Some(self.0.as_ref()?.next?.feet)
    }
}
