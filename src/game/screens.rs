//! Which screen is up, and how one leads to the next.

use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions, WindowFocused};
use defilade_formats::Error;
use defilade_nav::clock::ticks;

use super::camera::Viewpoint;
use super::games::Game;
use super::loading::Loading;
use super::play::Controls;
use super::settings::{Action, Keys};
use super::{Frame, Live};
use crate::world::{BodyId, Team};

/// The end of a match is watched this long before its results come up.
const LINGER_S: f64 = 2.0;

#[derive(States, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Screen {
    Menu,
    Briefing,
    /// In first person, with the mouse captured.
    Playing,
    /// The tactical map.
    Map,
    Paused,
    Options,
    Results,
    /// The overlays, the inspector, the timeline and the tools.
    Sandbox,
}

impl Screen {
    pub const ALL: [(&str, Self); 8] = [
        ("menu", Self::Menu),
        ("briefing", Self::Briefing),
        ("playing", Self::Playing),
        ("map", Self::Map),
        ("paused", Self::Paused),
        ("options", Self::Options),
        ("results", Self::Results),
        ("sandbox", Self::Sandbox),
    ];
}

/// What the user has asked for, by a key or a button.
#[derive(Message, Debug, Clone, PartialEq)]
pub enum Choice {
    Go(Screen),
    /// To the screen that this one was opened from.
    Back,
    /// With the team to play on, if any.
    Start(Game, Option<Team>),
    /// From the last checkpoint, or from the start.
    Retry,
    Restart,
    /// Shows the last death again, in the sandbox.
    SeeWhy,
    /// Forks the match here, and plays this body.
    TakeOver(Option<BodyId>),
    Quit,
}

#[derive(Resource, Default)]
pub struct Notices {
    /// It stays until it is dismissed or mended.
    pub error: Option<String>,
    /// With how long it has been up.
    pub passing: Option<(String, f32)>,
}

impl Notices {
    pub fn tell(&mut self, news: impl Into<String>) {
        self.passing = Some((news.into(), 0.0));
    }

    pub fn tell_error(&mut self, error: &Error) {
        self.error = Some(error.remedy().map_or(error.to_string(), |remedy| format!("{error}\n{remedy}")));
    }
}

impl Live {
    /// The tick at which the played team last met an objective and played on.
    pub fn checkpoint(&self) -> Option<u64> {
        let (team, ended) =
            (self.cast.team(self.played?), self.simulation()?.outcome().map_or(u64::MAX, |it| it.ticks));
        let met = self.referee()?.progress.get(usize::from(team.0))?.iter().filter_map(|progress| progress.met_tick);
        met.filter(|&tick| tick < ended).max()
    }

    /// Forks the match at an earlier tick.
    pub fn take_back(&mut self, tick: u64) {
        let played = self.played;
        self.seek(tick);
        self.take_over(played.filter(|id| id.index() < self.scene.poses.len()));
        self.retries *= u32::from(tick > 0);
    }
}

pub fn plugin(app: &mut App) {
    app.add_message::<Choice>();
    // A new screen is entered at once, so that no frame shows the old one over a match that has changed.
    let enter_screen = |world: &mut World| world.run_schedule(StateTransition);
    let systems = (read_keys, open_dropped, show_results, choose, enter_screen, fit_window).chain();
    app.add_systems(Update, systems.in_set(Frame::Input).after(super::loading::take_loaded));
}

fn read_keys(
    (keys, screen, live): (Keys, Res<State<Screen>>, Res<Live>),
    mut focus: MessageReader<WindowFocused>,
    mut choices: MessageWriter<Choice>,
) {
    let has_lost_focus = focus.read().last().is_some_and(|event| !event.focused) && !live.is_still;
    let (is_escape, is_enter) = (keys.is_tapped(KeyCode::Escape), keys.is_tapped(KeyCode::Enter));
    let is_tab =
        keys.just_pressed(Action::Sandbox) && !keys.keyboard.any_pressed([KeyCode::AltLeft, KeyCode::AltRight]);
    let is_map = keys.just_pressed(Action::Map);
    choices.write_batch(match **screen {
        Screen::Playing if is_map => Some(Choice::Go(Screen::Map)),
        Screen::Map if is_map || is_escape || is_enter => Some(Choice::Go(Screen::Playing)),
        Screen::Playing if is_escape || has_lost_focus => Some(Choice::Go(Screen::Paused)),
        Screen::Playing | Screen::Paused | Screen::Results if is_tab => Some(Choice::Go(Screen::Sandbox)),
        Screen::Sandbox if is_tab && live.played.is_some() => Some(Choice::Go(Screen::Playing)),
        Screen::Sandbox if is_escape => Some(Choice::Go(Screen::Paused)),
        Screen::Briefing if is_enter => Some(Choice::Go(Screen::Playing)),
        Screen::Briefing if is_escape => Some(Choice::Go(if live.tick > 0 { Screen::Playing } else { Screen::Menu })),
        Screen::Paused | Screen::Options if is_escape => Some(Choice::Back),
        Screen::Results if is_enter => Some(Choice::Retry),
        _ => None,
    });
}

