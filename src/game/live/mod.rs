//! What the window shows, a match or a recording, as a row of scenes in real time.

mod post_mortem;
mod present;
mod relayed;
mod revising;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use defilade_formats::Error;
use defilade_formats::error::option;
use defilade_nav::clock::{TICK_S, ticks};

use self::post_mortem::PostMortem;
use super::meter::Meter;
use super::play::Controls;
use super::screens::Notices;
use super::{Frame, Screen};
use crate::ai::Driven;
use crate::control::{Edit, Input};
use crate::planning::Stage;
use crate::replay::History;
use crate::replay::recording::{Cast, Mark, Recording, Scene};
use crate::scenario::{Referee, Scenario};
use crate::world::{Body, BodyId, Command, Event, Simulation};

/// Marks are kept this long, and a jump runs through this much of what came before it.
const RECENT_S: f64 = 6.0;
const RUN_UP_S: f64 = 0.5;
/// Past this much simulating in one frame, the match slows down instead of the window.
const LONGEST_STEPPING: Duration = Duration::from_millis(60);

/// A recording that cannot be run again, with the second that was last unpacked and its first tick.
struct Track(Recording, (u64, Vec<Scene>));

enum Source {
    Match(Box<History>),
    Track(Box<Track>),
}

#[derive(Resource)]
pub struct Live {
    source: Source,
    pub stage: Arc<Stage>,
    /// As the match began, and as it is now.
    first_cast: Cast,
    pub cast: Cast,
    /// The body that is followed and inspected, and the one that the player drives.
    pub followed: BodyId,
    pub played: Option<BodyId>,
    pub tick: u64,
    pub scene: Scene,
    last_scene: Scene,
    /// Time that has passed but is less than a tick, and the match's time that passed in this frame.
    owed_s: f64,
    pub passed_s: f64,
    pub is_paused: bool,
    pub speed: f64,
    /// It moves only by whole ticks, and only when told to.
    pub is_still: bool,
    /// A recording stops at its end until it is taken over.
    pub is_replay: bool,
    /// What is wrong with the recording, or cannot be done with it.
    pub caveat: Option<String>,
    /// It came to this frame by other means than time passing.
    pub has_jumped: bool,
    /// Marks with their ticks, oldest first. The last `fresh` are new in this frame.
    recent: VecDeque<(u64, Mark)>,
    fresh: usize,
    track_moments: Vec<(u64, Mark)>,
    pub retries: u32,
    /// The user has placed or moved something that the scenario's file does not hold.
    pub is_arranged: bool,
    /// The index among the inputs of the first edit that has not yet been made a step to undo.
    pub first_new_edit: Option<usize>,
    /// The death that is being shown again.
    pub post_mortem: Option<PostMortem>,
    has_changed_sides: bool,
    failure: Option<Error>,
    /// To the server that runs the match, for as long as it does.
    relay: Option<crate::replay::RelayEnd>,
}

/// A condition that holds once for each level.
pub fn is_new_level(live: Res<Live>, mut known: Local<Option<Arc<Stage>>>) -> bool {
    known.replace(live.stage.clone()).is_none_or(|known| !Arc::ptr_eq(&known, &live.stage))
}

impl Live {
    fn new(source: Source, stage: Arc<Stage>, cast: Cast) -> defilade_formats::Result<Self> {
        // This runs before the window opens or in the background, and ticks and edits run in a frame.
        if let Source::Match(_) = source {
            stage.prepare();
        }
        let mut live = Self {
            source,
            stage,
            first_cast: cast.clone(),
            cast,
            followed: BodyId(0),
            played: None,
            tick: 0,
            scene: Scene::default(),
            last_scene: Scene::default(),
            owed_s: 0.0,
            passed_s: 0.0,
            is_paused: false,
            speed: 1.0,
            is_still: false,
            is_replay: false,
            caveat: None,
            has_jumped: true,
            recent: VecDeque::new(),
            fresh: 0,
            track_moments: Vec::new(),
            retries: 0,
            is_arranged: false,
            first_new_edit: None,
            post_mortem: None,
            has_changed_sides: false,
            failure: None,
            relay: None,
        };
        live.scene = live.scene_at(0)?;
        Ok(live)
    }

    pub fn of_match(
        scenario: Scenario,
        seed: u64,
        record: Option<&defilade_formats::files::Destination>,
    ) -> defilade_formats::Result<Self> {
        let (stage, cast) = (scenario.stage.clone(), Cast::of(&scenario));
        Self::new(Source::Match(History::start(scenario.into(), seed, record)?.into()), stage, cast)
    }

    pub fn of_recording(recording: Recording) -> defilade_formats::Result<Self> {
        let (cast, flaw) = (recording.cast().clone(), recording.flaw());
        let (mut live, caveat) = match History::of_recording(&recording) {
            Ok(history) => {
                let stage = history.scenario.stage.clone();
                (Self::new(Source::Match(history.into()), stage, cast)?, flaw)
            }
            Err(error) => {
                let (stage, track_moments) =
                    (Stage::load(&recording.map)?.into(), recording.moments().unwrap_or_default());
                let mut live = Self::new(Source::Track(Track(recording, default()).into()), stage, cast)?;
                live.track_moments = track_moments;
                (live, flaw.or(Some(format!("it can be watched but not inspected, as {}", error.parts().1))))
            }
        };
        (live.is_replay, live.caveat) = (true, caveat);
        Ok(live)
    }

