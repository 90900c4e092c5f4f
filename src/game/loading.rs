//! Loads a match while the window goes on: one that was chosen, or this one again once its files have changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use bevy::prelude::*;
use bevy::tasks::Task;
use bevy::tasks::futures::check_ready;
use defilade_formats::Result;

use super::camera::{Rig, Viewpoint};
use super::cutaway::Cutaway;
use super::games::Game;
use super::job::spawn;
use super::sandbox::Undo;
use super::screens::Notices;
use super::settings::Settings;
use super::{Frame, Live, Screen};
use crate::control::Edit;
use crate::planning::Stage;
use crate::scenario::spec::ScenarioSpec;
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::Team;

const LOOK_EVERY_S: f64 = 0.4;

/// Reads a scenario from its files as they are now.
pub type Recipe = Arc<dyn Fn() -> Result<Scenario> + Send + Sync>;

enum Purpose {
    /// With the team to play on, if any.
    New(Game, Option<Team>),
    Reload,
}

type Loaded = Result<(Live, Option<Recipe>)>;
type Stamp = Option<(SystemTime, u64)>;

#[derive(Resource)]
pub struct Loading {
    recipe: Option<Recipe>,
    /// Each file as it was when it was loaded, and when it was last looked at.
    watched: Vec<(PathBuf, Stamp, Stamp)>,
    looked_s: f64,
    running: Option<(Task<Loaded>, Purpose)>,
}

fn stamp(path: &Path) -> Stamp {
    std::fs::metadata(path).ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

impl Loading {
    pub fn of(recipe: Option<Recipe>, live: &Live) -> Self {
        let files = live.history().filter(|_| recipe.is_some()).map(|history| history.scenario.source.files());
        let watched = files.into_iter().flatten().map(|path| (path.clone(), stamp(&path), stamp(&path))).collect();
        Self { recipe, watched, looked_s: 0.0, running: None }
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn begin(&mut self, game: Game, side: Option<Team>, seed: u64, known: Arc<Stage>) {
        let purpose = Purpose::New(game.clone(), side);
        self.running = Some((spawn(move || game.load(known, seed)), purpose));
    }

    /// The files that have changed, and have then been left alone: an editor may take a moment to write one.
    fn changed(&mut self) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for (path, loaded, seen) in &mut self.watched {
            let now = stamp(path);
            if std::mem::replace(seen, now) == now && now != *loaded && now.is_some() {
                *loaded = now;
                changed.push(path.clone());
            }
        }
        changed
    }

    /// What the window has written itself is no reason to reload.
    pub fn accept_files(&mut self) {
        self.watched.iter_mut().for_each(|(path, loaded, _)| *loaded = stamp(path));
    }
}

/// What was arranged in the sandbox is kept if it fits the new level.
pub fn reloaded(recipe: &Recipe, arranged: Option<Result<ScenarioSpec>>, seed: u64) -> Result<Live> {
    let scenario = recipe()?;
    let kept = arranged.zip(scenario.source.map.clone()).map(|(spec, map)| {
        let source = ScenarioSource::from_spec("the arrangement", &spec?).with_map(map);
        Scenario::load_with(source, |_| Ok(scenario.stage.clone()))
    });
    let caveat = kept.as_ref().and_then(|kept| kept.as_ref().err());
    let caveat = caveat.map(|error| format!("your edits do not fit the new level: {}", error.parts().1));
    let is_arranged = kept.is_some() && caveat.is_none();
    let mut live = Live::of_match(kept.and_then(Result::ok).unwrap_or(scenario), seed, None)?;
    (live.caveat, live.is_arranged) = (caveat, is_arranged);
    Ok(live)
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (watch_files, take_loaded).chain().in_set(Frame::Input));
}

fn watch_files(time: Res<Time<Real>>, mut live: ResMut<Live>, mut loading: ResMut<Loading>) {
    if loading.is_running() || time.elapsed_secs_f64() < loading.looked_s + LOOK_EVERY_S {
        return;
    }
    loading.looked_s = time.elapsed_secs_f64();
    let changed = loading.changed();
    let Some(recipe) = loading.recipe.clone().filter(|_| !changed.is_empty()) else { return };
    // A scenario that was written anew overrules what was arranged here.
    let is_kept = live.is_arranged && !changed.iter().any(|path| ScenarioSource::is_meant_by(path));
    let end = live.end();
    live.seek(end);
    let Some(history) = live.history() else { return };
    let (arranged, seed) =
        (is_kept.then(|| history.scenario.arrangement(history.simulation(), history.inputs(), "")), history.seed);
    loading.running = Some((spawn(move || Ok((reloaded(&recipe, arranged, seed)?, None))), Purpose::Reload));
}

pub fn take_loaded(
    (mut live, mut loading, mut notices): (ResMut<Live>, ResMut<Loading>, ResMut<Notices>),
    (mut settings, mut undo): (ResMut<Settings>, ResMut<Undo>),
    (mut screen, mut viewpoint, mut rig, mut cutaway): (
        ResMut<NextState<Screen>>,
        ResMut<Viewpoint>,
        ResMut<Rig>,
        ResMut<Cutaway>,
    ),
) {
    let Some(loaded) = loading.running.as_mut().and_then(|(task, _)| check_ready(task)) else { return };
    let Some((_, purpose)) = loading.running.take() else { return };
    let (mut new, recipe) = match loaded {
        Ok(loaded) => loaded,
        Err(error) => return notices.tell_error(&error),
    };
    (notices.error, *undo) = default();
    match purpose {
        Purpose::New(game, side) => {
            game.name().inspect(|name| settings.remember(name));
            let side = side.filter(|_| !new.is_replay);
            let next =
                if side.is_none() || matches!(game, Game::Sandbox(_)) { Screen::Sandbox } else { Screen::Briefing };
            let is_playable = |(_, team, pose): &(_, Team, crate::replay::recording::Pose)| {
                Some(*team) == side && !pose.has_surrendered
            };
            let played = new.fighters().find(is_playable).map(|(id, ..)| id);
            if !new.is_replay {
                new.take_over(played);
            }
            new.is_paused = next == Screen::Sandbox && side.is_some();
            let shot = if next == Screen::Sandbox { Viewpoint::Aerial } else { Viewpoint::Player };
            (*viewpoint, *rig) = Rig::for_shot(&new.stage, shot.into());
            screen.set(if played.is_some() { next } else { Screen::Sandbox });
            *cutaway = Cutaway::of(&new.stage, None);
            *loading = Loading::of(recipe, &new);
        }
        Purpose::Reload => {
            let same = |id| new.ids().find(|&other| new.cast.name(other) == live.cast.name(id));
            let (followed, played) = (same(live.followed), live.played.and_then(same));
            (new.followed, new.played, new.is_paused) = (followed.unwrap_or(new.followed), played, live.is_paused);
            if let Some((id, pose)) = played.zip(live.played.and_then(|id| live.pose(id))).filter(|_| live.tick > 0) {
                let is_arranged = new.is_arranged;
                new.edit(Edit::Move(id, pose.feet, pose.aim.yaw_rad));
                (new.is_arranged, new.first_new_edit) = (is_arranged, None);
            }
            *cutaway = Cutaway::of(&new.stage, cutaway.is_set().then_some(cutaway.z));
            notices.tell(format!("Reloaded {}", new.stage.level.name));
        }
    }
    if let Err(error) = std::mem::replace(&mut *live, new).close() {
        notices.tell_error(&error);
    }
}
