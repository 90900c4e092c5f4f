//! Going quietly to where an enemy was last known to be, and then to where it could have hidden.

use defilade_nav::agent::body;
use defilade_nav::mesh::Place;
use serde::Serialize;

use super::{Ending, Tactic};
use crate::ai::squad::Directive;
use crate::ai::{Foe, Intent, Knowledge, ground_by};
use crate::planning::Positions;

const FURTHEST_M: f64 = 45.0;
const LOOKED_M: f64 = 2.5;
const HIDING_PLACES: u32 = 2;

#[derive(Debug, Clone, Serialize)]
struct Pursuit {
    foe: Foe,
    goal: Place,
    looks_left: u32,
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let is_free =
        knowledge.leash.is_none() && !matches!(knowledge.directive, Directive::Follow(_) | Directive::Move(_));
    let foe = knowledge
        .quarry()
        .filter(|foe| is_free && knowledge.can_fight() && !foe.is_in_view && foe.itinerary.is_none())?;
    (knowledge.mind.range_m(foe.feet) < FURTHEST_M).then(|| knowledge.because(0.31, "an enemy is out of sight"))
}

impl Pursuit {
    fn begin(knowledge: &Knowledge) -> Option<Self> {
        let foe = knowledge.quarry()?;
        let looks_left = if foe.is_briefed { 0 } else { HIDING_PLACES };
        Some(Self { foe: foe.clone(), goal: ground_by(knowledge.stage(), foe.feet)?, looks_left })
    }

    fn hiding_places(&self, knowledge: &Knowledge) -> Positions {
        let (stage, here, mut rng) =
            (knowledge.stage(), knowledge.here, knowledge.mind.clock.stream("search", knowledge.id()));
        let onward = self.foe.velocity_mps.normalize_or_zero();
        Positions::around(&stage.nav, here, [3.0, 10.0], 24, &mut rng)
            .keep("within reach", |place| stage.nav.are_joined(here.area, place.area))
            .keep("out of sight", |place| {
                !knowledge.has_line_of_sight(body::eye(here.feet), place.feet + glam::DVec3::Z * 0.8)
            })
            .score("the way it went", 2.0, |place| {
                0.5 + 0.5 * onward.dot((place.feet - here.feet).truncate().normalize_or_zero())
            })
            .score("apart from friends", 1.0, |place| knowledge.room_m(place.feet) / 8.0)
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let has_news =
            |foe: &Foe| foe.tick > self.foe.tick && (foe.is_in_view || foe.feet.distance(self.goal.feet) > 4.0);
        if knowledge.quarry().is_some_and(has_news) {
            return None;
        }
        let range_m = knowledge.mind.range_m(self.goal.feet);
        let is_in_view = || knowledge.has_looked_at(knowledge.mind.body.motion.feet, self.goal);
        if knowledge.is_cut_off || range_m < LOOKED_M && is_in_view() {
            let places = (self.looks_left > 0).then(|| self.hiding_places(knowledge));
            let Some((next, _)) = places.inspect(|places| knowledge.show(places)).and_then(|places| places.best())
            else {
                return knowledge.end(Ending::Gone(self.foe.key));
            };
            self.looks_left -= 1;
            self.goal = next;
        }
        Some(Intent {
            sneaks: !self.foe.is_briefed || self.foe.id.is_some(),
            halts_to_fire: true,
            ..Intent::going(self.goal)
        })
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Search(Option<Pursuit>);

impl Tactic for Search {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = Pursuit::begin(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }
}