    /// With `plays`, the player takes that member's place.
    pub fn following(mut self, member: Option<&str>, plays: bool) -> defilade_formats::Result<Self> {
        let followed = member.map_or(Ok(BodyId(0)), |name| self.cast.body(name, &option("as")))?;
        (self.followed, self.played) = (followed, plays.then_some(followed));
        Ok(self)
    }

    /// Until then the player's body is left to its brain.
    pub fn at_tick(mut self, tick: u64) -> defilade_formats::Result<Self> {
        if self.is_replay && tick > self.end() {
            return Err(Error::new(option("at_tick"), format!("the recording ends at tick {}", self.end())));
        }
        self.jump(tick, ticks(RECENT_S)).map(|()| self)
    }

    pub fn history(&self) -> Option<&History> {
        if let Source::Match(history) = &self.source { Some(history) } else { None }
    }

    pub fn simulation(&self) -> Option<&Simulation> {
        self.history().map(History::simulation)
    }

    /// A part of a body, which only a match has.
    pub fn get<T: Component>(&self, id: BodyId) -> Option<&T> {
        self.simulation()?.get(id)
    }

    pub fn body(&self) -> Option<&Body> {
        self.get(self.followed)
    }

    pub fn referee(&self) -> Option<&Referee> {
        self.simulation()?.world.get_resource()
    }

    pub fn outcome(&self) -> Option<&str> {
        match &self.source {
            Source::Track(track) => track.0.outcome().filter(|_| self.tick == self.end()),
            Source::Match(history) => Some(&history.simulation().outcome()?.label),
        }
    }

    /// The last tick so far.
    pub fn end(&self) -> u64 {
        match &self.source {
            Source::Match(history) => history.end(),
            Source::Track(track) => track.0.ticks(),
        }
    }

    pub fn moments(&self) -> &[(u64, Mark)] {
        self.history().map_or(&self.track_moments, |history| &history.moments)
    }

    /// Whether an edit now would lose nothing.
    pub fn is_editable(&self) -> bool {
        !self.is_replay && self.tick == self.end() && self.relay.is_none()
    }

    /// Whether it has been edited, or played from two sides.
    pub fn is_practice(&self) -> bool {
        self.has_changed_sides
            || self.is_arranged
            || self.history().is_some_and(|history| history.last_edit_tick().is_some())
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> defilade_formats::Result<()>) {
        self.failure = work(self).err().or(self.failure.take());
    }

    fn with_history(&mut self, work: impl FnOnce(&mut History) -> defilade_formats::Result<()>) {
        self.attempt(|live| if let Source::Match(history) = &mut live.source { work(history) } else { Ok(()) });
    }

    pub fn apply(&mut self, input: Input) {
        if self.relay.is_none() {
            self.with_history(|history| history.apply(input));
        }
    }

    pub fn edit(&mut self, edit: Edit) {
        self.apply(Input::Edit(edit));
        self.is_arranged = true;
        self.first_new_edit = self.first_new_edit.or_else(|| self.history()?.input_count().checked_sub(1));
        self.attempt(|live| live.scene_at(live.tick).map(|scene| live.scene = scene));
        self.cast.follow(&self.scene);
    }

    /// Takes back the edit at this index among the inputs, with all that came after it, and gives those edits.
    pub fn retract(&mut self, first: usize) -> Vec<Edit> {
        let mut edits = Vec::new();
        self.with_history(|history| history.retract(first).map(|taken| edits = taken));
        if let Some(tick) = self.history().map(History::tick).filter(|_| !edits.is_empty()) {
            self.attempt(|live| live.jump(tick, 0));
            self.is_paused = true;
        }
        edits
    }

    /// Makes this tick the last, and has the player drive this body and no other.
    pub fn take_over(&mut self, played: Option<BodyId>) {
        if self.relay.is_some() {
            return;
        }
        self.retries += u32::from(self.tick < self.end());
        self.has_changed_sides |= self.played.zip(played).is_some_and(|(a, b)| self.cast.team(a) != self.cast.team(b));
        self.with_history(History::fork);
        let is_let_go = |id: &BodyId| Some(*id) != played && self.get::<Driven>(*id).is_some();
        self.ids().filter(is_let_go).collect::<Vec<_>>().into_iter().for_each(|id| self.apply(Input::Release(id)));
        (self.played, self.followed) = (played, played.unwrap_or(self.followed));
        (self.is_replay, self.caveat, self.post_mortem) = (false, None, None);
    }

