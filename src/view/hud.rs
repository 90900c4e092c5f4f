//! What is drawn over the scene: crosshair, status, names, news and keys.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Painter, Pos2, Stroke, vec2};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};

use super::controls::Controls;
use super::live::{Happened, Live};
use super::panel::Overlay;
use super::{Frame, Layers, Viewpoint, orders, status};
use crate::ai::squad::Call;
use crate::scenario::recording::Mark;
use crate::sim::BodyId;

const KEYS: &str = "WASD move · Shift sprint · Ctrl walk · C kneel · Z prone · Q E lean · Space jump or climb · Tab overlay · Esc pause\n\
                    click fire · 1-9 weapon · R reload · V fire mode · G drop · F pick up · B bandage · H medkit";
const FLASH_S: f32 = 0.4;
const NEWS_S: f32 = 6.0;

/// The hits, deaths and words of the last few seconds.
#[derive(Resource, Default)]
pub struct News(Vec<Happened>);

pub fn plugin(app: &mut App) {
    app.init_resource::<News>()
        .add_systems(Update, note_news.in_set(Frame::Draw))
        .add_systems(EguiPrimaryContextPass, draw_hud);
}

fn note_news(live: Res<Live>, mut happened: MessageReader<Happened>, mut news: ResMut<News>) {
    for Happened(tick, mark) in
        happened.read().filter(|happened| !matches!(happened.1, Mark::Flight { .. } | Mark::Impact { .. }))
    {
        // Stepping to and fro meets the same tick again.
        if !news.0.iter().any(|old| (old.0, &old.1) == (*tick, mark)) {
            news.0.push(Happened(*tick, mark.clone()));
        }
    }
    news.0.retain(|Happened(tick, _)| (0.0..NEWS_S).contains(&live.age_s(*tick)));
}

fn label(painter: &Painter, at: Pos2, anchor: Align2, text: &str, size: f32) {
    let galley = painter.layout_no_wrap(text.to_owned(), FontId::proportional(size), Color32::WHITE);
    let rect = anchor.anchor_size(at, galley.size());
    painter.rect_filled(rect.expand(size / 3.0), 4.0, Color32::from_black_alpha(150));
    painter.galley(rect.min, galley, Color32::WHITE);
}

/// A player reads only what the body heard; a watcher reads all.
fn headlines(live: &Live, news: &News) -> Vec<String> {
    let name = |id: &BodyId| live.cast.name(*id);
    let heard = live.simulation().and_then(|simulation| simulation.get::<crate::sim::Percepts>(live.followed));
    let lines = news.0.iter().filter_map(|Happened(_, mark)| match mark {
        Mark::Died { body, by: Some(by) } => Some(format!("{} killed {}", name(by), name(body))),
        Mark::Died { body, by: None } => Some(format!("{} died", name(body))),
        Mark::Surrendered { body } => Some(format!("{} surrendered", name(body))),
        Mark::Said { phrase, .. } if Call::parse(phrase).is_some_and(Call::is_routine) => None,
        Mark::Said { by, phrase }
            if !live.is_played || heard?.messages.iter().any(|message| *message.phrase == **phrase) =>
        {
            Some(format!("{}: {phrase}", name(by)))
        }
        _ => None,
    });
    lines.rev().take(6).collect()
}

fn draw_first_person(painter: &Painter, screen: egui::Rect, live: &Live, news: &News) {
    let is_alive = live.pose(live.followed).is_some_and(|pose| pose.health > 0);
    let flash = |is_wanted: &dyn Fn(BodyId, BodyId) -> bool| {
        let hit = news
            .0
            .iter()
            .rfind(|Happened(_, mark)| matches!(*mark, Mark::Hit { by, target, .. } if is_wanted(by, target)));
        hit.map_or(0.0, |Happened(tick, _)| (1.0 - live.age_s(*tick) / FLASH_S).max(0.0))
    };
    let redness = if is_alive { flash(&|_, target| target == live.followed) } else { 1.0 };
    painter.rect_filled(screen, 0.0, Color32::from_rgba_unmultiplied(170, 0, 0, (90.0 * redness) as u8));
    // From within, a cloud's own surface cannot be seen.
    let eye = live.pose(live.followed).map(|pose| pose.feet + glam::DVec3::Z * pose.height_m).unwrap_or_default();
    let depth_m =
        live.scene.clouds.iter().map(|(centre, radius_m)| radius_m - centre.distance(eye)).fold(0.0, f64::max);
    painter.rect_filled(screen, 0.0, Color32::from_rgba_unmultiplied(205, 207, 210, (250.0 * depth_m.min(1.0)) as u8));
    if !is_alive {
        return label(painter, screen.center(), Align2::CENTER_CENTER, "Down", 22.0);
    }
    let colour = if flash(&|by, _| by == live.followed) > 0.0 { Color32::RED } else { Color32::WHITE };
    let spread_rad = live.body().and_then(|body| Some(body.kit.held()?.weapon.spread_rad() * body.unsteadiness()));
    let gap = (spread_rad.unwrap_or(0.0) as f32 * screen.height() / super::camera::FIELD_OF_VIEW_RAD).max(3.0);
    for arm in [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)] {
        for stroke in [Stroke::new(4.0, Color32::from_black_alpha(120)), Stroke::new(2.0, colour)] {
            painter.line_segment([screen.center() + arm * gap, screen.center() + arm * (gap + 7.0)], stroke);
        }
    }
    if let Some(prompt) = status::prompt(live) {
        label(painter, screen.center() + vec2(0.0, 90.0), Align2::CENTER_CENTER, &prompt, 18.0);
    }
}

