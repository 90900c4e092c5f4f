//! Throwing a grenade at an enemy who keeps to cover, and smoke across an open crossing.

use defilade_nav::agent::stance::Posture;
use defilade_nav::clock::ticks;
use defilade_nav::collision::{GRAVITY_MPS2, Mask};
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::{Scheduling, Tactic};
use crate::ai::{Fire, Intent, Knowledge};
use crate::combat::aim::Aim;
use crate::combat::kit::Arm;
use crate::combat::lob;
use crate::world::{Act, Task, Team};

const FURTHEST_M: f64 = 30.0;
/// A throw is worth making if it should come to rest this near its mark.
const NEAR_M: f64 = 3.0;
const BILLOW_S: f64 = 1.5;

#[derive(Debug, Clone, Serialize)]
struct Throw {
    slot: u8,
    aim: Aim,
    strength: f64,
    posture: Posture,
    /// How long to stay after letting go.
    stay_s: f64,
    has_wound_up: bool,
    last_tick: u64,
}

fn in_kit<'a>(knowledge: &Knowledge<'a>, is_smoke: bool) -> Option<(u8, &'a Arm)> {
    let is_wanted = |arm: &Arm| {
        arm.weapon.grenade.is_some_and(|it| if is_smoke { it.smoke_radius_m } else { it.blast_radius_m } > 0.0)
    };
    (0..).zip(&knowledge.mind.body.kit.arms).find(|(_, arm)| arm.weapon.is_thrown && arm.loaded > 0 && is_wanted(arm))
}

fn is_free_to_throw(knowledge: &Knowledge) -> bool {
    let body = knowledge.mind.body;
    body.hands.task().is_none() && body.stance.posture != Posture::Prone && knowledge.is_hidden()
}

fn frag_appeal(knowledge: &Knowledge) -> Option<f64> {
    in_kit(knowledge, false)?;
    let foe = knowledge
        .quarry()
        .filter(|foe| foe.is_placed(knowledge) && !foe.is_briefed && knowledge.since_s(foe.tick) < 8.0)?;
    let keeps_surprise = matches!(knowledge.current_tactic, Some("ambush" | "flank")) || !knowledge.has_heard_fire();
    let is_due =
        knowledge.since_s(foe.moved_tick) > 3.0 && knowledge.mind.range_m(foe.feet) < FURTHEST_M && !keeps_surprise;
    (is_due && is_free_to_throw(knowledge)).then(|| knowledge.because(0.79, "an enemy keeps to one place"))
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
    in_kit(knowledge, true).filter(|_| knowledge.has_heard_fire() || knowledge.current_tactic == Some("march"))?;
    let is_moving = knowledge.mind.body.motion.velocity_mps.length() > 1.0
        && !matches!(knowledge.current_tactic, Some("assault" | "search"));
    (is_moving && crossing(knowledge).is_some() && is_free_to_throw(knowledge))
        .then(|| knowledge.because(0.79, "its way crosses an enemy's view"))
}

impl Throw {
    /// The best of a fan of throws, by how far each `misses`.
    fn best(
        (slot, arm): (u8, &Arm),
        point: DVec3,
        knowledge: &Knowledge,
        misses_m: impl Fn(DVec3) -> f64,
    ) -> Option<Self> {
        /// Bouncing and rolling make up the rest of the way, unless there is a wall to clear.
        const FLOWN_SHARES: [f64; 4] = [0.6, 0.75, 0.9, 1.02];
        let (body, fuse_s) = (knowledge.mind.body, arm.weapon.grenade?.fuse_s);
        let (eye, full_mps) = (body.eye(), arm.weapon.muzzle_speed_mps * body.stance.swing());
        let (bearing, range_m) = (point - eye).truncate().normalize_and_length();
        let landing = |aim: Aim, speed_mps: f64| {
            lob::landing(eye, aim.direction() * speed_mps, fuse_s, knowledge.mind.world_query.space())
        };
        let aims = [0.0, 0.2, -0.2].into_iter().flat_map(|left_rad| {
            [0.25, 0.5, 0.8, 1.1].map(|pitch_rad| Aim { yaw_rad: bearing.to_angle() + left_rad, pitch_rad })
        });
        let throws = aims.flat_map(|aim| {
            FLOWN_SHARES.map(|share| {
                (aim, (share * range_m * GRAVITY_MPS2 / libm::sin(2.0 * aim.pitch_rad)).sqrt().min(full_mps))
            })
        });
        let mut near: Vec<_> =
            throws.map(|(aim, speed_mps)| (misses_m(landing(aim, speed_mps)), aim, speed_mps)).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        // One that only just clears a wall may come back off it.
        let error_rad = 2.0 * arm.weapon.spread_rad() * body.unsteadiness();
        let is_sure = |&&(_, aim, speed_mps): &&(f64, Aim, f64)| {
            let strays = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
                .map(|way| landing(aim.turned(way * error_rad), speed_mps));
            strays.into_iter().all(|stray| misses_m(stray) < f64::MAX)
        };
        let &(_, aim, speed_mps) = near.iter().take_while(|(miss_m, ..)| *miss_m < NEAR_M).take(4).find(is_sure)?;
        let (posture, last_tick) = (body.stance.posture, knowledge.tick() + ticks(3.0));
        Some(Self { slot, aim, strength: speed_mps / full_mps, posture, stay_s: 0.0, has_wound_up: false, last_tick })
    }

