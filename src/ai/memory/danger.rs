//! What a runner with the `optimal` planner takes the danger to be, as its enemies move.

use defilade_nav::clock::{seconds, ticks};
use glam::DVec3;
use serde::Serialize;

use crate::ai::{Mind, RunnerBrief};
use crate::planning::visibility::Cloud;
use crate::planning::{Roamer, Situation, Threat};

const REVIEW_S: f64 = 0.5;
/// Less of a move or a billow than this is no reason to plan again.
const NOTABLE_M: f64 = 1.5;
/// One who was last seen moving is taken to have spread in steps of this much, up to the furthest.
const SPREAD_STEP_M: f64 = 5.0;
const FURTHEST_SPREAD_M: f64 = 15.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
enum Whereabouts {
    OutOfPlay,
    OnItsBeat,
    /// Within this distance of a point.
    Near(DVec3, f64),
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Belief {
    whereabouts: Vec<Whereabouts>,
    pub threats: Vec<Threat>,
    pub situation: Situation,
}

fn whereabouts(briefing: &RunnerBrief, enemy: usize, mind: Mind) -> Whereabouts {
    let has_beat = briefing.beats.iter().any(|(own, _)| *own == enemy);
    let Some(contact) = mind.percepts.contact(briefing.enemies[enemy]) else {
        return if has_beat { Whereabouts::OnItsBeat } else { Whereabouts::Near(briefing.threats[enemy].feet, 0.0) };
    };
    let gone_m = contact.velocity_mps.length() * seconds(mind.clock.tick - contact.seen_tick);
    match (gone_m / SPREAD_STEP_M).floor() * SPREAD_STEP_M {
        _ if !contact.is_in_play() => Whereabouts::OutOfPlay,
        FURTHEST_SPREAD_M.. if has_beat => Whereabouts::OnItsBeat,
        spread_m => Whereabouts::Near(contact.feet, spread_m.min(FURTHEST_SPREAD_M)),
    }
}

impl Belief {
    /// Tells what has changed, if anything has that could change the route.
    pub fn review(&mut self, briefing: &RunnerBrief, mind: Mind) -> Option<&'static str> {
        let is_first = self.whereabouts.len() != briefing.enemies.len();
        if !is_first && !mind.clock.tick.is_multiple_of(ticks(REVIEW_S)) {
            return None;
        }
        let now: Vec<Whereabouts> =
            (0..briefing.enemies.len()).map(|enemy| whereabouts(briefing, enemy, mind)).collect();
        let have_moved = now.iter().zip(&self.whereabouts).any(|pair| match pair {
            (Whereabouts::Near(a, a_m), Whereabouts::Near(b, b_m)) => a.distance(*b) > NOTABLE_M || a_m != b_m,
            (a, b) => a != b,
        });
        let smoke: Vec<Cloud> = mind.world_query.smoke(mind.body).filter(|cloud| cloud.radius_m > NOTABLE_M).collect();
        let has_billowed = smoke.len() != self.situation.smoke.len()
            || smoke.iter().zip(&self.situation.smoke).any(|(a, b)| (a.radius_m - b.radius_m).abs() > NOTABLE_M);
        if is_first || have_moved {
            self.place_enemies(now, briefing, mind);
        }
        if has_billowed {
            self.situation.smoke = smoke;
        }
        have_moved.then_some("an enemy has moved").or(has_billowed.then_some("the smoke has changed"))
    }

    fn place_enemies(&mut self, whereabouts: Vec<Whereabouts>, briefing: &RunnerBrief, mind: Mind) {
        let (stage, roamers) = (mind.world_query.stage, &mut self.situation.roamers);
        self.threats.clear();
        roamers.clear();
        for (enemy, (known, Threat { weapon, .. })) in whereabouts.iter().zip(&briefing.threats).enumerate() {
            match *known {
                Whereabouts::OutOfPlay => {}
                Whereabouts::OnItsBeat => {
                    roamers
                        .extend(briefing.beats.iter().filter(|(own, _)| *own == enemy).map(|(_, beat)| beat.clone()));
                }
                Whereabouts::Near(feet, spread_m) => match stage.snap(feet).filter(|_| spread_m > 0.0) {
                    Some(centre) => roamers.push(Roamer::around(stage, centre, spread_m, weapon.clone())),
                    None => self.threats.push(Threat { feet, weapon: weapon.clone() }),
                },
            }
        }
        self.whereabouts = whereabouts;
    }
}
