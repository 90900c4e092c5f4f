//! The enemies that a soldier's route is planned against.

use defilade_nav::agent::body;
use defilade_nav::clock::ticks;
use glam::DVec3;

use crate::ai::navigation::Danger;
use crate::ai::{Foe, Knowledge, NavAgent};
use crate::planning::{Planner, RiskSettings, Threat};
use crate::world::BodyId;

/// It counts this many of the nearest, and goes on counting them for the rest of a trip, up to twice as many in all.
/// Otherwise two routes could each bring other enemies into the count, and it would turn from one to the other for ever.
const MAX_THREATS: usize = 4;
/// An enemy who was on the move is taken to be about the same place for this long.
const BELIEVED_S: f64 = 10.0;
const REVIEW_S: f64 = 2.0;
/// Less of a move than this is no reason to plan again.
const NOTABLE_M: f64 = 3.0;
/// Beyond this the `optimal` planner is too slow, and the route goes by regions.
const OPTIMAL_M: f64 = 120.0;

/// Those whose places it knows, and one in each of the map's enemy zones. One with an errand also keeps out of the way
/// of those whom it has only heard or glimpsed, where a hunter would be making for them.
/// One whose weapon it has not seen is taken to be armed as it is itself.
fn threats(knowledge: &Knowledge, counted: &[Threat]) -> Vec<Threat> {
    let is_believed = |foe: &Foe| !knowledge.hunts && !foe.is_briefed && knowledge.since_s(foe.tick) < BELIEVED_S;
    let mut foes: Vec<&Foe> = knowledge.enemies().filter(|foe| foe.is_placed(knowledge) || is_believed(foe)).collect();
    foes.sort_by_key(|foe| (!foe.is_placed(knowledge), knowledge.mind.range_m(foe.feet).to_bits()));
    let mut further = foes.split_off(foes.len().min(MAX_THREATS));
    further.retain(|foe| counted.iter().any(|threat| threat.feet.distance(foe.feet) < NOTABLE_M));
    foes.extend(further.into_iter().take(MAX_THREATS));
    foes.sort_by_key(|foe| foe.key);
    let threat = |(feet, id): (DVec3, Option<BodyId>)| {
        let seen = id.and_then(|id| knowledge.mind.percepts.contact(id)?.weapon.as_ref());
        let own = knowledge.mind.body.kit.arms.iter().map(|arm| &arm.weapon);
        let weapon = seen.into_iter().chain(own).find(|weapon| weapon.grenade.is_none())?;
        Some(Threat { feet, weapon: weapon.clone() })
    };
    let mut zones: Vec<DVec3> = knowledge.enemy_zones().map(|(centre, _)| centre).collect();
    zones.sort_by_key(|centre| knowledge.mind.range_m(*centre).to_bits());
    zones.truncate(MAX_THREATS.saturating_sub(foes.len()));
    let places = foes.into_iter().map(|foe| (foe.feet, foe.id)).chain(zones.into_iter().map(|centre| (centre, None)));
    places.filter_map(threat).collect()
}

/// Whether one of the enemies that its route is planned against could see it now, or within a few steps.
pub fn is_exposed_ahead(nav: &NavAgent, knowledge: &Knowledge) -> bool {
    const AHEAD_S: f64 = 0.5;
    let motion = knowledge.mind.body.motion;
    let heads = [0.0, AHEAD_S].map(|in_s| body::eye(motion.feet + motion.velocity_mps * in_s));
    let mut threats = nav.danger.iter().flat_map(|danger| &danger.threats);
    threats.any(|threat| heads.iter().any(|&head| knowledge.has_line_of_sight(body::eye(threat.feet), head)))
}

/// Keeps its agent's danger up to date, and gives the planner that weighs it, if there is any.
pub fn review(goal: DVec3, nav: &mut NavAgent, knowledge: &Knowledge) -> Option<Planner> {
    if nav.goal().is_none() || knowledge.mind.clock.is_due(knowledge.id(), ticks(REVIEW_S)) {
        let before = nav.danger.as_ref().map_or(&[][..], |danger| &danger.threats);
        let now = threats(knowledge, if nav.goal().is_some() { before } else { &[] });
        let has_moved = |(a, b): (&Threat, &Threat)| a.feet.distance(b.feet) > NOTABLE_M;
        let risk_vs_time = RiskSettings::default().risk_vs_time * knowledge.caution();
        let is_notable = |danger: &Danger| !(0.7..1.4).contains(&(risk_vs_time / danger.settings.risk_vs_time));
        if nav.danger.as_deref().is_some_and(is_notable)
            || now.len() != before.len()
            || now.iter().zip(before).any(has_moved)
        {
            // Refining a route costs many ticks, and its fine timing is lost on a soldier who stops to fire.
            let settings = RiskSettings { refinements: 0, risk_vs_time, ..RiskSettings::default() };
            nav.danger = (!now.is_empty()).then(|| Danger { threats: now, settings, ..Danger::default() }.into());
            nav.replan("it has news of the enemy");
        }
    }
    // One who hunts is making for the enemy, and needs only to keep off the regions that it overlooks.
    let is_near = knowledge.mind.range_m(goal) < OPTIMAL_M && !knowledge.hunts;
    nav.danger.as_ref().map(|_| if is_near { Planner::Optimal } else { Planner::Quartz })
}
