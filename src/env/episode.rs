//! One episode of a task: a match that its agents step with actions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use defilade_formats::{Error, Result};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::demonstrator::Demonstrator;
use super::learner::Learner;
use super::observations::{CANVAS, Cells, Moment};
use super::task::Matches;
use super::terms::{Ledger, TERMS};
use super::{Task, true_state};
use crate::control::Input;
use crate::render::Scenery;
use crate::replay::Session;
use crate::scenario::{Reason, Scenario};
use crate::world::{Body, BodyId, Event, Simulation, SpawnRecord};

/// What drives one agent in one step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Choice {
    /// An action of the task's set.
    Action(Vec<f64>),
    /// The action that comes nearest to what its built-in brain would do, or in a recording to what it did.
    Demonstration,
    /// Its built-in brain, with no action.
    Brain,
}

/// What one step brought.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// For each agent, as [`TERMS`] names them.
    pub terms: Vec<[f64; TERMS.len()]>,
    /// The action that each agent took; zeros for one that its brain drove.
    pub actions: Vec<Vec<f64>>,
    /// The match is decided.
    pub is_terminated: bool,
    /// The time is up, and nobody has won.
    pub is_truncated: bool,
}

/// All that is done to an episode, from which it can be played again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Move {
    Step(Arc<[Choice]>),
    Reseed(u64),
    Redraw(u64),
}

/// All that an episode has besides its match.
#[derive(Clone)]
pub(super) struct Progress {
    pub task: Arc<Task>,
    pub seed: u64,
    pub moves: Arc<Vec<Move>>,
    learners: Vec<Learner>,
    demonstrator: Demonstrator,
    /// When the last step began, and the blasts since.
    since_tick: u64,
    blasts: Vec<(DVec3, f64)>,
    is_over: bool,
}

/// A match in which some bodies learn.
pub struct Episode {
    pub(super) session: Session,
    pub(super) progress: Progress,
    /// The task that it was started with, which a restored snapshot's may differ from in what is seen and paid.
    pub(super) own: Arc<Task>,
    /// Where each episode is recorded.
    pub(super) folder: Option<PathBuf>,
    /// The match in which demonstrators try their steps.
    copy: Option<Simulation>,
    events: Vec<Event>,
}

impl Progress {
    fn at_start(task: &Arc<Task>, seed: u64, scenario: &Scenario, simulation: &Simulation) -> Self {
        Self {
            task: task.clone(),
            seed,
            moves: Arc::default(),
            learners: task
                .agents
                .iter()
                .map(|&id| Learner::new(id, task.interface.guides, scenario, simulation))
                .collect(),
            demonstrator: Demonstrator::default(),
            since_tick: 0,
            blasts: Vec::new(),
            is_over: false,
        }
    }
}

fn is_out_for_good(id: BodyId, simulation: &Simulation) -> bool {
    simulation.get::<Body>(id).zip(simulation.get::<SpawnRecord>(id)).is_none_or(|(body, record)| {
        !body.is_in_play() && !body.is_absent && !record.is_captive && record.body_spec.respawn_s.is_none()
    })
}

impl Episode {
    /// The same task and seed give the same episode. With a folder, this and each later one is recorded there.
    pub fn start(task: &Arc<Task>, seed: u64, folder: Option<&Path>) -> Result<Self> {
        task.matches.with(seed, |scenario, own_seed| {
            let session = Session::in_folder(scenario, own_seed, folder)?;
            let progress = Progress::at_start(task, seed, scenario, session.simulation());
            Ok(Self {
                session,
                progress,
                own: task.clone(),
                folder: folder.map(Path::to_owned),
                copy: None,
                events: Vec::new(),
            })
        })
    }

    /// As [`Self::start`], but sooner.
    pub fn restart(&mut self, task: &Arc<Task>, seed: u64) -> Result<()> {
        task.matches.with(seed, |scenario, own_seed| {
            self.session.restart(scenario, own_seed)?;
            self.progress = Progress::at_start(task, seed, scenario, self.session.simulation());
            (self.own, self.events) = (task.clone(), Vec::new());
            self.folder.iter().try_for_each(|folder| self.session.begin_recording_in(scenario, folder))
        })
    }

    /// After a restore, makes the learners keep up the routes that this task uses.
    pub(super) fn adopt(&mut self, own: Arc<Task>) {
        let simulation = self.session.simulation();
        self.progress.learners.iter_mut().for_each(|learner| learner.add_guides(own.interface.guides, simulation));
        self.own = own;
    }

