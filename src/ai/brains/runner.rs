//! A brain that runs a planner's route, and fires only if it is told to.

use bevy::ecs::prelude::*;
use defilade_nav::agent::stance::Gait;
use defilade_nav::mesh::Place;
use serde::Serialize;

use crate::ai::fire_control::gunner::Gunner;
use crate::ai::fire_control::upkeep;
use crate::ai::memory::danger::Belief;
use crate::ai::navigation::agent::{MoveRequest, MoveStatus, NavAgent};
use crate::ai::{BuiltInBrain, Journal, Mind, giving_way};
use crate::planning::{PathCorridor, Planner, Risk, RiskSettings, Roamer, Threat};
use crate::world::{BodyId, Command};

/// What a runner is told before it sets out.
#[derive(Debug, Clone, Serialize)]
pub struct Briefing {
    pub planner: Planner,
    pub settings: RiskSettings,
    /// Where the enemies are said to be, and the body of each.
    pub threats: Vec<Threat>,
    pub enemies: Vec<BodyId>,
    /// The rounds of those who patrol, each with its index among the enemies.
    pub beats: Vec<(usize, Roamer)>,
}

impl Briefing {
    pub fn of_no_enemy(planner: Planner) -> Self {
        Self { planner, settings: RiskSettings::default(), threats: Vec::new(), enemies: Vec::new(), beats: Vec::new() }
    }
}

/// Places to visit in turn.
#[derive(Debug, Clone, Serialize)]
pub struct Errand {
    /// Never empty.
    stops: Vec<Place>,
    next: usize,
    goes_round: bool,
}

impl Errand {
    pub fn to(goal: Place) -> Self {
        Self { stops: vec![goal], next: 0, goes_round: false }
    }

    /// From the last stop back to the first, for ever. `None` if there is no stop.
    pub fn round(stops: Vec<Place>) -> Option<Self> {
        (!stops.is_empty()).then_some(Self { goes_round: stops.len() > 1, stops, next: 0 })
    }

    pub fn goal(&self) -> Place {
        self.stops[self.next]
    }

    pub fn stops(&self) -> &[Place] {
        &self.stops
    }

    pub fn last_stop(&self) -> Place {
        self.stops[(self.next + self.stops.len() - 1) % self.stops.len()]
    }

    pub(super) fn pass_on(&mut self) {
        if self.goes_round {
            self.next = (self.next + 1) % self.stops.len();
        }
    }

    pub(super) fn restart(&mut self) {
        self.next = 0;
    }
}

#[derive(Component, Debug, Clone, Serialize)]
pub struct Runner {
    pub briefing: Briefing,
    pub errand: Errand,
    pub gait: Gait,
    /// It strafes on along its route while it shoots, and takes the shortest way once its enemies are dead.
    pub returns_fire: bool,
    has_won: bool,
    belief: Belief,
    nav_agent: NavAgent,
    gunner: Gunner,
}

impl Runner {
    pub fn new(briefing: Briefing, errand: Errand) -> Self {
        Self {
            briefing,
            errand,
            gait: Gait::Run,
            returns_fire: false,
            has_won: false,
            belief: Belief::default(),
            nav_agent: NavAgent::default(),
            gunner: Gunner::default(),
        }
    }

    /// Starts on a journey that is already planned.
    pub fn on(self, corridor: PathCorridor) -> Self {
        Self { nav_agent: NavAgent::on(corridor, self.errand.goal()), ..self }
    }

    pub fn set_risk_vs_time(&mut self, risk_vs_time: f64) {
        self.briefing.settings.risk_vs_time = risk_vs_time;
        self.nav_agent.replan("RiskVsTime changed");
    }

    /// Tells it that an enemy now stands here, or is no more.
    pub fn tell_of(&mut self, enemy: BodyId, threat: Option<Threat>) {
        let Briefing { threats, enemies, beats, .. } = &mut self.briefing;
        if let Some(index) = enemies.iter().position(|&id| id == enemy) {
            enemies.remove(index);
            threats.remove(index);
            beats.retain(|(own, _)| *own != index);
            beats.iter_mut().for_each(|(own, _)| *own -= usize::from(*own > index));
        }
        enemies.extend(threat.is_some().then_some(enemy));
        threats.extend(threat);
        self.belief = Belief::default();
        self.nav_agent.replan("it was told of a change among its enemies");
    }

    /// It starts afresh from where it is.
    pub fn send_on(&mut self, errand: Errand) {
        (self.errand, self.nav_agent, self.gunner) = (errand, NavAgent::default(), Gunner::default());
    }

    /// An enemy seen elsewhere than the briefing says is taken to be there.
    fn believe(&mut self, mind: Mind) {
        for (&id, threat) in self.briefing.enemies.iter().zip(&mut self.briefing.threats) {
            if let Some(contact) = mind.percepts.contact(id).filter(|contact| contact.feet.distance(threat.feet) > 0.5)
            {
                threat.feet = contact.feet;
            }
        }
    }

    fn reconsider(&mut self, mind: Mind) {
        self.believe(mind);
        let Briefing { planner, enemies, .. } = &mut self.briefing;
        let is_dead = |id: &BodyId| mind.percepts.contact(*id).is_some_and(|contact| !contact.is_in_play());
        if self.nav_agent.is_committed() {
            return;
        }
        if self.returns_fire && !self.has_won && enemies.iter().all(is_dead) {
            (*planner, self.has_won) = (Planner::Shortest, true);
            self.nav_agent.replan("its enemies are dead");
        } else if *planner == Planner::Optimal
            && let Some(reason) = self.belief.review(&self.briefing, mind)
        {
            // Fine timing is of no use against enemies who move, and planning must now be quick.
            self.briefing.settings.refinements = 0;
            self.nav_agent.replan(reason);
        }
    }

    /// The danger by which it plans.
    fn risk<'a>(briefing: &'a Briefing, belief: &'a Belief, mind: Mind<'a>) -> Risk<'a> {
        let risk = |threats| Risk::new(mind.world_query.stage, threats, briefing.settings);
        match briefing.planner {
            Planner::Optimal => risk(&belief.threats).in_situation(&belief.situation),
            _ => risk(&briefing.threats),
        }
    }
}

impl BuiltInBrain for Runner {
    fn think(&mut self, mind: Mind, journal: &mut Journal) -> Command {
        self.reconsider(mind);
        let (risk, pace_mps) = (Self::risk(&self.briefing, &self.belief, mind), self.gait.speed_mps());
        let mut command = Command { gait: self.gait, ..Command::default() };
        let way = MoveRequest {
            is_weighed: true,
            goal: self.errand.goal(),
            by: &[],
            planner: self.briefing.planner,
            risk,
            pace_mps,
        };
        if self.nav_agent.go(&way, mind, journal, &mut command) == MoveStatus::Arrived {
            self.errand.pass_on();
            (command.movement, command.mind_edges) = (giving_way(mind, false).unwrap_or_default() / pace_mps, true);
        }
        let mut target = None;
        if self.returns_fire {
            command.act = upkeep::next_act(mind, upkeep::is_lull(mind));
            target = self.gunner.choose(mind, journal);
        }
        match target {
            Some(target) => self.gunner.engage(target, false, mind, &mut command),
            None => self.gunner.face_ahead(mind, &mut command),
        }
        command
    }

    fn rest(&mut self) {
        self.errand.restart();
        self.nav_agent.replan("it is back in play");
        self.gunner = Gunner::default();
    }
}
