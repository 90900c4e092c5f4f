//! What the window shows, a match or a recording, as a row of scenes in real time.

use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;

use super::Frame;
use super::controls::Controls;
use super::panel::Overlay;
use crate::scenario::recording::{Cast, Mark, Pose, Recorder, Recording, Scene};
use crate::scenario::{Input, Scenario};
use crate::sim::{Body, BodyId, Simulation};
use crate::soldier::TICK_S;
use crate::{Error, Stage};

enum Source {
    Match(Box<Simulation>),
    Recorded(Box<Recorder>),
    /// With the second that was last unpacked, and its first tick.
    Replay(Box<Recording>, (u64, Vec<Scene>)),
}

#[derive(Resource)]
pub struct Live {
    source: Source,
    pub stage: Arc<Stage>,
    pub cast: Cast,
    /// The body that is played, or followed.
    pub followed: BodyId,
    pub is_played: bool,
    pub tick: u64,
    pub scene: Scene,
    pub last_scene: Scene,
    /// Time that has passed but is less than a tick.
    owed_s: f64,
    /// For one who only watches.
    pub is_paused: bool,
    pub speed: f64,
    /// A screenshot shows one tick, however long it takes to draw.
    pub is_still: bool,
    /// What has happened since the last frame, each with its tick.
    fresh: Vec<(u64, Mark)>,
    failure: Option<Error>,
}

/// A mark, and the tick at which it was made.
#[derive(Message, Clone)]
pub struct Happened(pub u64, pub Mark);

impl Live {
    fn new(source: Source, stage: Arc<Stage>, cast: Cast, is_played: bool) -> crate::Result<Self> {
        let mut live = Self {
            source,
            stage,
            cast,
            followed: BodyId(0),
            is_played,
            tick: 0,
            scene: Scene::default(),
            last_scene: Scene::default(),
            owed_s: 0.0,
            is_paused: false,
            speed: 1.0,
            is_still: false,
            fresh: Vec::new(),
            failure: None,
        };
        live.show(0).map(|()| live)
    }

    pub fn of_match(scenario: &Scenario, seed: u64, is_played: bool, record: Option<&Path>) -> crate::Result<Self> {
        let mut source = match record {
            Some(path) => Source::Recorded(Box::new(Recorder::start(scenario, seed, path)?)),
            None => Source::Match(Box::new(scenario.start(seed))),
        };
        match &mut source {
            Source::Match(simulation) => simulation.watch_decisions(),
            Source::Recorded(recorder) => recorder.watch_decisions(),
            Source::Replay(..) => {}
        }
        Self::new(source, scenario.stage.clone(), Cast::of(scenario), is_played)
    }

    pub fn of_recording(recording: Recording) -> crate::Result<Self> {
        let (stage, cast) = (Arc::new(Stage::load(&recording.map)?), recording.cast().clone());
        Self::new(Source::Replay(Box::new(recording), Default::default()), stage, cast, false)
    }

    pub fn following(self, member: Option<&str>) -> crate::Result<Self> {
        let Some(name) = member else { return Ok(self) };
        let names = || self.cast.bodies.iter().map(|(name, _)| name.as_str());
        let index = names().position(|known| crate::document::is_same_name(known, name));
        Ok(Self {
            followed: BodyId(index.ok_or_else(|| Error::unknown("--as", "member", name, names()))? as u32),
            ..self
        })
    }

    /// Until then the player's body is left to its brain.
    pub fn at_tick(mut self, tick: u64) -> crate::Result<Self> {
        /// Enough for any effect that is still showing.
        const RUN_UP_TICKS: u64 = 360;
        if let Some(last) = self.recording().map(Recording::ticks) {
            if tick > last {
                return Err(Error::new("--at-tick", format!("the recording ends at tick {last}")));
            }
            self.show(tick.saturating_sub(RUN_UP_TICKS))?;
        }
        while self.tick < tick {
            self.advance()?;
            self.fresh.retain(|(made, _)| made + RUN_UP_TICKS > tick);
        }
        Ok(self)
    }

    pub fn simulation(&self) -> Option<&Simulation> {
        match &self.source {
            Source::Match(simulation) => Some(simulation),
            Source::Recorded(recorder) => Some(recorder.simulation()),
            Source::Replay(..) => None,
        }
    }

    pub fn recording(&self) -> Option<&Recording> {
        if let Source::Replay(recording, _) = &self.source { Some(recording) } else { None }
    }

    /// The followed body in full, which only a match has.
    pub fn body(&self) -> Option<&Body> {
        self.simulation()?.get(self.followed)
    }

