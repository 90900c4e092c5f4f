//! For one who only watches: pausing, stepping, seeking, and whom to follow.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use super::controls::is_overlay_key;
use super::live::Live;
use super::panel::Overlay;
use super::{Frame, Viewpoint};
use crate::sim::BodyId;
use crate::soldier::{TICKS_PER_S, seconds};

const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
const KEYS: &str = "Space pause · , . step · left, right 5 s · up, down speed · N next body · right-drag look · WASD Q E fly · Tab overlay";

pub fn plugin(app: &mut App) {
    let is_watching = |live: Res<Live>| !live.is_played;
    app.add_systems(Update, read_keys.in_set(Frame::Input).run_if(is_watching));
    app.add_systems(EguiPrimaryContextPass, draw_bar.after(super::hud::draw_hud).run_if(is_watching));
}

fn step(live: &mut Live, ticks: i64) {
    live.is_paused = true;
    live.skip(ticks);
}

/// At its end, a recording starts again.
fn toggle_pause(live: &mut Live) {
    if live.recording().is_some_and(|recording| recording.ticks() == live.tick) {
        live.skip(-(live.tick as i64));
    }
    live.is_paused = !live.is_paused;
}

fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut live: ResMut<Live>,
    mut overlay: ResMut<Overlay>,
    mut viewpoint: ResMut<Viewpoint>,
) {
    let leap = 5 * i64::from(TICKS_PER_S);
    overlay.is_open ^= is_overlay_key(&keys);
    for key in keys.get_just_pressed() {
        let notch = SPEEDS.iter().position(|&speed| speed == live.speed).unwrap_or_default();
        match key {
            KeyCode::Space => toggle_pause(&mut live),
            KeyCode::Period => step(&mut live, 1),
            KeyCode::Comma => step(&mut live, -1),
            KeyCode::ArrowRight => live.skip(leap),
            KeyCode::ArrowLeft => live.skip(-leap),
            KeyCode::ArrowUp => live.speed = SPEEDS[(notch + 1).min(SPEEDS.len() - 1)],
            KeyCode::ArrowDown => live.speed = SPEEDS[notch.saturating_sub(1)],
            KeyCode::KeyN => {
                live.followed = BodyId((live.followed.0 + 1) % live.cast.bodies.len().max(1) as u32);
                *viewpoint = if *viewpoint == Viewpoint::Player { Viewpoint::Player } else { Viewpoint::Chase };
            }
            _ => {}
        }
    }
}

fn draw_bar(mut contexts: EguiContexts, mut live: ResMut<Live>, mut viewpoint: ResMut<Viewpoint>) -> Result {
    let bar = egui::Window::new("transport").title_bar(false).resizable(false).fade_in(false);
    bar.anchor(egui::Align2::CENTER_BOTTOM, [0.0, -10.0]).show(contexts.ctx_mut()?, |ui| {
        ui.horizontal(|ui| {
            if ui.add_sized([50.0, 18.0], egui::Button::new(if live.is_paused { "play" } else { "pause" })).clicked() {
                toggle_pause(&mut live);
            }
            let last = live.recording().map(|recording| recording.ticks());
            if last.is_some() && ui.button("back").clicked() {
                step(&mut live, -1);
            }
            if ui.button("step").clicked() {
                step(&mut live, 1);
            }
            let mut tick = live.tick;
            ui.spacing_mut().slider_width = 260.0;
            if last.is_some_and(|last| ui.add(egui::Slider::new(&mut tick, 0..=last).show_value(false)).changed()) {
                let ticks = tick as i64 - live.tick as i64;
                live.skip(ticks);
            }
            ui.monospace(format!("tick {:<6} {:>6.1} s  ×{:<4}", live.tick, seconds(live.tick), live.speed));
            super::panel::choose_viewpoint(ui, &mut viewpoint);
        });
        if let Some(flaw) = live.recording().and_then(|recording| recording.flaw()) {
            ui.colored_label(egui::Color32::LIGHT_RED, flaw);
        }
        ui.label(KEYS);
    });
    Ok(())
}