fn open_dropped(
    mut drops: MessageReader<FileDragAndDrop>,
    mut choices: MessageWriter<Choice>,
    mut notices: ResMut<Notices>,
) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            notices.tell(format!("Opening {}", path_buf.display()));
            choices.write(Choice::Start(Game::of_file(path_buf), Some(Team(0))));
        }
    }
}

fn show_results(
    live: Res<Live>,
    screen: Res<State<Screen>>,
    mut choices: MessageWriter<Choice>,
    mut shown: Local<Option<u64>>,
) {
    let ended = live.simulation().and_then(|simulation| simulation.outcome()).map(|outcome| outcome.ticks);
    let is_over = ended.is_some_and(|ended| live.tick >= ended + ticks(LINGER_S));
    if **screen == Screen::Playing && is_over && *shown != ended && !live.is_still {
        choices.write(Choice::Go(Screen::Results));
        *shown = ended;
    }
    *shown = shown.filter(|_| ended.is_some());
}

fn choose(
    (mut choices, mut exit): (MessageReader<Choice>, MessageWriter<AppExit>),
    (current, mut next_screen): (Res<State<Screen>>, ResMut<NextState<Screen>>),
    (mut viewpoint, mut live, mut loading): (ResMut<Viewpoint>, ResMut<Live>, ResMut<Loading>),
    mut trail: Local<Vec<Screen>>,
) {
    let mut screen = **current;
    for choice in choices.read() {
        let next = match choice.clone() {
            Choice::Go(next) => {
                trail.push(screen);
                next
            }
            Choice::Back => {
                trail.pop().unwrap_or(if screen == Screen::Paused { Screen::Playing } else { Screen::Menu })
            }
            Choice::Start(game, side) => {
                let seed = live.history().map_or(0, |history| history.seed).wrapping_add(1);
                loading.begin(game, side, seed, live.stage.clone());
                screen
            }
            Choice::Retry | Choice::Restart => {
                let is_won =
                    live.simulation().and_then(|it| it.outcome()?.winner) == live.played.map(|id| live.cast.team(id));
                let tick = live.checkpoint().filter(|_| *choice == Choice::Retry && !is_won);
                // What was arranged is kept.
                let tick = tick.max(live.history().and_then(|history| history.last_edit_tick())).unwrap_or(0);
                live.take_back(tick);
                Screen::Playing
            }
            Choice::SeeWhy => {
                if live.show_last_loss() {
                    *viewpoint = Viewpoint::Chase;
                }
                Screen::Sandbox
            }
            Choice::TakeOver(played) => {
                live.take_over(played);
                Screen::Playing
            }
            Choice::Quit => {
                exit.write(AppExit::Success);
                return;
            }
        };
        let next = if next == Screen::Playing && live.played.is_none() { Screen::Sandbox } else { next };
        if let Some(played) = live.played.filter(|_| matches!(next, Screen::Playing | Screen::Briefing)) {
            if live.tick < live.end() {
                let end = live.end();
                live.seek(end);
            }
            (live.followed, live.is_paused, *viewpoint) = (played, false, Viewpoint::Player);
        }
        if next == Screen::Sandbox
            && *viewpoint == Viewpoint::Player
            && screen != Screen::Sandbox
            && live.played.is_some()
        {
            (live.is_paused, *viewpoint) = (true, Viewpoint::Chase);
        }
        if next == Screen::Menu {
            *viewpoint = Viewpoint::Scenic;
        }
        if !matches!(next, Screen::Paused | Screen::Options) {
            trail.clear();
        }
        screen = next;
        next_screen.set(next);
    }
}

fn fit_window(
    (screen, live, mut controls): (Res<State<Screen>>, Res<Live>, ResMut<Controls>),
    mut window: Single<(&mut Window, &mut CursorOptions)>,
    mut shown: Local<Option<Screen>>,
) {
    let (is_playing, is_new) = (**screen == Screen::Playing, shown.replace(**screen) != Some(**screen));
    if is_new || live.has_jumped {
        controls.take_hold(&live);
        let (scenario, map, name) = (&live.cast.scenario, &live.stage.level.name, Screen::ALL[**screen as usize].0);
        window.0.title = format!("Defilade: {scenario} on {map} ({name})");
    }
    if is_new && !live.is_still {
        window.1.grab_mode = if is_playing { CursorGrabMode::Locked } else { CursorGrabMode::None };
        window.1.visible = !is_playing;
    }
}