    fn scene_at(&mut self, tick: u64) -> defilade_formats::Result<Scene> {
        Ok(match &mut self.source {
            Source::Match(history) => {
                history.seek(tick)?;
                Scene::of(history.simulation(), &self.first_cast)
            }
            Source::Track(track) => {
                let Track(recording, second) = &mut **track;
                if !(second.0..second.0 + second.1.len() as u64).contains(&tick) {
                    *second = recording.scenes_around(tick)?;
                }
                second.1[(tick - second.0) as usize].clone()
            }
        })
    }

    fn show(&mut self, tick: u64) -> defilade_formats::Result<()> {
        let scene = self.scene_at(tick)?;
        self.recent.extend(scene.marks.iter().map(|mark| (tick, mark.clone())));
        self.fresh += scene.marks.len();
        self.recent.drain(..self.recent.partition_point(|(made, _)| made + ticks(RECENT_S) < tick));
        self.cast.follow(&scene);
        (self.last_scene, self.tick) = (std::mem::replace(&mut self.scene, scene), tick);
        Ok(())
    }

    fn jump(&mut self, tick: u64, run_up: u64) -> defilade_formats::Result<()> {
        let first = tick.saturating_sub(run_up);
        (self.has_jumped, self.fresh, self.owed_s) = (true, 0, 0.0);
        self.recent.retain(|(made, _)| *made < first);
        (first..=tick).try_for_each(|tick| self.show(tick))?;
        let is_there = |id: &BodyId| id.index() < self.scene.poses.len();
        (self.followed, self.played) =
            (Some(self.followed).filter(is_there).unwrap_or(BodyId(0)), self.played.filter(is_there));
        Ok(())
    }

    /// To any tick so far.
    pub fn seek(&mut self, tick: u64) {
        self.attempt(|live| live.jump(tick.min(live.end()), ticks(RUN_UP_S)));
    }

    /// `command` is for the played body, and counts only in a tick that is new.
    pub fn advance(&mut self, command: impl FnOnce(&Body) -> Command) {
        if self.tick == self.end() && self.is_replay {
            self.is_paused = true;
            return;
        }
        if self.tick == self.end() && self.relay.is_some() {
            return;
        }
        if let Some(id) = self.played.filter(|_| self.tick == self.end()) {
            self.get(id).map(command).into_iter().for_each(|command| self.apply(Input::Command(id, command)));
        }
        self.attempt(|live| live.show(live.tick + 1));
        self.passed_s += TICK_S;
        if self.post_mortem.is_some_and(|death| death.tick == self.tick) {
            (self.is_paused, self.owed_s) = (true, 0.0);
        }
    }

    pub fn end_frame(&mut self) {
        (self.has_jumped, self.fresh, self.passed_s) = (false, 0, 0.0);
    }

    /// Ends any recording, and gives whatever went wrong on the way.
    pub fn close(&mut self) -> defilade_formats::Result<()> {
        match (self.failure.take(), &mut self.source) {
            (Some(error), _) => Err(error),
            (None, Source::Match(history)) => history.finish(),
            (None, Source::Track(_)) => Ok(()),
        }
    }
}

/// Cmd-Q on macOS sends no `AppExit`: Bevy just clears the world, and the process ends.
impl Drop for Live {
    fn drop(&mut self) {
        if !std::thread::panicking()
            && let Err(error) = self.close()
        {
            error!("{error}");
        }
    }
}

pub fn plugin(app: &mut App) {
    let end_frame = |mut live: ResMut<Live>| live.end_frame();
    app.add_systems(Update, (step.in_set(Frame::Step), end_frame.in_set(Frame::Show)));
}

fn step(
    (time, screen, mut meter, mut notices): (Res<Time>, Res<State<Screen>>, ResMut<Meter>, ResMut<Notices>),
    (mut live, mut controls): (ResMut<Live>, ResMut<Controls>),
    mut exit: MessageWriter<AppExit>,
) {
    let (began, owed_before_s) = (Instant::now(), live.owed_s);
    live.owed_s += match **screen {
        _ if live.is_still => f64::from(meter.wanted_ticks()) * TICK_S * (1.0 + 1e-9),
        Screen::Playing => time.delta_secs_f64(),
        Screen::Sandbox if !live.is_paused => time.delta_secs_f64() * live.speed,
        _ => 0.0,
    };
    live.keep_up(**screen, &mut controls);
    while live.owed_s >= TICK_S {
        live.owed_s = if live.is_still || began.elapsed() < LONGEST_STEPPING { live.owed_s - TICK_S } else { 0.0 };
        live.advance(|body| controls.take_command(body));
        let Some(simulation) = live.simulation() else { continue };
        meter.note_tick(simulation);
        let is_moved = |event: &Event| matches!(*event, Event::Teleported { body } | Event::Respawned { body } if Some(body) == live.played);
        if simulation.events().iter().any(is_moved) {
            controls.take_hold(&live);
        }
    }
    live.passed_s = (live.passed_s + live.owed_s - owed_before_s).max(0.0);
    if let Some(failure) = &live.failure {
        notices.tell_error(failure);
        exit.write(AppExit::Success);
    }
}