pub fn draw_hud(
    mut contexts: EguiContexts,
    (live, controls, overlay, layers): (Res<Live>, Res<Controls>, Res<Overlay>, Res<Layers>),
    (viewpoint, news, orders): (Res<Viewpoint>, Res<News>, Res<orders::Orders>),
    camera: Single<(&Camera, &Transform), With<Camera3d>>,
) -> Result {
    let context = contexts.ctx_mut()?;
    // Tab and Space belong to the game, so no widget keeps the keyboard's focus.
    context.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
    let (painter, screen) = (&context.layer_painter(egui::LayerId::background()), context.viewport_rect());
    if *viewpoint == Viewpoint::Player {
        draw_first_person(painter, screen, &live, &news);
    }
    for (index, pose) in live
        .scene
        .poses
        .iter()
        .take(live.cast.soldiers())
        .enumerate()
        .filter(|(_, pose)| overlay.is_open && layers.bodies && pose.health > 0)
    {
        let over_head = pose.feet.as_vec3() + Vec3::Z * (pose.height_m as f32 + 0.4);
        if let Ok(at) = camera.0.world_to_viewport(&(*camera.1).into(), over_head) {
            label(
                painter,
                egui::pos2(at.x, at.y - 12.0),
                Align2::CENTER_BOTTOM,
                &format!("{index} {}", live.cast.name(BodyId(index as u32))),
                11.0,
            );
        }
    }
    if matches!(*viewpoint, Viewpoint::Player | Viewpoint::Chase) {
        label(painter, screen.left_bottom() + vec2(18.0, -84.0), Align2::LEFT_BOTTOM, &status::condition(&live), 17.0);
        if let Some(roll) = orders::roll(&live, &orders).filter(|_| !overlay.is_open) {
            label(painter, screen.left_top() + vec2(18.0, 18.0), Align2::LEFT_TOP, &roll, 14.0);
        }
        if let Some(weapon) = status::weapon(&live) {
            label(painter, screen.right_bottom() + vec2(-18.0, -84.0), Align2::RIGHT_BOTTOM, &weapon, 20.0);
        }
    }
    let lines: Vec<String> = status::objectives(&live)
        .filter(|_| live.is_played && !overlay.is_open)
        .into_iter()
        .chain(headlines(&live, &news))
        .collect();
    if !lines.is_empty() {
        label(painter, screen.right_top() + vec2(-18.0, 18.0), Align2::RIGHT_TOP, &lines.join("\n"), 16.0);
    }
    if let Some(outcome) = live.outcome() {
        let text = if live.cast.teams.iter().any(|team| team == outcome) {
            format!("{outcome} wins")
        } else {
            outcome.to_owned()
        };
        label(painter, screen.center_top() + vec2(0.0, 60.0), Align2::CENTER_TOP, &text, 32.0);
    }
    if live.is_played && *viewpoint == Viewpoint::Player {
        let keys = match orders::squad(&live) {
            _ if overlay.is_open => "right-drag look · WASD move · Tab back to the game",
            Some(_) => &format!("{KEYS}\n{}", orders::KEYS),
            None => KEYS,
        };
        label(painter, screen.center_bottom() - vec2(0.0, 14.0), Align2::CENTER_BOTTOM, keys, 13.0);
    }
    if live.is_played && !overlay.is_open && !controls.is_captured && !live.is_still {
        label(painter, screen.center() - vec2(0.0, 70.0), Align2::CENTER_CENTER, "Paused: click to play", 28.0);
    }
    Ok(())
}