    /// The match itself.
    pub fn simulation(&self) -> &Simulation {
        self.session.simulation()
    }

    /// Whether a step has said that it is terminated or truncated.
    pub fn is_over(&self) -> bool {
        self.progress.is_over
    }

    /// Marks any recording as whole, as the end of an episode does.
    pub fn finish_recording(&mut self) -> Result<()> {
        self.session.finish_recording()
    }

    fn has_ended(&self) -> bool {
        let is_played_out =
            matches!(&self.progress.task.matches, Matches::Recorded(it) if self.simulation().tick() >= it.ticks);
        is_played_out || self.simulation().outcome().is_some()
    }

    /// Each agent's action, if it has one.
    fn resolve(&mut self, choices: &[Choice]) -> Vec<Option<Vec<f64>>> {
        let Progress { task, demonstrator, learners, .. } = &mut self.progress;
        let (actions, simulation) = (&task.interface.actions, self.session.simulation());
        let is_in_play = |id: BodyId| simulation.get::<Body>(id).is_some_and(Body::is_in_play);
        let shown = task
            .agents
            .iter()
            .zip(choices)
            .filter(|(id, choice)| **choice == Choice::Demonstration && is_in_play(**id));
        let shown: Vec<BodyId> = shown.map(|(&id, _)| id).collect();
        let mut demonstrations = match &task.matches {
            _ if shown.is_empty() => {
                *demonstrator = Demonstrator::default();
                Vec::new()
            }
            Matches::Recorded(transcript) => {
                shown.iter().map(|&id| transcript.action(id, actions, simulation)).collect()
            }
            Matches::Drawn(_) => {
                demonstrator.choose(&shown, actions, simulation, self.copy.get_or_insert_with(|| simulation.fork()))
            }
        }
        .into_iter();
        let action = |(id, choice): (&BodyId, &Choice)| match choice {
            Choice::Action(action) => Some(action.clone()),
            Choice::Demonstration if shown.contains(id) => {
                let learner = learners.iter().find(|it| it.body == *id)?;
                let is_new = matches!(task.matches, Matches::Drawn(_));
                demonstrations.next().map(|it| if is_new { actions.within_mask(it, learner, simulation) } else { it })
            }
            Choice::Demonstration => Some(vec![0.0; actions.width()]),
            Choice::Brain => None,
        };
        task.agents.iter().zip(choices).map(action).collect()
    }

    fn tick(&mut self, ledger: &mut Ledger) -> Result<()> {
        let Progress { task, blasts, .. } = &mut self.progress;
        if let Matches::Recorded(transcript) = &task.matches {
            let others = transcript
                .at(self.session.simulation().tick())
                .filter(|it| it.driven().is_none_or(|id| !task.agents.contains(&id)));
            others.for_each(|input| self.session.apply(input.clone()));
        }
        self.session.step()?;
        let simulation = self.session.simulation();
        ledger.note(simulation);
        let blast =
            |event: &Event| if let Event::Blast { at, radius_m, .. } = *event { Some((at, radius_m)) } else { None };
        blasts.extend(simulation.events().iter().filter_map(blast));
        self.events.extend(simulation.events().iter().filter(|_| self.own.settings.keeps_events).cloned());
        Ok(())
    }

