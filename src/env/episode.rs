//! One episode of a task: steps of a tenth of a second, and the terms that rewards are made of.

use std::sync::Arc;

use defilade_formats::Result;
use defilade_nav::clock::seconds;
use glam::DVec3;

use super::compass::Compass;
use super::controls::{self, Conduct, Controls};
use super::features::View;
use super::safe_route::SafeRoute;
use super::{Task, camera};
use crate::control::Input;
use crate::scenario::{Objective, Reason, Referee};
use crate::world::{Body, BodyId, Command, Event, Items, Percepts, Simulation, Snapshot, Team, Trigger};

const STEP_TICKS: u64 = 6;

/// What each of a verdict's terms counts.
pub const TERMS: [&str; 11] = [
    "progress",
    "wary_progress",
    "damage_dealt",
    "damage_taken",
    "kills",
    "civilians_killed",
    "items",
    "died",
    "won",
    "lost",
    "seconds",
];

/// What one step brought one agent.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Verdict {
    /// As [`TERMS`] names them.
    pub terms: [f64; TERMS.len()],
    /// It is out for good, or the match is decided.
    pub is_terminated: bool,
    /// The time is up.
    pub is_truncated: bool,
    /// Its action, or the nearest to what its built-in brain did.
    pub controls: Controls,
}

#[derive(Clone)]
struct Learner {
    body: BodyId,
    compass: Compass,
    wary_way: Option<SafeRoute>,
    /// The length of its way at the start, and where it takes the enemy to be.
    first_way_m: f64,
    enemy_at: Option<DVec3>,
    briefed: Vec<(BodyId, DVec3)>,
    is_driven: bool,
    is_done: bool,
}

/// A match in which some bodies learn.
pub struct Episode {
    task: Arc<Task>,
    simulation: Simulation,
    learners: Vec<Learner>,
}

/// An episode at one step.
pub struct Saved {
    task: Arc<Task>,
    snapshot: Snapshot,
    learners: Vec<Learner>,
}

impl Learner {
    fn new(body: BodyId, task: &Task, simulation: &Simulation) -> Self {
        let team = simulation.get::<Body>(body).map(|body| body.team);
        let enemies = simulation
            .bodies()
            .filter(|(_, it)| ![team, Some(Team::CIVILIAN)].contains(&Some(it.team)) && it.is_in_play());
        let enemies: Vec<(BodyId, DVec3)> = enemies.map(|(id, it)| (id, it.motion.feet)).collect();
        let mut learner = Self {
            body,
            compass: Compass::default(),
            wary_way: None,
            first_way_m: 0.0,
            enemy_at: enemies.first().map(|(_, feet)| *feet),
            briefed: if task.is_briefed() { enemies } else { Vec::new() },
            is_driven: false,
            is_done: false,
        };
        let goal = learner.take_bearings(simulation).and(learner.compass.goal());
        learner.wary_way = simulation
            .get::<Body>(body)
            .zip(goal)
            .and_then(|(body, goal)| SafeRoute::plan(simulation, [body.motion.feet, goal], &learner.briefed));
        learner.first_way_m = learner.compass.left_m;
        learner
    }

    /// The compass leads to its objective's place; or else to where an enemy was last seen, or started. Gives the progress.
    fn take_bearings(&mut self, simulation: &Simulation) -> Option<f64> {
        let (body, percepts) = (simulation.get::<Body>(self.body)?, simulation.get::<Percepts>(self.body)?);
        let known = percepts.contacts.iter().filter(|it| it.is_enemy_of(body.team));
        self.enemy_at = known.max_by_key(|it| it.seen_tick).map(|it| it.feet).or(self.enemy_at);
        let objective = simulation.world.resource::<Referee>().open(body.team).next().map(|(objective, ..)| objective);
        let spot = objective.and_then(Objective::spot).map(|spot| spot.centre.feet);
        let gained_m =
            self.compass.follow(&simulation.stage().pedestrian_mesh().nav, body.motion.feet, spot.or(self.enemy_at));
        spot.map(|_| gained_m / self.first_way_m.max(1.0))
    }

