//! A brain that runs a planner's route, and plans again when it loses it.

use bevy::ecs::prelude::*;
use glam::DVec2;
use serde::Serialize;

use super::Journal;
use super::gunner::Gunner;
use super::journal::Decision;
use crate::Stage;
use crate::nav::{Follower, Place, Progress};
use crate::planning::{Journey, Planner, Risk, RiskSettings, Threat};
use crate::sim::{BodyId, Clock, Command, Percepts, Terrain};
use crate::soldier::aim::Aim;
use crate::soldier::body::RUN_MPS;
use crate::soldier::locomotion::{Footing, Stride};
use crate::soldier::ticks;

const RETRY_S: f64 = 0.5;

/// What a runner is told before it sets out.
#[derive(Debug, Clone, Serialize)]
pub struct Briefing {
    pub planner: Planner,
    pub settings: RiskSettings,
    /// Enemies by body, and where they are said to be.
    pub enemies: Vec<(BodyId, Threat)>,
}

impl Briefing {
    pub fn threats(&self) -> Vec<Threat> {
        self.enemies.iter().map(|(_, threat)| threat.clone()).collect()
    }
}

#[derive(Debug, Clone, Serialize)]
pub enum Errand {
    To(Place),
    /// From the first place to the second, and back, for ever.
    Shuttle([Place; 2]),
}

#[derive(Debug, Clone, Serialize)]
enum Activity {
    /// To plan once this tick has come, for this reason.
    Waiting(u64, &'static str),
    Travelling(Journey, Follower),
    Arrived,
}

#[derive(Component, Debug, Clone, Serialize)]
pub struct Runner {
    pub briefing: Briefing,
    pub errand: Errand,
    activity: Activity,
    gunner: Gunner,
}

impl Runner {
    pub fn new(briefing: Briefing, errand: Errand) -> Self {
        Self { briefing, errand, activity: Activity::Waiting(0, "it has a new goal"), gunner: Gunner::default() }
    }

    /// Starts on a journey that is already planned.
    pub fn on(self, journey: Journey) -> Self {
        Self { activity: Activity::Travelling(journey, Follower::default()), ..self }
    }

    pub fn set_risk_vs_time(&mut self, risk_vs_time: f64) {
        self.briefing.settings.risk_vs_time = risk_vs_time;
        self.activity = Activity::Waiting(0, "RiskVsTime changed");
    }

    fn goal(&self) -> Place {
        let (Errand::To(goal) | Errand::Shuttle([_, goal])) = self.errand;
        goal
    }

    /// An enemy seen elsewhere than the briefing says is taken to be there.
    fn believe(&mut self, percepts: &Percepts) {
        for contact in percepts.contacts.iter().filter(|contact| contact.is_in_view) {
            if let Some((_, threat)) = self.briefing.enemies.iter_mut().find(|(id, _)| *id == contact.id)
                && threat.feet.distance(contact.feet) > 0.5
            {
                threat.feet = contact.feet;
            }
        }
    }

    fn plan(
        &mut self,
        stage: &Stage,
        percepts: &Percepts,
        clock: &Clock,
        explain: impl FnOnce(&dyn Fn() -> (String, Vec<(String, f64)>)),
    ) {
        let threats = self.briefing.threats();
        let risk = Risk::new(stage, &threats, self.briefing.settings);
        let (start, goal, planner) = (stage.snap(percepts.own.motion.feet), self.goal(), self.briefing.planner);
        let journey = start.and_then(|start| Journey::begin(planner, &risk, start, goal));
        explain(&|| {
            let risk_of = |planner: Planner| {
                Some((format!("{planner} route's hit probability"), risk.along(&planner.plan(&risk, start?, goal)?)))
            };
            let choice = if journey.is_some() {
                format!("take the {planner} route")
            } else {
                "wait, since no route leads to the goal".to_owned()
            };
            (choice, Planner::ALL.into_iter().filter_map(risk_of).collect())
        });
        self.activity = match journey {
            Some(journey) => Activity::Travelling(journey, Follower::default()),
            None => Activity::Waiting(clock.tick + ticks(RETRY_S), "it found no route before"),
        };
    }

    fn travel(&mut self, stage: &Stage, percepts: &Percepts) -> Stride {
        while let Activity::Travelling(journey, follower) = &mut self.activity {
            match follower.steer(journey.route(), &percepts.own.motion, RUN_MPS, !journey.is_planned_to_goal()) {
                Progress::Going(stride) => return stride,
                Progress::Lost => self.activity = Activity::Waiting(0, "it lost its route"),
                Progress::Arrived if !journey.is_planned_to_goal() => {
                    journey.extend(&Risk::new(stage, &self.briefing.threats(), self.briefing.settings))
                }
                Progress::Arrived => match &mut self.errand {
                    Errand::To(_) => self.activity = Activity::Arrived,
                    Errand::Shuttle(ends) => {
                        ends.reverse();
                        self.activity = Activity::Waiting(0, "it arrived and turns back");
                    }
                },
            }
        }
        Stride::default()
    }
}

pub fn run(
    clock: Res<Clock>,
    terrain: Res<Terrain>,
    mut journal: ResMut<Journal>,
    mut runners: Query<(&BodyId, &Percepts, &mut Runner, &mut Command)>,
) {
    for (&id, percepts, mut runner, mut command) in &mut runners {
        if !percepts.own.is_alive() {
            runner.activity = Activity::Waiting(0, "it respawned");
            continue;
        }
        runner.believe(percepts);
        if let Activity::Waiting(until_tick, reason) = runner.activity
            && clock.tick >= until_tick
            && percepts.own.motion.footing == Footing::Floor
        {
            runner.plan(&terrain.0, percepts, &clock, |weighed| {
                journal.record(&clock, id, || {
                    let (choice, options) = weighed();
                    Decision { choice, reason, options }
                });
            });
        }
        let stride = runner.travel(&terrain.0, percepts);
        *command = Command {
            movement: stride.wish_mps / RUN_MPS,
            jump: stride.jump,
            mind_edges: stride.minds_edges,
            ..Command::default()
        };
        if stride.wish_mps != DVec2::ZERO {
            runner.gunner.turn_towards(Aim::along(stride.wish_mps.extend(0.0)), percepts, &mut command);
        }
    }
}
