//! The baseline brain: it advances by the shortest route and fires on sight.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::agent::stance::Gait;
use defilade_nav::mesh::Place;
use glam::DVec2;
use serde::Serialize;

use super::agenda::Agenda;
use super::duty::Duty;
use crate::ai::fire_control::gunner::Gunner;
use crate::ai::fire_control::upkeep;
use crate::ai::navigation::agent::{MoveRequest, MoveStatus, NavAgent};
use crate::ai::{BuiltInBrain, Journal, Mind, giving_way};
use crate::world::{Act, Command, Contact};

/// It reconsiders its goal five times a second.
const RECONSIDER_EVERY_TICKS: u64 = 12;

#[derive(Component, Debug, Clone, Serialize)]
pub struct Rifleman {
    /// As briefed, for each new life: a duty for each of the team's objectives, and where the enemy starts.
    #[serde(skip)]
    briefed: Arc<(Vec<Duty>, Vec<Place>)>,
    gait: Gait,
    agenda: Agenda,
    is_cut_off: bool,
    nav_agent: NavAgent,
    gunner: Gunner,
}

impl Rifleman {
    pub fn new(duties: Vec<Duty>, enemy_homes: Vec<Place>, gait: Gait) -> Self {
        Self::as_briefed(Arc::new((duties, enemy_homes)), gait)
    }

    pub fn start_afresh(&mut self) {
        *self = Self::as_briefed(self.briefed.clone(), self.gait);
    }

    fn as_briefed(briefed: Arc<(Vec<Duty>, Vec<Place>)>, gait: Gait) -> Self {
        let agenda = Agenda::new(briefed.0.clone(), briefed.1.clone());
        Self { briefed, gait, agenda, is_cut_off: false, nav_agent: NavAgent::default(), gunner: Gunner::default() }
    }

    fn advance(&mut self, mind: Mind, journal: &mut Journal, command: &mut Command) {
        if mind.clock.is_due(mind.id, RECONSIDER_EVERY_TICKS) {
            self.agenda.reconsider(mind, journal, std::mem::take(&mut self.is_cut_off));
        }
        let Some(goal) = self.agenda.goal else { return };
        command.act = command.act.or(goal.fetch.map(|item| Act::PickUp(Some(item))));
        if mind.range_m(goal.place.feet) > goal.within_m || self.nav_agent.is_committed() {
            match self.nav_agent.go(
                &MoveRequest::shortest(goal.place, mind, self.gait.speed_mps()),
                mind,
                journal,
                command,
            ) {
                MoveStatus::Going => {}
                MoveStatus::Arrived => self.nav_agent.replan("it is not yet there"),
                MoveStatus::NoRoute => self.is_cut_off = true,
            }
        } else if let Some(step_mps) = giving_way(mind, false) {
            (command.movement, command.mind_edges) = (step_mps / self.gait.speed_mps(), true);
        }
    }
}

/// The way out of its own grenade's blast, if it stands in it.
fn way_back(target: &Contact, mind: Mind) -> Option<DVec2> {
    let grenade = mind.body.kit.held()?.weapon.grenade?;
    (mind.range_m(target.feet) < grenade.blast_radius_m + 0.5)
        .then(|| (mind.body.motion.feet - target.feet).truncate().normalize_or_zero())
}

impl BuiltInBrain for Rifleman {
    fn think(&mut self, mind: Mind, journal: &mut Journal) -> Command {
        let (kit, act) = (&mind.body.kit, upkeep::next_act(mind, upkeep::is_lull(mind)));
        let mut command = Command { gait: self.gait, act, ..Command::default() };
        match self.gunner.choose(mind, journal) {
            Some(_) if !kit.arms.is_empty() && !upkeep::can_fight(kit) => command.act = Some(Act::Surrender),
            Some(target) if Gunner::has_a_shot(target, mind) && !self.nav_agent.is_committed() => {
                self.gunner.engage(target, Gunner::holds_trigger(target, mind), mind, &mut command)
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
        if self.agenda.goal.is_some() || self.gunner.has_aimed() {
            self.start_afresh();
        }
    }
}
