//! What the player is told on screen: crosshair, health, hits and keys.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Stroke, vec2};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};

use super::controls::Controls;
use super::live::{Happened, Live};
use super::panel::Overlay;
use super::{Frame, Viewpoint};
use crate::sim::Event;

const KEYS: &str = "mouse look · WASD move · Space jump or climb · click fire · Tab overlay · Esc pause";
const FLASH_S: f32 = 0.4;

#[derive(Resource, Default)]
pub struct Feedback {
    /// The time left to show that the player was hit, and that the player hit somebody.
    hurt_s: f32,
    scored_s: f32,
    kills: u32,
    deaths: u32,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Feedback>()
        .add_systems(Update, note_hits.in_set(Frame::Draw))
        .add_systems(EguiPrimaryContextPass, draw_hud);
}

fn note_hits(time: Res<Time>, live: Res<Live>, mut happened: MessageReader<Happened>, mut feedback: ResMut<Feedback>) {
    feedback.hurt_s -= time.delta_secs();
    feedback.scored_s -= time.delta_secs();
    let (player, mut last_target) = (live.range.player, None);
    for Happened(event) in happened.read() {
        match *event {
            Event::Hit { target, .. } if target == player => feedback.hurt_s = FLASH_S,
            Event::Hit { by, target, .. } if by == player => (feedback.scored_s, last_target) = (FLASH_S, Some(target)),
            Event::Died { body } if body == player => feedback.deaths += 1,
            Event::Died { body } if Some(body) == last_target && body != live.range.runner => feedback.kills += 1,
            _ => {}
        }
    }
}

pub fn draw_hud(
    mut contexts: EguiContexts,
    (live, controls, overlay): (Res<Live>, Res<Controls>, Res<Overlay>),
    viewpoint: Res<Viewpoint>,
    feedback: Res<Feedback>,
) -> Result {
    let context = contexts.ctx_mut()?;
    let (painter, screen) = (context.layer_painter(egui::LayerId::background()), context.viewport_rect());
    let label = |at, anchor, text: &str, size| {
        let galley = painter.layout_no_wrap(text.to_owned(), FontId::proportional(size), Color32::WHITE);
        let rect = Align2::anchor_size(anchor, at, galley.size());
        painter.rect_filled(rect.expand(6.0), 4.0, Color32::from_black_alpha(150));
        painter.galley(rect.min, galley, Color32::WHITE);
    };
    if !overlay.is_open && !controls.is_captured && !live.is_still {
        label(screen.center() - vec2(0.0, 70.0), Align2::CENTER_CENTER, "Paused: click to play", 28.0);
    }
    let Some(player) = live.player().filter(|_| *viewpoint == Viewpoint::Player) else { return Ok(()) };
    let redness = if player.is_alive() { feedback.hurt_s.max(0.0) / FLASH_S } else { 1.0 };
    painter.rect_filled(screen, 0.0, Color32::from_rgba_unmultiplied(170, 0, 0, (90.0 * redness) as u8));
    if !player.is_alive() {
        label(screen.center(), Align2::CENTER_CENTER, "You are down, and will be back in a moment", 22.0);
    }
    let colour = if feedback.scored_s > 0.0 { Color32::RED } else { Color32::WHITE };
    for arm in
        [vec2(1.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, 1.0), vec2(0.0, -1.0)].into_iter().filter(|_| player.is_alive())
    {
        for stroke in [Stroke::new(4.0, Color32::from_black_alpha(120)), Stroke::new(2.0, colour)] {
            painter.line_segment([screen.center() + arm * 4.0, screen.center() + arm * 11.0], stroke);
        }
    }
    let status =
        format!("Health {:.0}    Kills {}    Deaths {}", player.health.ceil(), feedback.kills, feedback.deaths);
    label(screen.right_top() + vec2(-18.0, 18.0), Align2::RIGHT_TOP, &status, 18.0);
    label(
        screen.center_bottom() - vec2(0.0, 16.0),
        Align2::CENTER_BOTTOM,
        if overlay.is_open { "right-drag look · WASD move · Tab back to the game" } else { KEYS },
        14.0,
    );
    Ok(())
}