    /// Kills, civilians killed, items and deaths, as they stand.
    fn tally(&self, simulation: &Simulation) -> [f64; 4] {
        let (score, body) = (simulation.score(self.body).unwrap_or_default(), simulation.get::<Body>(self.body));
        let items = body.map_or(0, |body| body.kit.trophies.len() as u32);
        [score.kills, score.civilians_killed, items, score.deaths].map(f64::from)
    }
}

impl Episode {
    /// The same task and seed give the same episode.
    pub fn start(task: Arc<Task>, seed: u64) -> Result<Self> {
        let simulation = task.scenario(seed)?.start(seed);
        let learners = task.agents.iter().map(|&body| Learner::new(body, &task, &simulation)).collect();
        Ok(Self { task, simulation, learners })
    }

    /// The match itself.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Whether every agent has been told that it is over.
    pub fn is_over(&self) -> bool {
        self.learners.iter().all(|learner| learner.is_done)
    }

    fn steer(&mut self, index: usize, action: Option<&Controls>) -> Option<()> {
        let (learner, simulation) = (&mut self.learners[index], &mut self.simulation);
        let (body, was_driven) =
            (simulation.get::<Body>(learner.body)?, std::mem::replace(&mut learner.is_driven, action.is_some()));
        let input = match action {
            Some(action) => {
                let in_reach =
                    simulation.world.resource::<Items>().within_reach(None, body, simulation.world_query().space());
                Input::Command(learner.body, controls::command(action, body, in_reach.is_some()))
            }
            None => was_driven.then_some(Input::Release(learner.body))?,
        };
        simulation.apply(input);
        Some(())
    }

    /// Gives the damage that each learner dealt to enemies, and took.
    fn run(&mut self, conducts: &mut [Option<Conduct>]) -> Vec<[f64; 2]> {
        let (mut damages, simulation) = (vec![[0.0; 2]; self.learners.len()], &mut self.simulation);
        for tick in 1..=STEP_TICKS {
            simulation.step();
            for ((learner, conduct), damages) in self.learners.iter().zip(&mut *conducts).zip(&mut damages) {
                let team = |id| simulation.get::<Body>(id).map(|body| body.team);
                for event in simulation.events() {
                    if let Event::Hit { by, target, damage, .. } = *event {
                        let is_enemy = ![team(by), Some(Team::CIVILIAN)].contains(&team(target));
                        damages[0] += f64::from(by == learner.body && is_enemy) * damage.min(100.0);
                        damages[1] += f64::from(target == learner.body) * damage.min(100.0);
                    }
                }
                let Some((body, command)) =
                    simulation.get::<Body>(learner.body).zip(simulation.get::<Command>(learner.body))
                else {
                    continue;
                };
                conduct.iter_mut().for_each(|conduct| conduct.note(body, command));
                // The trigger is let go at the end of each step, so that the next is a new pull.
                if learner.is_driven && tick == STEP_TICKS - 1 && command.trigger != Trigger::Off {
                    simulation
                        .apply(Input::Command(learner.body, Command { trigger: Trigger::Off, ..command.clone() }));
                }
            }
            if simulation.outcome().is_some() {
                break;
            }
        }
        damages
    }