    pub fn outcome(&self) -> Option<&str> {
        match self.recording() {
            Some(recording) => recording.outcome().filter(|_| self.tick == recording.ticks()),
            None => Some(&self.simulation()?.outcome()?.label),
        }
    }

    /// Between the last two ticks, as far as real time has come.
    pub fn pose(&self, id: BodyId) -> Option<Pose> {
        let now = *self.scene.poses.get(id.index())?;
        let before = self.last_scene.poses.get(id.index()).filter(|before| before.feet.distance(now.feet) < 2.0);
        let lag = if self.is_paused || self.is_still { 0.0 } else { 1.0 - self.owed_s / TICK_S };
        let between = |now: f64, before: f64| now + (before - now) * lag;
        Some(before.map_or(now, |before| Pose {
            feet: now.feet.lerp(before.feet, lag),
            aim: now.aim.turned(now.aim.turn_to(before.aim) * lag),
            height_m: between(now.height_m, before.height_m),
            lean: between(now.lean, before.lean),
            ..now
        }))
    }

    /// The age of something that happened at `tick`, by the match's own clock.
    pub fn age_s(&self, tick: u64) -> f32 {
        ((self.tick as f64 - tick as f64) * TICK_S + if self.is_paused { 0.0 } else { self.owed_s }) as f32
    }

    pub fn apply(&mut self, input: Input) {
        match &mut self.source {
            Source::Match(simulation) => simulation.apply(input),
            Source::Recorded(recorder) => recorder.apply(input),
            Source::Replay(..) => {}
        }
    }

    fn show(&mut self, tick: u64) -> crate::Result<()> {
        let scene = match &mut self.source {
            Source::Match(simulation) => Scene::of(simulation, &self.cast),
            Source::Recorded(recorder) => Scene::of(recorder.simulation(), &self.cast),
            Source::Replay(recording, second) => {
                if !(second.0..second.0 + second.1.len() as u64).contains(&tick) {
                    *second = recording.scenes_around(tick)?;
                }
                second.1[(tick - second.0) as usize].clone()
            }
        };
        self.fresh.extend(scene.marks.iter().map(|mark| (tick, mark.clone())));
        (self.last_scene, self.tick) = (std::mem::replace(&mut self.scene, scene), tick);
        Ok(())
    }

    fn advance(&mut self) -> crate::Result<()> {
        match &mut self.source {
            Source::Match(simulation) => simulation.step(),
            Source::Recorded(recorder) => recorder.step()?,
            Source::Replay(recording, _) if self.tick == recording.ticks() => {
                self.is_paused = true;
                return Ok(());
            }
            Source::Replay(..) => {}
        }
        self.show(self.tick + 1)
    }

    /// A match can only go on; a recording can go anywhere.
    pub fn skip(&mut self, ticks: i64) {
        let skipped = match self.recording().map(Recording::ticks) {
            Some(last) if ticks != 1 => self.show(self.tick.saturating_add_signed(ticks).min(last)),
            _ => (0..ticks).try_for_each(|_| self.advance()),
        };
        self.failure = self.failure.take().or(skipped.err());
    }

    /// Ends any recording, and gives whatever went wrong on the way.
    pub fn close(self) -> crate::Result<()> {
        match (self.failure, self.source) {
            (Some(error), _) => Err(error),
            (None, Source::Recorded(recorder)) => recorder.finish().map(drop),
            (None, _) => Ok(()),
        }
    }
}

pub fn plugin(app: &mut App) {
    app.add_message::<Happened>().add_systems(Update, step.in_set(Frame::Step));
}

fn step(
    (time, overlay): (Res<Time>, Res<Overlay>),
    (mut live, mut controls): (ResMut<Live>, ResMut<Controls>),
    mut happened: MessageWriter<Happened>,
    mut exit: MessageWriter<AppExit>,
) {
    let is_attended = !live.is_played || overlay.is_open || controls.is_captured;
    if is_attended && !live.is_still && !live.is_paused {
        live.owed_s += time.delta_secs_f64() * live.speed;
    }
    while live.owed_s >= TICK_S {
        live.owed_s -= TICK_S;
        if let Some(command) = live.body().filter(|_| live.is_played).map(|body| controls.take_command(body)) {
            let followed = live.followed;
            live.apply(Input::Command(followed, command));
        }
        live.skip(1);
        let teleported = crate::sim::Event::Teleported { body: live.followed };
        if let Some(body) = live
            .body()
            .filter(|_| live.simulation().is_some_and(|simulation| simulation.events().contains(&teleported)))
        {
            controls.aim = body.aim;
        }
    }
    happened.write_batch(live.fresh.drain(..).map(|(tick, mark)| Happened(tick, mark)));
    if live.failure.is_some() {
        exit.write(AppExit::Success);
    }
}
