//! What a soldier does with its body in an exchange of fire: it sidesteps between shots up close, and lies down far off.
//!
//! At close range every aimed shot hits one who keeps still, and cover that leaves only the head in view is worse than none.

use defilade_nav::agent::body::{self, WALK_MPS};
use defilade_nav::agent::stance::{Gait, Posture};
use glam::DVec2;
use serde::Serialize;

use crate::ai::{Intent, Knowledge};
use crate::planning::Perch;
use crate::world::Contact;

const SIDESTEP_MPS: f64 = 3.5;
const SIDESTEP_M: f64 = 1.0;
/// It sidesteps within the first range of an enemy who aims at it, and lies down beyond the second.
const CLOSE_M: f64 = 14.0;
const FAR_M: f64 = 16.0;
const AIMED_COSINE: f64 = 0.95;
/// It takes this long to stop, so as to fire standing still.
const STOPPING_S: f64 = 0.13;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Footwork {
    /// The way that it is stepping, until it must stop to fire.
    step: Option<DVec2>,
    went_left: bool,
    /// Automatic fire leaves no time for a step.
    has_stepped: bool,
    is_prone: bool,
}

impl Footwork {
    /// Back and forth, where there is room and the target stays in view.
    fn choose_step(&mut self, target: &Contact, knowledge: &Knowledge) -> DVec2 {
        let left = (target.feet - knowledge.here.feet).truncate().perp().normalize_or_zero();
        let is_free = |&is_left: &bool| {
            let step = if is_left { left } else { -left } * SIDESTEP_M;
            let feet = knowledge.here.feet + step.extend(0.0);
            knowledge.nav().room_m(knowledge.here, step) > 0.7 * SIDESTEP_M
                && knowledge.mates().all(|mate| mate.feet.distance(feet) > SIDESTEP_M)
                && knowledge.has_line_of_sight(body::eye(feet), target.visible_point)
        };
        let Some(is_left) = [!self.went_left, self.went_left].into_iter().find(is_free) else { return DVec2::ZERO };
        self.went_left = is_left;
        if is_left { left } else { -left }
    }

    /// `target` is the enemy that it is firing at, and `idle_s` the time until it can do so again.
    pub fn adjust(&mut self, intent: Intent, target: Option<&Contact>, idle_s: f64, knowledge: &Knowledge) -> Intent {
        let (mind, feet) = (knowledge.mind, knowledge.here.feet);
        let is_standing_ground = intent.halts_to_fire || intent.goal.is_none_or(|goal| goal.feet.distance(feet) < 2.0);
        let Some(target) = target.filter(|_| is_standing_ground && knowledge.brief.allows("dodge")) else {
            *self = Self::default();
            return intent;
        };
        let aimers = knowledge.enemies().filter(|foe| foe.is_in_view && foe.cosine_to(feet) > AIMED_COSINE);
        let nearest_m = aimers.map(|foe| mind.range_m(foe.feet)).fold(f64::MAX, f64::min);
        if nearest_m < CLOSE_M {
            self.is_prone = false;
            self.has_stepped |= idle_s > STOPPING_S;
            if !self.has_stepped {
                return intent;
            }
            let step = (idle_s > STOPPING_S).then(|| self.step.unwrap_or_else(|| self.choose_step(target, knowledge)));
            self.step = step;
            let drift_mps = step.unwrap_or_default() * SIDESTEP_MPS;
            let (goal, posture) = (Some(knowledge.here), Posture::Stand);
            return Intent {
                goal,
                posture,
                lean: 0.0,
                drift_mps: Some(drift_mps),
                halts_to_fire: false,
                gait: Gait::Run,
                max_mps: None,
                sneaks: false,
                ..intent
            };
        }
        self.step = None;
        let is_in_the_open = intent.lean == 0.0 && mind.body.motion.velocity_mps.length() < WALK_MPS;
        if knowledge.is_looking() {
            self.is_prone = is_in_the_open
                && mind.range_m(target.feet) > FAR_M
                && Perch::at(knowledge.here, Posture::Prone).sees(target.visible_point, knowledge.space());
        }
        if self.is_prone { Intent { posture: Posture::Prone, ..intent } } else { intent }
    }
}
