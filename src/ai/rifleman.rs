//! The baseline brain: it advances by the shortest route and fires on sight.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use glam::DVec2;
use serde::Serialize;

use super::duty::{Duty, Goal, Search};
use super::gunner::Gunner;
use super::journal::Decision;
use super::traveller::{Travel, Traveller, Way};
use super::{Brain, Journal, Mind, upkeep};
use crate::nav::Place;
use crate::sim::{Act, Command, Contact, ItemId};
use crate::soldier::FireMode;
use crate::soldier::body::REACH_M;
use crate::soldier::kit::Arm;
use crate::soldier::stance::Gait;
use crate::stage::point_text;

/// It closes in until a shot has at least this chance.
const WORTH_A_SHOT: f64 = 0.05;
/// It reconsiders its goal five times a second.
const RECONSIDER_EVERY_TICKS: u64 = 12;

#[derive(Component, Debug, Clone, Serialize)]
pub struct Rifleman {
    /// As briefed, for each new life: a duty for each of the team's objectives, and where the enemy starts.
    #[serde(skip)]
    briefed: Arc<(Vec<Duty>, Vec<Place>)>,
    gait: Gait,
    duties: Vec<Duty>,
    search: Search,
    goal: Option<Goal>,
    is_cut_off: bool,
    out_of_reach: Option<ItemId>,
    traveller: Traveller,
    gunner: Gunner,
}

impl Rifleman {
    /// Duty `i` serves the team's objective `i`. It takes the first that is not met, and a patrol whatever is.
    pub fn new(duties: Vec<Duty>, enemy_homes: Vec<Place>, gait: Gait) -> Self {
        Self::as_briefed(Arc::new((duties, enemy_homes)), gait)
    }

    fn as_briefed(briefed: Arc<(Vec<Duty>, Vec<Place>)>, gait: Gait) -> Self {
        let (duties, search) = (briefed.0.clone(), Search::from(briefed.1.clone()));
        Self {
            briefed,
            gait,
            duties,
            search,
            goal: None,
            is_cut_off: false,
            out_of_reach: None,
            traveller: Traveller::default(),
            gunner: Gunner::default(),
        }
    }

    fn reconsider(&mut self, mind: Mind, journal: &mut Journal) {
        let is_open = |(index, duty): &(usize, &mut Duty)| {
            matches!(duty, Duty::Patrol(_)) || mind.percepts.objectives_met >> index & 1 == 0
        };
        let mut hunt = Duty::Hunt;
        let duty = self.duties.iter_mut().enumerate().find(is_open).map_or(&mut hunt, |(_, duty)| duty);
        let is_cut_off = std::mem::take(&mut self.is_cut_off);
        if is_cut_off {
            self.out_of_reach = self.goal.and_then(|goal| goal.fetch).or(self.out_of_reach);
        }
        // A charge that is sent out unarmed stays so.
        let takes_supplies = upkeep::is_lull(mind) && (!mind.body.kit.arms.is_empty() || matches!(duty, Duty::Hunt));
        let supply = takes_supplies
            .then(|| upkeep::wanted_item(mind))
            .flatten()
            .filter(|item| Some(item.id) != self.out_of_reach);
        let supply = supply.and_then(|item| Goal::fetching(item, mind, "it is short of what lies there"));
        let errand =
            self.goal.filter(|goal| goal.fetch.is_some() && !is_cut_off && mind.range_m(goal.place.feet) > REACH_M);
        let goal = errand.or(supply).or_else(|| duty.goal(mind, self.goal, is_cut_off, &mut self.search));
        if let Some(goal) = goal.filter(|goal| self.goal.is_none_or(|last| last.place != goal.place)) {
            journal.record(mind, || Decision {
                choice: format!("go to {}", point_text(goal.place.feet)),
                reason: goal.reason,
                options: Vec::new(),
            });
        }
        self.goal = goal;
    }

    fn advance(&mut self, mind: Mind, journal: &mut Journal, command: &mut Command) {
        if (mind.clock.tick + u64::from(mind.id.0)).is_multiple_of(RECONSIDER_EVERY_TICKS) {
            self.reconsider(mind, journal);
        }
        let Some(goal) = self.goal else { return };
        command.act = command.act.or(goal.fetch.map(|item| Act::PickUp(Some(item))));
        if mind.range_m(goal.place.feet) > goal.within_m || self.traveller.is_committed() {
            match self.traveller.go(&Way::shortest(goal.place, mind, self.gait.speed_mps()), mind, journal, command) {
                Travel::Going => {}
                Travel::Arrived => self.traveller.replan("it is not yet there"),
                Travel::NoRoute => self.is_cut_off = true,
            }
        }
    }
}

fn has_a_shot(target: &Contact, mind: Mind) -> bool {
    mind.body.kit.held().is_some_and(|arm| {
        arm.weapon.static_hit_probability(mind.range_m(target.feet)) >= WORTH_A_SHOT
            && !Gunner::endangers_a_friend(arm, target, mind)
    })
}

/// Automatic fire pays where the recoil that builds up still leaves the muzzle on the body.
fn holds_trigger(target: &Contact, mind: Mind) -> bool {
    const CLIMB_M: f64 = 0.45;
    let climb_m =
        |arm: &Arm| mind.body.hands.recoil_rad.y.max(arm.weapon.recoil_mrad / 1000.0) * mind.range_m(target.feet);
    mind.body.kit.held().is_some_and(|arm| arm.mode == FireMode::Auto && climb_m(arm) < CLIMB_M)
}

/// The way out of its own grenade's blast, if it stands in it.
fn way_back(target: &Contact, mind: Mind) -> Option<DVec2> {
    let grenade = mind.body.kit.held()?.weapon.grenade?;
    (mind.range_m(target.feet) < grenade.blast_radius_m + 0.5)
        .then(|| (mind.body.motion.feet - target.feet).truncate().normalize_or_zero())
}

impl Brain for Rifleman {
    fn think(&mut self, mind: Mind, journal: &mut Journal) -> Command {
        let (kit, act) = (&mind.body.kit, upkeep::next_act(mind, upkeep::is_lull(mind)));
        let mut command = Command { gait: self.gait, act, ..Command::default() };
        match self.gunner.choose(mind, journal) {
            Some(_) if !kit.arms.is_empty() && !upkeep::can_fight(kit) => command.act = Some(Act::Surrender),
            Some(target) if has_a_shot(target, mind) && !self.traveller.is_committed() => {
                self.gunner.engage(target, holds_trigger(target, mind), mind, &mut command)
            }
            target => {
                match target.and_then(|target| way_back(target, mind)) {
                    Some(away) => (command.movement, command.mind_edges) = (away, true),
                    None => self.advance(mind, journal, &mut command),
                }
                match target.map(|target| Gunner::solution(target, mind)).or_else(|| Gunner::alarm(mind)) {
                    Some(aim) => _ = self.gunner.turn_towards(aim, mind, &mut command),
                    None => self.gunner.face_ahead(mind, &mut command),
                }
            }
        }
        command
    }

    fn rest(&mut self) {
        if self.goal.is_some() || self.gunner.has_aimed() {
            *self = Self::as_briefed(self.briefed.clone(), self.gait);
        }
    }
}
