//! One body that learns: what it is told besides its percepts, and how its actions reach the match.

use defilade_nav::agent::Posture;
use glam::DVec3;

use super::actions::{ActionKind, Actions};
use super::commands;
use super::compass::Compass;
use super::controls::Control;
use super::interface::Guides;
use super::macros::Macro;
use super::safe_route::SafeRoute;
use crate::ai::Order;
use crate::control::Input;
use crate::replay::Session;
use crate::scenario::member::BrainKind;
use crate::scenario::spec::BriefingLevel;
use crate::scenario::{Referee, Scenario};
use crate::world::{Body, BodyId, Command, Percepts, Simulation, Team, Trigger};

#[derive(Clone)]
pub struct Learner {
    pub body: BodyId,
    pub compass: Compass,
    pub safe_route: Option<SafeRoute>,
    /// The enemies whose places its briefing gives.
    pub told: Vec<(BodyId, DVec3)>,
    /// The macro action that it last began, and where that was bound.
    pub running: Option<(Macro, Option<DVec3>)>,
    guides: Guides,
    /// The length of its way at the start, and where it takes the enemy to be.
    first_way_m: f64,
    enemy_at: Option<DVec3>,
    first_posture: Posture,
    is_driven: bool,
}

/// How much nearer one step has brought a learner: as shares of its way to its objective and of its safe route, and in
/// metres to an enemy.
#[derive(Default)]
pub struct Gains {
    pub progress: f64,
    pub wary_progress: f64,
    pub approach_m: f64,
}

impl Learner {
    /// It is told what the body's own brain would be.
    pub fn new(id: BodyId, guides: Guides, scenario: &Scenario, simulation: &Simulation) -> Self {
        let member = scenario.members.get(id.index());
        let briefing = match member.map(|member| (member.brain, &member.training)) {
            Some((_, Some(training))) => training.briefing,
            Some((BrainKind::Runner, _)) => BriefingLevel::Everything,
            _ => BriefingLevel::Starts,
        };
        let body = simulation.get::<Body>(id);
        let is_enemy = |it: &Body| ![body.map(|own| own.team), Some(Team::CIVILIAN)].contains(&Some(it.team));
        let enemies = simulation
            .fighters()
            .filter(|(_, it)| is_enemy(it) && it.is_in_play() && briefing != BriefingLevel::Nothing);
        let enemies: Vec<(BodyId, DVec3)> = enemies.map(|(id, it)| (id, it.motion.feet)).collect();
        let mut learner = Self {
            body: id,
            compass: Compass::default(),
            safe_route: None,
            enemy_at: enemies.first().map(|(_, feet)| *feet),
            told: if briefing == BriefingLevel::Everything { enemies } else { Vec::new() },
            running: None,
            guides: Guides { to_enemy: false, safe_route: false },
            first_way_m: 0.0,
            first_posture: member.map_or(Posture::Stand, |member| member.body_spec.posture),
            is_driven: false,
        };
        learner.take_bearings(simulation);
        learner.first_way_m = learner.compass.left_m;
        learner.add_guides(guides, simulation);
        learner
    }

    /// Begins, from where it is, any of these routes that it does not keep up yet.
    pub fn add_guides(&mut self, guides: Guides, simulation: &Simulation) {
        if guides.to_enemy && !std::mem::replace(&mut self.guides.to_enemy, true) {
            self.take_bearings(simulation);
        }
        if guides.safe_route && !std::mem::replace(&mut self.guides.safe_route, true) {
            let ends =
                simulation.get::<Body>(self.body).zip(self.compass.goal()).map(|(it, goal)| [it.motion.feet, goal]);
            self.safe_route = ends.and_then(|ends| SafeRoute::plan(simulation, ends, &self.told));
        }
    }

    /// The compass leads to its objective's place; or else to where an enemy was last seen, or started.
    pub fn take_bearings(&mut self, simulation: &Simulation) -> Gains {
        let senses = simulation.get::<Body>(self.body).zip(simulation.get::<Percepts>(self.body));
        let Some((body, percepts)) = senses.filter(|(body, _)| body.is_in_play()) else { return Gains::default() };
        let known = percepts.contacts.iter().filter(|it| it.is_enemy_of(body.team));
        self.enemy_at = known.max_by_key(|it| it.seen_tick).map(|it| it.feet).or(self.enemy_at);
        let objective = simulation.world.resource::<Referee>().open(body.team).next();
        let centre = objective.and_then(|(objective, ..)| objective.circle()).map(|circle| circle.centre.feet);
        let (feet, goal) = (body.motion.feet, centre.or(self.enemy_at.filter(|_| self.guides.to_enemy)));
        let gained_m = self.compass.follow(&simulation.stage().pedestrian_mesh().nav, feet, goal);
        Gains {
            progress: centre.map_or(0.0, |_| gained_m / self.first_way_m.max(1.0)),
            wary_progress: self.safe_route.as_mut().map_or(0.0, |way| way.follow(simulation.world_query().nav(), feet)),
            approach_m: if centre.is_none() { gained_m } else { 0.0 },
        }
    }

    fn inputs(&mut self, action: &[f64], actions: &Actions, simulation: &Simulation) -> Vec<Input> {
        let id = self.body;
        let Some(body) = simulation.get::<Body>(id).filter(|body| body.is_in_play()) else {
            self.running = None;
            return Vec::new();
        };
        self.is_driven = true;
        match actions.kind {
            ActionKind::Macro => Macro::ALL[action[0] as usize]
                .orders(self, body, simulation)
                .into_iter()
                .map(|it| Input::Order(id, it))
                .collect(),
            ActionKind::Commands => vec![Input::Command(id, commands::decode(action, body, &actions.phrases))],
            _ => {
                let sets_posture = [Control::Crouch, Control::Prone].iter().any(|it| actions.controls.contains(it));
                let resting = if sets_posture { Posture::Stand } else { self.first_posture };
                let command = actions.decode(action).command(actions, resting, body, simulation);
                vec![if actions.has_human_limits {
                    Input::Order(id, Order::Steer(command))
                } else {
                    Input::Command(id, command)
                }]
            }
        }
    }

    /// Begins a step with an action that has been checked.
    pub fn act(&mut self, action: &[f64], actions: &Actions, session: &mut Session) {
        if session.is_recording() {
            session.apply(Input::Chosen(self.body, action.to_vec()));
        }
        self.inputs(action, actions, session.simulation()).into_iter().for_each(|input| session.apply(input));
    }

    /// Call it before a step's last tick. Without human limits it lets go of the trigger, so that each step is a new pull.
    pub fn end_pull(&self, actions: &Actions, session: &mut Session) {
        let is_raw =
            self.is_driven && !actions.has_human_limits && actions.frame_skip > 1 && actions.kind != ActionKind::Macro;
        if let Some(command) =
            session.simulation().get::<Command>(self.body).filter(|it| is_raw && it.trigger == Trigger::Normal)
        {
            session.apply(Input::Command(self.body, Command { trigger: Trigger::Off, ..command.clone() }));
        }
    }

    /// Leaves the body to its own brain.
    pub fn release(&mut self, session: &mut Session) {
        if std::mem::take(&mut self.is_driven) {
            self.running = None;
            session.apply(Input::Release(self.body));
        }
    }
}
