//! Making for an enemy by the shortest route and firing on sight: the fallback, and the other tactics' baseline.

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::agent::stance::Posture;
use defilade_nav::mesh::Place;
use serde::Serialize;

use super::{Ending, Scheduling, Tactic};
use crate::ai::squad::Directive;
use crate::ai::{Foe, Intent, Knowledge, Prediction, ground_by};
use crate::planning::Perch;

/// With an enemy this near there is no time to run for cover.
const POINT_BLANK_M: f64 = 7.0;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Assault {
    /// With the tick at which it was chosen.
    goal: Option<(Place, u64)>,
}

fn appeal(knowledge: &Knowledge) -> Option<f64> {
    let foe = knowledge.quarry().filter(|_| knowledge.can_fight())?;
    let is_set = knowledge.is_posted() || knowledge.current_tactic == Some("defend");
    if foe.is_in_view && knowledge.mind.range_m(foe.feet) < POINT_BLANK_M && !is_set {
        Some(knowledge.because(0.8, "an enemy is at close quarters"))
    } else if foe.is_in_view {
        Some(knowledge.because(0.35, "an enemy is in view"))
    } else {
        let is_free = knowledge.leash.is_none() && !matches!(knowledge.directive, Directive::Follow(_));
        is_free.then(|| knowledge.because(0.25, "it knows of an enemy"))
    }
}

/// Where it will meet one whose itinerary it knows.
fn meeting(foe: &Foe, knowledge: &Knowledge) -> Option<Place> {
    let expected = foe.itinerary.as_ref().filter(|_| !foe.is_in_view).and_then(|itinerary| {
        let prediction = Prediction::of(foe, knowledge)?;
        let in_s = prediction.in_s(0.0).map_or(0.0, |now| knowledge.mind.range_m(now) / (RUN_MPS + itinerary.pace_mps));
        prediction.in_s(in_s).or(itinerary.end())
    });
    ground_by(knowledge.stage(), expected.unwrap_or(foe.feet))
}

/// One with a grenade in hand cannot use it on an enemy who is too near.
fn out_of_own_blast(foe: &Foe, knowledge: &Knowledge) -> Option<Intent> {
    let (blast_m, range_m) =
        (knowledge.mind.body.kit.held()?.weapon.grenade?.blast_radius_m, knowledge.mind.range_m(foe.feet));
    let away = (knowledge.here.feet - foe.feet).truncate().normalize_or_zero();
    let drift_mps = Some(away * RUN_MPS * f64::from(range_m < blast_m + 1.5));
    (foe.is_in_view && range_m < blast_m + 3.0).then(|| Intent { drift_mps, ..Intent::going(knowledge.here) })
}

impl Tactic for Assault {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        appeal(knowledge).unwrap_or(0.0)
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        const RETHINK_S: f64 = 1.0;
        let foe = knowledge.quarry()?;
        if self.goal.is_none_or(|(_, tick)| knowledge.since_s(tick) > RETHINK_S) {
            let last = self.goal.map(|(goal, _)| goal);
            let Some(next) = meeting(foe, knowledge) else { return knowledge.end(Ending::Gone(foe.key)) };
            self.goal =
                Some((last.filter(|last| last.feet.distance(next.feet) < 1.0).unwrap_or(next), knowledge.tick()));
        }
        let goal = self.goal.map(|(goal, _)| goal).filter(|_| knowledge.leash.is_none());
        let is_there =
            goal.is_some_and(|goal| knowledge.mind.range_m(goal.feet) < 1.0) && knowledge.since_s(foe.tick) > 1.0;
        if (is_there || knowledge.is_cut_off) && !foe.is_in_view {
            return knowledge.end(Ending::Gone(foe.key));
        }
        if let Some(intent) = out_of_own_blast(foe, knowledge) {
            return Some(intent);
        }
        let is_still = knowledge.mind.body.motion.velocity_mps.length() < 0.5;
        let has_fired = knowledge.mind.body.hands.fired_tick.is_some_and(|tick| knowledge.since_s(tick) < 1.5);
        let kneels = knowledge.brief.allows("defend")
            && (foe.is_in_view && is_still && has_fired)
            && Perch::at(knowledge.here, Posture::Kneel).sees(foe.eye - glam::DVec3::Z * 0.4, knowledge.space());
        let posture = if kneels { Posture::Kneel } else { Posture::Stand };
        Some(Intent { goal, posture, halts_to_fire: true, ..Intent::default() })
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { is_open_ended: true, ..Scheduling::DEFAULT }
    }
}
