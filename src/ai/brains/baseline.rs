//! The baseline brain: it advances by the shortest route and fires on sight.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::agent::stance::Gait;
use defilade_nav::mesh::Place;
use glam::DVec2;
use serde::Serialize;

use super::agenda::Agenda;
use super::duty::Duty;
use super::{Actuators, SimpleBrain};
use crate::ai::fire_control::{Aiming, TriggerDiscipline, targeting, upkeep};
use crate::ai::navigation::{MoveOrder, MoveRequest, MoveStatus};
use crate::ai::{FireControl, Journal, Mind, NavAgent, Skill};
use crate::world::{Act, Command, Contact};

/// It reconsiders its goal five times a second.
const RECONSIDER_EVERY_TICKS: u64 = 12;

#[derive(Component, Debug, Clone, Serialize)]
#[require(NavAgent, FireControl)]
pub struct Rifleman {
    /// As briefed, for each new life: a duty for each of the team's objectives, and where the enemy starts.
    #[serde(skip)]
    briefed: Arc<(Vec<Duty>, Vec<Place>)>,
    gait: Gait,
    agenda: Agenda,
    is_cut_off: bool,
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
        Self { briefed, gait, agenda, is_cut_off: false }
    }

    fn advance(&mut self, mind: Mind, nav: &mut NavAgent, journal: &mut Journal, command: &mut Command) {
        match nav.status() {
            MoveStatus::Arrived => nav.replan("it is not yet there"),
            MoveStatus::NoRoute => self.is_cut_off = true,
            MoveStatus::Idle | MoveStatus::Going => {}
        }
        if mind.clock.is_due(mind.id, RECONSIDER_EVERY_TICKS) {
            self.agenda.reconsider(mind, journal, std::mem::take(&mut self.is_cut_off));
        }
        let Some(goal) = self.agenda.goal else { return };
        command.act = command.act.or(goal.fetch.map(|item| Act::PickUp(Some(item))));
        nav.motion = if !goal.is_reached(mind) || nav.is_committed() {
            MoveOrder::GoTo(MoveRequest::shortest(goal.place, self.gait.speed_mps()))
        } else {
            MoveOrder::STAY
        };
    }
}

/// The way out of its own grenade's blast, if it stands in it.
fn way_back(target: &Contact, mind: Mind) -> Option<DVec2> {
    let grenade = mind.body.kit.held()?.weapon.grenade?;
    (mind.range_m(target.feet) < grenade.blast_radius_m + 0.5)
        .then(|| (mind.body.motion.feet - target.feet).truncate().normalize_or_zero())
}

impl SimpleBrain for Rifleman {
    fn think(&mut self, mind: Mind, Actuators { nav, fire }: Actuators, journal: &mut Journal) -> Command {
        let kit = &mind.body.kit;
        let act = upkeep::next_act(mind, upkeep::is_lull(mind));
        let mut command = Command { gait: self.gait, act, ..Command::default() };
        match fire.choose(mind, journal) {
            Some(_) if !kit.arms.is_empty() && !upkeep::can_fight(kit) => command.act = Some(Act::Surrender),
            Some(target) if targeting::has_a_shot(target, mind) && !nav.is_committed() => {
                fire.aiming = Aiming::Engage(TriggerDiscipline::AsIssued, Skill::REGULAR);
            }
            target => {
                match target.and_then(|target| way_back(target, mind)) {
                    Some(away) => (command.movement, command.mind_edges) = (away, true),
                    None => self.advance(mind, nav, journal, &mut command),
                }
                let watched = target.map(|target| targeting::solution(target, mind)).or_else(|| targeting::alarm(mind));
                fire.aiming = watched.map_or(Aiming::Ahead, Aiming::Turn);
            }
        }
        command
    }

    fn rest(&mut self) {
        if self.agenda.goal.is_some() {
            self.start_afresh();
        }
    }
}
