//! What the player's team is to do, and where.

use bevy_egui::egui::{Align2, Painter, Pos2, Rect, Stroke, vec2};
use defilade_nav::clock::seconds;
use glam::DVec3;

use crate::game::lens::Lens;
use crate::game::{Live, theme};
use crate::scenario::Objective;
use crate::world::{Body, BodyId, Simulation, SpawnRecord, Team};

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
        _ => objective.circle().map(|circle| circle.centre.feet),
    }
}

pub fn waypoints(live: &Live) -> Vec<DVec3> {
    let open = live.referee().into_iter().flat_map(|referee| referee.open(live.cast.team(live.followed)));
    open.filter_map(|(objective, ..)| waypoint(live, objective)).collect()
}

/// A mark that is out of view waits at the edge of the window.
pub fn draw_waypoints(painter: &Painter, screen: Rect, live: &Live, lens: &Lens) {
    for point in waypoints(live).into_iter().map(|point| point.as_vec3() + bevy::math::Vec3::Z * 2.4) {
        let local = lens.local(point);
        let aside = screen.center() + vec2(local.x.signum() * screen.width(), 0.0);
        let at = theme::kept_inside(screen, vec2(40.0, 150.0), lens.project(point).unwrap_or(aside));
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

/// Each team's name and kills.
pub fn kills(live: &Live) -> Vec<(Team, &str, u32)> {
    let results = live.simulation().map(Simulation::team_results).unwrap_or_default();
    let of_team = |team: Team| results.get(usize::from(team.0)).map_or(0, |result| result.score.kills);
    (0..).map(Team).zip(&live.cast.teams).map(|(team, name)| (team, name.as_str(), of_team(team))).collect()
}

/// Where the sides race each other: their kills or the time that each has held, and the clock.
pub fn draw_score(painter: &Painter, top: Pos2, live: &Live) {
    let Some(referee) = live.referee() else { return };
    let rules = &referee.rules;
    if rules.teams.len() < 2 || rules.kill_limit.is_none() && rules.teams.iter().any(|side| side.objectives.is_empty())
    {
        return;
    }
    let left = theme::clock(seconds(rules.time_limit_ticks.saturating_sub(live.tick)));
    let clock = theme::plate(painter, top, Align2::CENTER_TOP, &left, 20.0, theme::PAPER);
    let mut ends = [clock.left_top() - vec2(4.0, 0.0), clock.right_top() + vec2(4.0, 0.0)];
    for (team, name, kills) in kills(live).into_iter().take(4) {
        let score = match referee.open(team).next() {
            Some((Objective::Hold { .. }, _, progress)) => theme::clock(seconds(progress.done)),
            _ => kills.to_string(),
        };
        let side = usize::from(team.0 % 2);
        let anchor = [Align2::RIGHT_TOP, Align2::LEFT_TOP][side];
        let plate = theme::plate(painter, ends[side], anchor, &format!("{name}  {score}"), 20.0, theme::of_team(team));
        ends[side].x += [-1.0, 1.0][side] * (plate.width() + 4.0);
    }
    if let Some(limit) = rules.kill_limit {
        theme::write(
            painter,
            clock.center_bottom() + vec2(0.0, 3.0),
            Align2::CENTER_TOP,
            &format!("first to {limit}"),
            12.0,
            theme::PAPER,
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
            Objective::Hold { ticks, circle } => {
                let is_in = |is_own| {
                    live.fighters()
                        .any(|(_, own, it)| (own == team) == is_own && !it.has_surrendered && circle.contains(it.feet))
                };
                // Otherwise nothing would tell why the clock has stopped.
                if is_in(true) && is_in(false) {
                    "contested".to_owned()
                } else {
                    theme::clock(seconds(ticks - progress.done.min(*ticks)))
                }
            }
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
    let at = screen.center_top() + vec2(0.0, 170.0);
    if let Some(outcome) = live.outcome() {
        let own = live.cast.teams.get(usize::from(live.cast.team(live.followed).0));
        let text = match outcome {
            _ if own.is_some_and(|own| own == outcome) => "Victory",
            "draw" | "timeout" => "Draw",
            _ => "Defeat",
        };
        theme::plate(painter, at, Align2::CENTER_CENTER, text, 30.0, theme::PAPER);
    } else if live.checkpoint().is_some_and(|tick| live.age_s(tick) < SHOWN_S) {
        theme::plate(painter, at, Align2::CENTER_BOTTOM, "Objective met · checkpoint", 24.0, theme::GOOD);
        let next = live.referee().and_then(|referee| referee.open(live.cast.team(live.followed)).next());
        if let Some((_, story, _)) = next.filter(|(_, story, _)| !story.hint.is_empty()) {
            theme::plate(painter, at + vec2(0.0, 6.0), Align2::CENTER_TOP, &story.hint, 15.0, theme::PAPER);
        }
    }
}
