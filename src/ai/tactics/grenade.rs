//! Throwing a grenade at an enemy who keeps to cover, and smoke across an open crossing.

use defilade_nav::agent::stance::Posture;
use defilade_nav::collision::Mask;
use glam::DVec3;
use serde::Serialize;

use super::throw::{Kind, NEAR_M, Throw, in_kit, spares};
use super::{Scheduling, Tactic, dodge};
use crate::ai::{Intent, Knowledge};
use crate::world::Team;

const FURTHEST_M: f64 = 30.0;
const BILLOW_S: f64 = 1.5;

pub fn can_screen(knowledge: &Knowledge) -> bool {
    knowledge.brief.allows("smoke") && in_kit(knowledge, Kind::Smoke).is_some() && knowledge.quarry().is_some()
}

fn is_free_to_throw(knowledge: &Knowledge) -> bool {
    let body = knowledge.mind.body;
    body.hands.task().is_none() && body.stance.posture != Posture::Prone && knowledge.is_hidden()
}

fn frag_appeal(knowledge: &Knowledge) -> Option<f64> {
    in_kit(knowledge, Kind::Frag).filter(|_| !knowledge.holds_fire())?;
    let foe = knowledge
        .quarry()
        .filter(|foe| foe.is_placed(knowledge) && !foe.is_briefed && knowledge.since_s(foe.tick) < 8.0)?;
    let keeps_surprise = matches!(knowledge.current_tactic, Some("ambush" | "flank")) || !knowledge.has_heard_fire();
    let is_due =
        knowledge.since_s(foe.moved_tick) > 3.0 && knowledge.mind.range_m(foe.feet) < FURTHEST_M && !keeps_surprise;
    let is_safe = || knowledge.stage().snap(foe.feet).is_none_or(|place| !knowledge.may_hide_bystanders(place));
    (is_due && is_free_to_throw(knowledge) && is_safe()).then(|| knowledge.because(0.79, "an enemy keeps to one place"))
}

/// The middle of an open stretch that is just ahead, and the eyes that watch it.
fn crossing(knowledge: &Knowledge) -> Option<(DVec3, DVec3)> {
    const MIN_POINTS: usize = 4;
    let foe = knowledge
        .enemies()
        .filter(|foe| foe.is_placed(knowledge))
        .min_by_key(|foe| knowledge.mind.range_m(foe.feet).to_bits())?;
    let gaze = knowledge.space().gaze(foe.eye);
    let is_open = |feet: &&DVec3| {
        let chest = **feet + DVec3::Z * 1.3;
        gaze.sees(chest) && knowledge.mind.world_query.is_unscreened(foe.eye, chest)
    };
    let first = knowledge.path_ahead.iter().take(4).position(|feet| is_open(&feet))?;
    let stretch = &knowledge.path_ahead[first..][..knowledge.path_ahead[first..].iter().take_while(is_open).count()];
    let (start, end) = (stretch[0], stretch[stretch.len() - 1]);
    let is_across = (end - start).normalize_or_zero().dot((foe.feet - start).normalize_or_zero()) < 0.8;
    (stretch.len() >= MIN_POINTS && is_across && start.distance(foe.feet) > 12.0)
        .then(|| (start.midpoint(end), foe.eye))
}

fn smoke_appeal(knowledge: &Knowledge) -> Option<f64> {
    if can_screen(knowledge) && dodge::is_pinned_blind(knowledge) && !knowledge.is_posted() {
        return Some(knowledge.because(0.43, "it is under fire, with no cover at hand"));
    }
    in_kit(knowledge, Kind::Smoke)
        .filter(|_| knowledge.has_heard_fire() || knowledge.current_tactic == Some("march"))?;
    let is_moving = knowledge.mind.body.motion.velocity_mps.length() > 1.0
        && !matches!(knowledge.current_tactic, Some("assault" | "search"));
    (is_moving && crossing(knowledge).is_some() && is_free_to_throw(knowledge))
        .then(|| knowledge.because(0.79, "its way crosses an enemy's view"))
}

fn plan_frag(knowledge: &Knowledge) -> Option<Throw> {
    let (foe, (slot, arm), mind) = (knowledge.quarry()?, in_kit(knowledge, Kind::Frag)?, knowledge.mind);
    let blast_m = arm.weapon.grenade?.blast_radius_m;
    let civilians = mind
        .percepts
        .contacts
        .iter()
        .filter(|it| it.health > 0.0 && [Team::CIVILIAN, mind.body.team].contains(&it.team));
    let friends = knowledge.mates().flat_map(|mate| [Some(mate.feet), mate.claim]).flatten();
    let spared: Vec<DVec3> = civilians.map(|it| it.feet).chain(friends).chain([knowledge.here.feet]).collect();
    Throw::lobbed((slot, arm), foe.feet, knowledge, |rest| {
        let reaches = knowledge.space().is_clear(rest + DVec3::Z * 0.3, foe.feet + DVec3::Z * 0.7, Mask::BULLET);
        let is_safe = spared.iter().all(|&feet| feet.distance(rest) > 4.0 && spares(rest, blast_m, feet, knowledge));
        let may_hurt_unseen = knowledge.stage().snap(rest).is_some_and(|place| knowledge.may_hide_bystanders(place));
        if is_safe && !may_hurt_unseen {
            rest.distance(foe.feet) + if reaches { 0.0 } else { NEAR_M }
        } else {
            f64::MAX
        }
    })
}

fn plan_smoke(knowledge: &Knowledge) -> Option<Throw> {
    let under_fire = || Some((knowledge.here.feet, knowledge.quarry().filter(|_| knowledge.is_under_fire())?.eye));
    let ((middle, eye), (slot, arm)) = (under_fire().or_else(|| crossing(knowledge))?, in_kit(knowledge, Kind::Smoke)?);
    let [near, far] = [0.1, 0.7].map(|share| middle.lerp(eye, share).truncate());
    let off_m = |rest: DVec3| {
        defilade_nav::collision::nearest_on_segment(near, far, rest.truncate()).extend(middle.z).distance(rest)
    };
    let mut throw = Throw::lobbed((slot, arm), middle.move_towards(eye, 6.0), knowledge, off_m)?;
    throw.stay_s = arm.weapon.grenade?.fuse_s + BILLOW_S;
    Some(throw)
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Grenade(Option<Throw>);

impl Tactic for Grenade {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        frag_appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = plan_frag(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { interrupts: true, cooldown_s: 6.0, keeps_cooldown: true, ..Scheduling::SEARCHING }
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Smoke(Option<Throw>);

impl Tactic for Smoke {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        smoke_appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = plan_smoke(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { interrupts: true, cooldown_s: 20.0, keeps_cooldown: true, ..Scheduling::SEARCHING }
    }
}
