//! What the player's team is to do, and where.

use bevy_egui::egui::{Align2, Painter, Pos2, Rect, Stroke, vec2};
use defilade_nav::clock::seconds;
use glam::DVec3;

use crate::game::lens::Lens;
use crate::game::{Live, theme};
use crate::scenario::Objective;
use crate::world::{Body, BodyId, SpawnRecord};

/// Where an objective sends a player now. Enemies are marked where they were posted, and not where they have gone.
pub fn waypoint(live: &Live, objective: &Objective) -> Option<DVec3> {
    let post = |id: &BodyId| Some(live.get::<SpawnRecord>(*id)?.body_spec.feet);
    match objective {
        Objective::Eliminate { targets } => {
            targets.iter().flatten().find(|id| live.get::<Body>(**id).is_some_and(Body::is_in_play)).and_then(post)
        }
        Objective::Escort { charge, .. } if live.get::<SpawnRecord>(*charge)?.is_captive => post(charge),
        Objective::Collect { name, sites, .. } if !live.body()?.kit.trophies.contains(name) => {
            Some(sites.first()?.feet)
        }
        _ => objective.spot().map(|spot| spot.centre.feet),
    }
}

pub fn waypoints(live: &Live) -> Vec<DVec3> {
    let open = live.referee().into_iter().flat_map(|referee| referee.open(live.cast.team(live.followed)));
    open.filter_map(|(objective, ..)| waypoint(live, objective)).collect()
}

/// A mark that is out of view waits at the edge of the window.
pub fn draw_waypoints(painter: &Painter, screen: Rect, live: &Live, lens: &Lens) {
    for point in waypoints(live).into_iter().map(|point| point.as_vec3() + bevy::math::Vec3::Z * 2.4) {
        let (local, room) = (lens.local(point), screen.shrink2(vec2(40.0, 150.0)));
        let aside = screen.center() + vec2(local.x.signum() * screen.width(), 0.0);
        let at = room.clamp(lens.project(point).unwrap_or(aside));
        painter.circle_stroke(at, 7.0, Stroke::new(4.5, theme::GLASS));
        painter.circle_stroke(at, 7.0, Stroke::new(2.5, theme::ACCENT));
        theme::write(
            painter,
            at - vec2(0.0, 11.0),
            Align2::CENTER_BOTTOM,
            &format!("{:.0} m", local.length()),
            13.0,
            theme::ACCENT,
        );
    }
}

/// From a corner down.
pub fn draw_list(painter: &Painter, corner: Pos2, live: &Live) {
    const WIDTH: f32 = 270.0;
    let Some(referee) = live.referee() else { return };
    let (team, mut top) = (live.cast.team(live.followed), corner);
    let left_s = seconds(referee.rules.time_limit_ticks.saturating_sub(live.tick));
    for (index, (objective, story, progress)) in referee.open(team).take(4).enumerate() {
        let rect = Rect::from_min_size(top, vec2(WIDTH, 58.0));
        painter.rect_filled(rect, 5.0, theme::GLASS);
        let all = referee.progress[usize::from(team.0)].iter();
        let heading =
            format!("OBJECTIVE {} OF {}", all.clone().filter(|it| it.is_met()).count() + index + 1, all.len());
        theme::write(painter, rect.min + vec2(10.0, 7.0), Align2::LEFT_TOP, &heading, 11.0, theme::ACCENT);
        if left_s < 6000.0 && index == 0 {
            theme::write(
                painter,
                rect.right_top() + vec2(-10.0, 7.0),
                Align2::RIGHT_TOP,
                &format!("{} left", theme::clock(left_s)),
                11.0,
                theme::MUTED,
            );
        }
        theme::write(
            &painter.with_clip_rect(rect),
            rect.min + vec2(10.0, 21.0),
            Align2::LEFT_TOP,
            &story.title,
            17.0,
            theme::PAPER,
        );
        let state = match objective {
            Objective::Hold { ticks, .. } => theme::clock(seconds(ticks - progress.done.min(*ticks))),
            _ if progress.needed > 1 => format!("{} / {}", progress.done, progress.needed),
            _ => String::new(),
        };
        theme::write(painter, rect.right_top() + vec2(-10.0, 24.0), Align2::RIGHT_TOP, &state, 14.0, theme::PAPER);
        let share = progress.done as f32 / progress.needed.max(1) as f32;
        theme::bar(
            painter,
            Rect::from_min_size(rect.min + vec2(10.0, 47.0), vec2(WIDTH - 20.0, 3.0)),
            share,
            theme::ACCENT,
        );
        top.y += 62.0;
    }
}

/// For some seconds after a checkpoint, what is next.
pub fn draw_banner(painter: &Painter, screen: Rect, live: &Live) {
    const SHOWN_S: f32 = 7.0;
    let at = screen.center_top() + vec2(0.0, 130.0);
    if let Some(outcome) = live.outcome() {
        let text = if live.cast.teams.iter().any(|team| team == outcome) {
            format!("{outcome} wins")
        } else {
            outcome.to_owned()
        };
        theme::plate(painter, at, Align2::CENTER_CENTER, &text, 30.0, theme::PAPER);
    } else if live.checkpoint().is_some_and(|tick| live.age_s(tick) < SHOWN_S) {
        theme::plate(painter, at, Align2::CENTER_BOTTOM, "Objective met · checkpoint", 24.0, theme::GOOD);
        let next = live.referee().and_then(|referee| referee.open(live.cast.team(live.followed)).next());
        if let Some((_, story, _)) = next.filter(|(_, story, _)| !story.hint.is_empty()) {
            theme::plate(painter, at + vec2(0.0, 6.0), Align2::CENTER_TOP, &story.hint, 15.0, theme::PAPER);
        }
    }
}
