//! Fear of gunfire: how it is caught, how it fades, and where it drives a civilian.

use defilade_nav::agent::body;
use defilade_nav::clock::ticks;
use defilade_nav::collision::Mask;
use defilade_nav::mesh::{NavMesh, Place};
use glam::DVec3;
use serde::Serialize;

use crate::ai::mind::CivilianMind;
use crate::planning::Positions;
use crate::world::BodyId;

/// How long one who heard the shot itself is afraid.
const FEAR_S: f64 = 25.0;
/// Fear is caught from one in view within this distance, for this share of the time that the other's has left.
const CAUGHT_M: f64 = 5.0;
const CAUGHT_SHARE: f64 = 0.7;
/// Less than this is not caught, and so every panic dies out.
const MIN_S: f64 = 5.0;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Fear {
    pub until_tick: u64,
    pub danger: DVec3,
}

/// Takes in what a civilian has heard, felt and seen of others since a tick. Gives the danger while it is afraid.
pub fn heed(mind: CivilianMind, since_tick: u64, fears: &mut Vec<(BodyId, Fear)>) -> Option<DVec3> {
    let (tick, feet, crowd_state) = (mind.clock.tick, mind.body.motion.feet, mind.crowd_state);
    let heard = mind.percepts.sounds.last().filter(|sound| sound.tick >= since_tick).map(|sound| sound.position);
    let felt = mind.percepts.hurt.filter(|hurt| hurt.tick >= since_tick).map(|hurt| feet + hurt.from * 10.0);
    if let Some(danger) = felt.or(heard) {
        fears.push((mind.id, Fear { until_tick: tick + ticks(FEAR_S), danger }));
        return Some(danger);
    } else if tick >= crowd_state.calm_tick {
        return None;
    }
    let mut own = crowd_state.fear_of(mind.id);
    if tick >= own.until_tick {
        mind.world_query.proximity.visit_beside(mind.id, feet, CAUGHT_M, |other| {
            let fear = crowd_state.fear_of(other.id);
            let until_tick = tick + (fear.until_tick.saturating_sub(tick) as f64 * CAUGHT_SHARE) as u64;
            if until_tick > own.until_tick.max(tick + ticks(MIN_S))
                && mind.world_query.space().is_clear(body::eye(feet), body::eye(other.feet), Mask::SIGHT)
            {
                own = Fear { until_tick, ..fear };
            }
        });
        fears.extend((tick < own.until_tick).then_some((mind.id, own)));
    }
    (tick < own.until_tick).then_some(own.danger)
}

/// A place out of the danger's sight if there is one, away from it, and not past it.
pub fn refuge(nav: &NavMesh, here: Place, danger: DVec3, mind: CivilianMind) -> Option<Place> {
    const RADII_M: [f64; 2] = [12.0, 40.0];
    let (away, range_m) = (here.feet - danger).truncate().normalize_and_length();
    Positions::around(nav, here, RADII_M, 24, &mut mind.clock.stream("refuge", mind.id))
        .keep("away from the danger", |place| (place.feet - here.feet).truncate().dot(away) > 0.0)
        .keep("within reach", |place| nav.are_joined(here.area, place.area))
        .score("hidden", 2.0, |place| {
            f64::from(!mind.world_query.cover().is_clear(danger, body::eye(place.feet), Mask::SIGHT))
        })
        .score("far from the danger", 1.0, |place| (place.feet.distance(danger) - range_m) / RADII_M[1])
        .best()
        .map(|(place, _)| place)
}
