//! A match that can be wound back: all its inputs, and enough snapshots to reach any tick quickly.

use std::collections::VecDeque;
use std::sync::Arc;

use defilade_formats::Result;
use defilade_formats::files::Destination;

use super::recording::{Mark, Recording};
use super::{Session, Trace};
use crate::ai::{Decision, Journal, Scored};
use crate::control::{Edit, Input};
use crate::scenario::Scenario;
use crate::world::{BodyId, Roster, Simulation, Snapshot};

const KEYFRAME_EVERY_TICKS: u64 = 60;
/// The keyframes hold about so many bodies in all, at some 2 KB each.
const KEPT_BODIES: usize = 60_000;
const MAX_DECISIONS: usize = 100_000;

/// As it was before that tick's inputs.
struct Keyframe {
    tick: u64,
    snapshot: Snapshot,
    scored: Scored,
}

pub struct History {
    pub scenario: Arc<Scenario>,
    pub seed: u64,
    session: Session,
    /// Each with the number of ticks that had passed, in order.
    inputs: Vec<(u64, Input)>,
    keyframes: Vec<Keyframe>,
    /// The last tick of the match so far, and the last that has been simulated here.
    end: u64,
    reached: u64,
    /// What belongs on a timeline, up to the tick `marked`.
    pub moments: Vec<(u64, Mark)>,
    marked: u64,
    /// Up to the last tick that has been simulated here.
    pub trace: Trace,
    decisions: VecDeque<(u64, BodyId, Decision)>,
}

impl History {
    pub fn start(scenario: Arc<Scenario>, seed: u64, record: Option<&Destination>) -> Result<Self> {
        let mut session = Session::start(&scenario, seed, record)?;
        session.instruments().watch_decisions();
        session.instruments().watch_time();
        Ok(Self {
            keyframes: vec![Keyframe { tick: 0, snapshot: session.simulation().snapshot(), scored: Scored::new() }],
            scenario,
            seed,
            session,
            inputs: Vec::new(),
            end: 0,
            reached: 0,
            moments: Vec::new(),
            marked: 0,
            trace: Trace::default(),
            decisions: VecDeque::new(),
        })
    }

    /// Fails for one that this build cannot run again.
    pub fn of_recording(recording: &Recording) -> Result<Self> {
        let (scenario, seed, inputs) = recording.script()?;
        let (end, moments) = (recording.ticks(), recording.moments()?);
        let mut history = Self { inputs, end, moments, marked: end, ..Self::start(scenario.into(), seed, None)? };
        history.apply_inputs();
        Ok(history)
    }

    pub fn simulation(&self) -> &Simulation {
        self.session.simulation()
    }

    pub fn tick(&self) -> u64 {
        self.session.simulation().tick()
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    /// Up to and including this tick's.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().take_while(|(tick, _)| *tick <= self.tick()).map(|(_, input)| input)
    }

    pub fn last_edit_tick(&self) -> Option<u64> {
        self.inputs.iter().rfind(|(_, input)| matches!(input, Input::Edit(_))).map(|(tick, _)| *tick)
    }

    /// Those made so far, the latest first.
    pub fn decisions(&self) -> impl Iterator<Item = &(u64, BodyId, Decision)> {
        self.decisions.range(..self.decisions.partition_point(|(tick, ..)| *tick < self.tick())).rev()
    }

    fn inputs_at(&self, tick: u64) -> Vec<Input> {
        let later = &self.inputs[self.inputs.partition_point(|(own, _)| *own < tick)..];
        later.iter().take_while(|(own, _)| *own == tick).map(|(_, input)| input.clone()).collect()
    }

    fn apply_inputs(&mut self) {
        self.inputs_at(self.tick()).into_iter().for_each(|input| self.session.apply(input));
    }

    /// In the past, it forks the match.
    pub fn apply(&mut self, input: Input) -> Result<()> {
        self.fork()?;
        self.inputs.push((self.tick(), input.clone()));
        self.session.apply(input);
        Ok(())
    }

    /// Adds a tick that was played elsewhere with these inputs.
    pub fn extend(&mut self, inputs: Vec<Input>) {
        for input in inputs {
            self.inputs.push((self.end, input.clone()));
            if self.tick() == self.end {
                self.session.apply(input);
            }
        }
        self.end += 1;
    }