    /// One choice for each agent. Once every agent is out for good, the rest of the match is played within the step,
    /// so that they learn how it ended.
    pub fn step(&mut self, choices: Arc<[Choice]>) -> Result<Verdict> {
        self.check(&choices)?;
        let (task, taken) = (self.progress.task.clone(), self.resolve(&choices));
        let actions = &task.interface.actions;
        Arc::make_mut(&mut self.progress.moves).push(Move::Step(choices));
        for (learner, action) in self.progress.learners.iter_mut().zip(&taken) {
            match action {
                Some(action) => learner.act(action, actions, &mut self.session),
                None => learner.release(&mut self.session),
            }
        }
        (self.progress.since_tick, self.progress.blasts, self.events) =
            (self.simulation().tick(), Vec::new(), Vec::new());
        let mut ledger = Ledger::open(task.agents.iter().copied(), self.simulation());
        for left in (0..actions.frame_skip).rev() {
            if left == 0 {
                self.progress.learners.iter().for_each(|learner| learner.end_pull(actions, &mut self.session));
            }
            self.tick(&mut ledger)?;
            if self.has_ended() {
                break;
            }
        }
        let mut driven = task
            .agents
            .iter()
            .zip(&taken)
            .enumerate()
            .filter(|(index, (_, it))| *index < task.learners || it.is_some());
        if driven.all(|(_, (&id, _))| is_out_for_good(id, self.simulation())) {
            while !self.has_ended() {
                self.tick(&mut ledger)?;
            }
        }
        self.progress.is_over = self.has_ended();
        if self.progress.is_over {
            self.session.finish_recording()?;
        }
        let simulation = self.session.simulation();
        let is_terminated = simulation.outcome().is_some_and(|it| it.reason != Reason::Time || it.winner.is_some())
            || self.progress.is_over && task.agents[..task.learners].iter().all(|&id| is_out_for_good(id, simulation));
        Ok(Verdict {
            is_terminated,
            is_truncated: self.progress.is_over && !is_terminated,
            terms: ledger
                .close(self.progress.learners.iter_mut().map(|it| it.take_bearings(simulation)), simulation)
                .collect(),
            actions: taken.into_iter().map(|action| action.unwrap_or_else(|| vec![0.0; actions.width()])).collect(),
        })
    }

    /// Gives the error that [`Self::step`] would, and changes nothing.
    pub fn check(&self, choices: &[Choice]) -> Result<()> {
        let task = &self.progress.task;
        if self.is_over() {
            return Err(Error::new("step", "the episode is over; call reset()"));
        } else if choices.len() != task.agents.len() {
            return Err(Error::new("action", format!("give one for each of {} agents", task.agents.len())));
        }
        choices.iter().try_for_each(|it| {
            if let Choice::Action(action) = it { task.interface.actions.check(action) } else { Ok(()) }
        })
    }

    /// Changes the luck from here on.
    pub fn reseed(&mut self, seed: u64) {
        Arc::make_mut(&mut self.progress.moves).push(Move::Reseed(seed));
        self.session.apply(Input::Reseed(seed));
    }

    /// Draws each enemy that the first learner's team does not see from where that team believes it to be.
    pub fn redraw_hidden(&mut self, seed: u64) {
        Arc::make_mut(&mut self.progress.moves).push(Move::Redraw(seed));
        self.session.apply(Input::Redraw(crate::world::Team(self.progress.task.members[0].1), seed));
    }

    fn moment(&self) -> Moment<'_> {
        Moment { simulation: self.simulation(), since_tick: self.progress.since_tick, blasts: &self.progress.blasts }
    }

    /// Fills a row of observations for each agent, as a task with the same spaces sees it.
    pub fn observe(&self, task: &Task, rows: &mut [Vec<Cells>]) {
        self.progress
            .learners
            .iter()
            .zip(rows)
            .for_each(|(learner, row)| self.moment().observe(learner, &task.interface, row));
    }

    /// A picture in colour for each learner: from its eyes, or from above with everybody shown. No side may be 0.
    pub fn render(&self, size @ [width, height]: [usize; 2], is_from_above: bool) -> Vec<u8> {
        let (scenery, learners) =
            (Scenery::of(self.simulation().stage()), &self.progress.learners[..self.progress.task.learners]);
        let mut pixels = vec![0; learners.len() * width * height * 3];
        for (learner, pixels) in learners.iter().zip(pixels.chunks_mut(width * height * 3)) {
            let view = self.moment().view(learner, &scenery, size);
            CANVAS.with_borrow_mut(|canvas| {
                if is_from_above {
                    view.draw_from_above(true, canvas)
                } else {
                    view.draw(canvas)
                }
                canvas.write_colours(&scenery, pixels);
            });
        }
        pixels
    }

    /// Whether each agent is in play.
    pub fn in_play(&self) -> impl Iterator<Item = bool> {
        self.progress.task.agents.iter().map(|&id| self.simulation().get::<Body>(id).is_some_and(Body::is_in_play))
    }

    /// The true state, as numbers from -1 to 1.
    pub fn state(&self) -> Vec<f32> {
        true_state::numbers(self.simulation())
    }

    /// Every body as it really is, by id.
    pub fn bodies(&self) -> impl Serialize {
        true_state::bodies(self.simulation())
    }

    /// Those of the last step, if the task keeps them.
    pub fn events(&self) -> &[Event] {
        &self.events
    }
}

impl Drop for Episode {
    fn drop(&mut self) {
        _ = self.session.finish_recording();
    }
}