    /// One action for each agent. An agent with none is left to its built-in brain for this step.
    pub fn step(&mut self, actions: &[Option<Controls>]) -> Vec<Verdict> {
        let (began, action) = (self.simulation.tick(), |index: usize| actions.get(index).copied().flatten());
        (0..self.learners.len()).for_each(|index| _ = self.steer(index, action(index).as_ref()));
        let watched = |it: &Learner| self.simulation.get(it.body).filter(|_| !it.is_driven).map(Conduct::from_now);
        let mut conducts: Vec<Option<Conduct>> = self.learners.iter().map(watched).collect();
        let before: Vec<[f64; 4]> = self.learners.iter().map(|it| it.tally(&self.simulation)).collect();
        let (damages, simulation) = (self.run(&mut conducts), &self.simulation);
        let judge = |(index, learner): (usize, &mut Learner)| {
            let body = simulation.get::<Body>(learner.body).filter(|_| !learner.is_done)?;
            let (now, [dealt, taken]) = (learner.tally(simulation), damages[index]);
            let [kills, civilians, items, died] =
                std::array::from_fn(|term| (now[term] - before[index][term]).max(0.0));
            let outcome = simulation.outcome();
            let winner = outcome.and_then(|outcome| outcome.winner);
            let [won, lost] = [true, false].map(|own| f64::from(winner.is_some_and(|team| (team == body.team) == own)));
            let comes_back = simulation.get::<crate::world::SpawnRecord>(learner.body)?.body_spec.respawn_s.is_some();
            let is_terminated =
                !body.is_in_play() && !comes_back || outcome.is_some_and(|it| it.reason != Reason::Time);
            learner.is_done = is_terminated || outcome.is_some();
            let progress = learner.take_bearings(simulation).unwrap_or(0.0);
            let wary_progress = learner
                .wary_way
                .as_mut()
                .map_or(0.0, |way| way.follow(simulation.world_query().nav(), body.motion.feet));
            Some(Verdict {
                terms: [
                    progress,
                    wary_progress,
                    dealt,
                    taken,
                    kills,
                    civilians,
                    items,
                    died,
                    won,
                    lost,
                    seconds(simulation.tick() - began),
                ],
                is_terminated,
                is_truncated: learner.is_done && !is_terminated,
                controls: conducts[index].as_ref().map(|conduct| conduct.controls(body)).or(action(index))?,
            })
        };
        let over = Verdict { is_terminated: true, ..Verdict::default() };
        self.learners.iter_mut().enumerate().map(judge).map(|verdict| verdict.unwrap_or(over)).collect()
    }

    fn senses(&self) -> impl Iterator<Item = (&Learner, &Body, &Percepts)> {
        self.learners.iter().filter_map(|it| Some((it, self.simulation.get(it.body)?, self.simulation.get(it.body)?)))
    }

    /// Fills a row of [`Task::features`] numbers for each agent.
    pub fn observe(&self, rows: &mut [f32]) {
        let simulation = &self.simulation;
        let time_left =
            1.0 - simulation.tick() as f64 / simulation.world.resource::<Referee>().rules.time_limit_ticks as f64;
        for ((learner, body, percepts), row) in self.senses().zip(rows.chunks_mut(self.task.features())) {
            let Learner { compass, wary_way, briefed, .. } = learner;
            View { simulation, body, percepts, compass, wary_way: wary_way.as_ref(), briefed, time_left }.write(row);
        }
    }

    /// Fills a picture for each agent, of a size that is not 0.
    pub fn draw(&self, [width, height]: [usize; 2], depths: &mut [f32], labels: &mut [u8]) {
        let pictures = depths.chunks_mut(width * height).zip(labels.chunks_mut(width * height));
        for ((_, body, percepts), (depths, labels)) in self.senses().zip(pictures) {
            camera::draw(&self.simulation, (body, percepts), width, depths, labels);
        }
    }

    /// All that the rest of the episode depends on.
    pub fn save(&self) -> Saved {
        Saved { task: self.task.clone(), snapshot: self.simulation.snapshot(), learners: self.learners.clone() }
    }

    /// Tells whether it could: the saved episode must have the same task and agents.
    pub fn restore(&mut self, saved: &Saved) -> bool {
        let fits = saved.task.agents == self.task.agents && saved.task.settings.task == self.task.settings.task;
        if fits {
            self.simulation.restore(&saved.snapshot);
            self.learners.clone_from(&saved.learners);
        }
        fits
    }
}