    fn frag(knowledge: &Knowledge) -> Option<Self> {
        let (foe, (slot, arm), mind) = (knowledge.quarry()?, in_kit(knowledge, false)?, knowledge.mind);
        let blast_m = arm.weapon.grenade?.blast_radius_m;
        let civilians = mind
            .percepts
            .contacts
            .iter()
            .filter(|it| it.health > 0.0 && [Team::CIVILIAN, mind.body.team].contains(&it.team));
        let friends = knowledge.mates().flat_map(|mate| [Some(mate.feet), mate.claim]).flatten();
        let spared: Vec<DVec3> = civilians.map(|it| it.feet).chain(friends).chain([knowledge.here.feet]).collect();
        Self::best((slot, arm), foe.feet, knowledge, |rest| {
            let reaches = knowledge.space().is_clear(rest + DVec3::Z * 0.3, foe.feet + DVec3::Z * 0.7, Mask::BULLET);
            let is_safe = spared.iter().all(|feet| feet.distance(rest) > blast_m);
            if is_safe { rest.distance(foe.feet) + if reaches { 0.0 } else { NEAR_M } } else { f64::MAX }
        })
    }

    fn smoke(knowledge: &Knowledge) -> Option<Self> {
        let ((middle, eye), (slot, arm)) = (crossing(knowledge)?, in_kit(knowledge, true)?);
        let [near, far] = [0.1, 0.7].map(|share| middle.lerp(eye, share).truncate());
        let off_m = |rest: DVec3| {
            defilade_nav::collision::nearest_on_segment(near, far, rest.truncate()).extend(middle.z).distance(rest)
        };
        let throw = Self::best((slot, arm), middle.move_towards(eye, 6.0), knowledge, off_m)?;
        Some(Self { stay_s: arm.weapon.grenade?.fuse_s + BILLOW_S, ..throw })
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        let (body, staying) = (knowledge.mind.body, Intent::staying(self.posture));
        let is_throwing = matches!(body.hands.task(), Some(Task::Throw(_)));
        let throwing = |act| Some(Intent { act, throwing: Some(self.aim), fire: Fire::Hold, ..staying.clone() });
        if is_throwing {
            (self.has_wound_up, self.last_tick) = (true, knowledge.tick() + ticks(self.stay_s));
            return throwing(None);
        } else if knowledge.tick() > self.last_tick || knowledge.enemies().any(|foe| foe.is_in_view) {
            return None;
        } else if self.has_wound_up {
            return Some(staying);
        } else if body.kit.selected != usize::from(self.slot) {
            return throwing(Some(Act::Select(self.slot)));
        }
        let is_set = body.aim.turn_to(self.aim).length() < 0.01 && body.motion.velocity_mps.length() < 0.1;
        throwing(is_set.then_some(Act::Throw(self.strength)))
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Grenade(Option<Throw>);

impl Tactic for Grenade {
    fn appeal(&self, knowledge: &Knowledge) -> f64 {
        frag_appeal(knowledge).unwrap_or(0.0)
    }

    fn begin(&mut self, knowledge: &Knowledge) -> bool {
        self.0 = Throw::frag(knowledge);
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
        self.0 = Throw::smoke(knowledge);
        self.0.is_some()
    }

    fn act(&mut self, knowledge: &Knowledge) -> Option<Intent> {
        self.0.as_mut()?.act(knowledge)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling { interrupts: true, cooldown_s: 20.0, keeps_cooldown: true, ..Scheduling::SEARCHING }
    }
}