    /// Keyframes lie closer together the nearer they are to now.
    fn keep_keyframe(&mut self) {
        let (tick, keyframes) = (self.tick(), &mut self.keyframes);
        let Err(index) = keyframes.binary_search_by_key(&tick, |keyframe| keyframe.tick) else { return };
        let scored = self.session.simulation().world.resource::<Journal>().positions.clone();
        keyframes.insert(index, Keyframe { tick, snapshot: self.session.simulation().snapshot(), scored });
        let bodies = self.session.simulation().world.resource::<Roster>().all.len();
        if keyframes.len() > (KEPT_BODIES / bodies.max(1)).clamp(8, 200) {
            let loss = |&index: &usize| {
                let gap = (keyframes[index + 1].tick - keyframes[index - 1].tick) as f64;
                (gap / ((keyframes[index].tick.abs_diff(tick) + 1) as f64).sqrt()).to_bits()
            };
            (1..keyframes.len() - 1).min_by_key(loss).map(|index| keyframes.remove(index));
        }
    }

    /// Plays the next tick as it was played before, or else for the first time.
    pub fn step(&mut self) -> Result<()> {
        self.session.step()?;
        let (tick, mut journal) = (self.tick(), self.session.instruments().world.resource_mut::<Journal>());
        self.decisions.extend(journal.entries.drain(..).filter(|_| tick > self.reached));
        let remarks = std::mem::take(&mut journal.remarks);
        if tick > self.reached {
            self.trace.follow(self.session.simulation(), remarks);
        }
        self.decisions.drain(..self.decisions.len().saturating_sub(MAX_DECISIONS));
        if tick > self.marked {
            self.marked = tick;
            self.moments
                .extend(Mark::all_of(self.session.simulation()).filter(Mark::is_notable).map(|mark| (tick, mark)));
        }
        (self.end, self.reached) = (self.end.max(tick), self.reached.max(tick));
        if tick.is_multiple_of(KEYFRAME_EVERY_TICKS) {
            self.keep_keyframe();
        }
        self.apply_inputs();
        Ok(())
    }

    /// Goes to the last keyframe up to a tick, unless it is already between that and the tick.
    pub fn approach(&mut self, tick: u64) {
        let index = self.keyframes.partition_point(|keyframe| keyframe.tick <= tick) - 1;
        if !(self.keyframes[index].tick..=tick).contains(&self.tick()) {
            self.restore(index);
        }
    }

    fn restore(&mut self, keyframe: usize) {
        let Keyframe { snapshot, scored, .. } = &self.keyframes[keyframe];
        self.session.restore(snapshot);
        self.session.instruments().world.resource_mut::<Journal>().positions = scored.clone();
        self.apply_inputs();
    }

    pub fn seek(&mut self, tick: u64) -> Result<()> {
        self.approach(tick);
        (self.tick()..tick).try_for_each(|_| self.step())
    }

    /// Forgets all that comes after this tick, in the recording too.
    pub fn fork(&mut self) -> Result<()> {
        let now = self.tick();
        if now == self.end {
            return Ok(());
        }
        self.inputs.retain(|(tick, _)| *tick <= now);
        self.trace.cut(now);
        self.moments.retain(|(tick, _)| *tick <= now);
        self.decisions.retain(|(tick, ..)| *tick < now);
        self.keyframes.retain(|keyframe| keyframe.tick <= now);
        (self.end, self.reached, self.marked) = (now, now, now);
        let Some(written) = self.session.cut_recording(now)? else { return Ok(()) };
        self.seek(written).and_then(|()| self.seek(now))
    }

    /// How many inputs it holds.
    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    /// Takes back an edit with all that has happened since, and gives it with the later ones.
    pub fn retract(&mut self, first: usize) -> Result<Vec<Edit>> {
        let Some(&(tick, Input::Edit(_))) = self.inputs.get(first) else { return Ok(Vec::new()) };
        let taken = self.inputs.split_off(first).into_iter();
        let edits =
            taken.filter_map(|(_, input)| if let Input::Edit(edit) = input { Some(edit) } else { None }).collect();
        self.keyframes.retain(|keyframe| keyframe.tick <= tick);
        self.restore(self.keyframes.len() - 1);
        self.seek(tick).and_then(|()| self.fork()).map(|()| edits)
    }

    /// Marks any recording as whole. An input is written with the tick that follows it, so the last edits get one.
    pub fn finish(&mut self) -> Result<()> {
        if self.session.is_recording() && self.last_edit_tick() == Some(self.end) {
            self.seek(self.end + 1)?;
        }
        self.session.finish_recording()
    }

    /// Records the match from its start to its end, by playing it again.
    pub fn saver(&self) -> impl FnOnce(&Destination) -> Result<()> + Send + use<> {
        let (scenario, seed, inputs, end) = (self.scenario.clone(), self.seed, self.inputs.clone(), self.end);
        move |path| {
            let mut again = Self { inputs, end, ..Self::start(scenario, seed, Some(path))? };
            again.apply_inputs();
            again.seek(end).and_then(|()| again.finish())
        }
    }
}
