//! The path that each fighter is really on, its trail, its round, and the shot that a post mortem is about.

use bevy::prelude::*;
use defilade_nav::clock::ticks;

use super::{Bold, Faint, Overlay, above, is_shown, ring};
use crate::ai::NavAgent;
use crate::game::render::{Rgb, colour, team_colour};
use crate::game::{Frame, Live, Screen};

pub const KEYS: [(&str, Rgb); 3] =
    [("path ahead", [60, 240, 170]), ("trail, last 30 s", [255, 255, 255]), ("patrol stop", [255, 200, 60])];
const TRAIL_S: f64 = 30.0;
const MAX_FIGHTERS: usize = 64;

pub fn plugin(app: &mut App) {
    let systems = (draw_paths.run_if(is_shown(Overlay::Paths)), draw_fatal_shot.run_if(in_state(Screen::Sandbox)));
    app.add_systems(Update, systems.in_set(Frame::Draw));
}

/// The others' paths are thin, and in their teams' colours.
fn draw_paths(live: Res<Live>, mut bold: Gizmos<Bold>, mut faint: Gizmos<Faint>) {
    let (Some(history), [ahead, behind, stop]) = (live.history(), KEYS.map(|(_, rgb)| rgb)) else { return };
    let path = |id| {
        let feet = live.pose(id).map(|pose| pose.feet).unwrap_or_default();
        let rest: Vec<_> = live.get::<NavAgent>(id).into_iter().flat_map(|agent| agent.path_ahead(0.5)).collect();
        // It begins at the last corner, which the body has left behind.
        let passed = rest.windows(2).take_while(|pair| pair[1].distance(feet) < pair[0].distance(feet)).count();
        [feet].into_iter().chain(rest.into_iter().skip(passed + 1)).map(|point| above(point, 0.12))
    };
    for (id, team, _) in live.fighters().filter(|(id, ..)| *id != live.followed).take(MAX_FIGHTERS) {
        faint.linestrip(path(id), colour(team_colour(team)).with_alpha(0.7));
    }
    bold.linestrip(path(live.followed), colour(ahead));
    faint.linestrip(path(live.followed), colour(ahead));
    let lately = live.tick.saturating_sub(ticks(TRAIL_S))..=live.tick;
    for line in
        history.trace.tracks.get(live.followed.index()).into_iter().flat_map(|track| track.lines(lately.clone()))
    {
        faint.linestrip(line.into_iter().map(|feet| feet + Vec3::Z * 0.08), colour(behind).with_alpha(0.8));
    }
    let round = history.scenario.members.get(live.followed.index()).map_or(&[][..], |member| &member.route);
    round.iter().for_each(|place| ring(&mut faint, above(place.feet, 0.1), 0.8, stop));
    faint
        .linestrip(round.iter().chain(round.first()).map(|place| above(place.feet, 0.1)), colour(stop).with_alpha(0.5));
}

fn draw_fatal_shot(live: Res<Live>, mut bold: Gizmos<Bold>, mut faint: Gizmos<Faint>) {
    const RED: Rgb = [255, 50, 50];
    let Some(death) = live.shown_death() else { return };
    live.pose(death.victim).inspect(|pose| ring(&mut faint, above(pose.feet, 0.1), 0.8, RED));
    if let Some([from, to]) = death.path.map(|ends| ends.map(|end| end.as_vec3())) {
        bold.line(from, to, colour(RED));
        faint.line(from, to, colour(RED));
    }
}
