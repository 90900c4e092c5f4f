//! A brain that runs a planner's route, and fires only if it is told to.

use bevy::ecs::prelude::*;
use defilade_nav::agent::stance::Gait;
use defilade_nav::mesh::Place;
use serde::Serialize;

use super::{Actuators, SimpleBrain};
use crate::ai::fire_control::{Aiming, TriggerDiscipline, upkeep};
use crate::ai::memory::danger::Belief;
use crate::ai::navigation::{Danger, MoveOrder, MoveRequest, MoveStatus};
use crate::ai::{FireControl, Journal, Mind, NavAgent, Skill};
use crate::planning::{PathCorridor, Planner, RiskSettings, Roamer, Threat};
use crate::world::{BodyId, Command};

/// What a runner is told before it sets out.
#[derive(Debug, Clone, Serialize)]
pub struct RunnerBrief {
    pub planner: Planner,
    pub settings: RiskSettings,
    /// Where the enemies are said to be, and the body of each.
    pub threats: Vec<Threat>,
    pub enemies: Vec<BodyId>,
    /// The rounds of those who patrol, each with its index among the enemies.
    pub beats: Vec<(usize, Roamer)>,
}

impl RunnerBrief {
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
#[require(NavAgent, FireControl)]
pub struct Runner {
    pub briefing: RunnerBrief,
    pub errand: Errand,
    pub gait: Gait,
    /// It strafes on along its route while it shoots, and takes the shortest way once its enemies are dead.
    pub returns_fire: bool,
    has_won: bool,
    belief: Belief,
    /// Why it must plan again, if it must.
    news: Option<&'static str>,
}

impl Runner {
    pub fn new(briefing: RunnerBrief, errand: Errand) -> Self {
        Self {
            briefing,
            errand,
            gait: Gait::Run,
            returns_fire: false,
            has_won: false,
            belief: Belief::default(),
            news: None,
        }
    }

    /// With an agent that starts on a corridor that is already planned.
    pub fn on(self, corridor: PathCorridor) -> (Self, NavAgent) {
        let agent = NavAgent::on(corridor, self.errand.goal());
        (self, agent)
    }

    pub fn set_risk_vs_time(&mut self, risk_vs_time: f64) {
        self.briefing.settings.risk_vs_time = risk_vs_time;
        self.news = Some("RiskVsTime changed");
    }

    /// Tells it that an enemy now stands here, or is no more.
    pub fn tell_of(&mut self, enemy: BodyId, threat: Option<Threat>) {
        let RunnerBrief { threats, enemies, beats, .. } = &mut self.briefing;
        if let Some(index) = enemies.iter().position(|&id| id == enemy) {
            enemies.remove(index);
            threats.remove(index);
            beats.retain(|(own, _)| *own != index);
            beats.iter_mut().for_each(|(own, _)| *own -= usize::from(*own > index));
        }
        enemies.extend(threat.is_some().then_some(enemy));
        threats.extend(threat);
        self.belief = Belief::default();
        self.news = Some("it was told of a change among its enemies");
    }

    /// An enemy seen elsewhere than the briefing says is taken to be there. Tells whether any was.
    fn believe(&mut self, mind: Mind) -> bool {
        let mut has_moved = false;
        for (&id, threat) in self.briefing.enemies.iter().zip(&mut self.briefing.threats) {
            if let Some(contact) = mind.percepts.contact(id).filter(|contact| contact.feet.distance(threat.feet) > 0.5)
            {
                threat.feet = contact.feet;
                has_moved = true;
            }
        }
        has_moved
    }

    fn reconsider(&mut self, mind: Mind) {
        let RunnerBrief { planner, enemies, .. } = &mut self.briefing;
        let is_dead = |id: &BodyId| mind.percepts.contact(*id).is_some_and(|contact| !contact.is_in_play());
        if self.returns_fire && !self.has_won && enemies.iter().all(is_dead) {
            (*planner, self.has_won) = (Planner::Shortest, true);
            self.news = Some("its enemies are dead");
        } else if *planner == Planner::Optimal
            && let Some(reason) = self.belief.review(&self.briefing, mind)
        {
            // Fine timing is of no use against enemies who move, and planning must now be quick.
            self.briefing.settings.refinements = 0;
            self.news = Some(reason);
        }
    }

    /// The danger by which it plans.
    fn danger(&self) -> Danger {
        let Self { briefing: RunnerBrief { planner, settings, threats, .. }, belief, .. } = self;
        match planner {
            Planner::Optimal => {
                Danger { threats: belief.threats.clone(), situation: belief.situation.clone(), settings: *settings }
            }
            _ => Danger { threats: threats.clone(), settings: *settings, ..Danger::default() },
        }
    }
}

impl SimpleBrain for Runner {
    fn think(&mut self, mind: Mind, Actuators { nav, fire }: Actuators, journal: &mut Journal) -> Command {
        let has_moved = self.believe(mind);
        if !nav.is_committed() {
            self.reconsider(mind);
        }
        if has_moved || self.news.is_some() || nav.danger.is_none() {
            nav.danger = Some(self.danger().into());
        }
        if let Some(reason) = self.news.take() {
            nav.replan(reason);
        }
        if nav.status() == MoveStatus::Arrived && nav.goal() == Some(self.errand.goal()) {
            self.errand.pass_on();
        }
        let request = MoveRequest::shortest(self.errand.goal(), self.gait.speed_mps());
        nav.motion = MoveOrder::GoTo(MoveRequest { planner: self.briefing.planner, is_explained: true, ..request });
        let has_target = self.returns_fire && fire.choose(mind, journal).is_some();
        fire.aiming = if has_target { Aiming::Engage(TriggerDiscipline::Aimed, Skill::REGULAR) } else { Aiming::Ahead };
        let act = self.returns_fire.then(|| upkeep::next_act(mind, upkeep::is_lull(mind))).flatten();
        Command { gait: self.gait, act, ..Command::default() }
    }

    fn rest(&mut self) {
        self.errand.restart();
    }
}
