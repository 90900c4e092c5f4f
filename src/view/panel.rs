//! The overlay's panel: layers and their legends, RiskVsTime, the routes' figures and the brains' last decisions.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, RichText, Ui};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};

use super::layers::gateway_colour;
use super::live::Live;
use super::regions::tag_colour;
use super::routes::{Routes, planner_colour, runner};
use super::{Layers, Viewpoint};
use crate::ai::Journal;
use crate::export::shade_keys;
use crate::nav::Action;
use crate::planning::Tag;
use crate::scenario::Input;
use crate::soldier::TICK_S;

#[derive(Resource)]
pub struct Overlay {
    pub is_open: bool,
}

pub fn plugin(app: &mut App) {
    app.add_systems(
        EguiPrimaryContextPass,
        draw_panel.after(super::hud::draw_hud).run_if(|overlay: Res<Overlay>| overlay.is_open),
    );
}

fn key(colour: Color, name: impl std::fmt::Display) -> RichText {
    let [red, green, blue, _] = colour.to_srgba().lighter(0.08).to_u8_array();
    RichText::new(format!("■ {name}")).color(Color32::from_rgb(red, green, blue))
}

fn draw_panel(
    mut contexts: EguiContexts,
    mut live: ResMut<Live>,
    routes: Res<Routes>,
    mut cutaway: ResMut<super::cutaway::Cutaway>,
    (mut layers, mut viewpoint): (ResMut<Layers>, ResMut<Viewpoint>),
) -> Result {
    let context = contexts.ctx_mut()?;
    egui::Window::new("Overlay (Tab)")
        .default_pos([12.0, 12.0])
        .default_width(250.0)
        .resizable(false)
        .fade_in(false)
        .show(context, |ui| {
            ui.horizontal(|ui| {
                choose_viewpoint(ui, &mut viewpoint);
                ui.checkbox(&mut live.is_paused, "pause");
            });
            if matches!(*viewpoint, Viewpoint::Aerial | Viewpoint::Top) {
                let (range, label) = (cutaway.range.clone(), format!("cut away above {:.1} m", cutaway.z));
                ui.add(egui::Slider::new(&mut cutaway.z, range).show_value(false).text(label));
            }
            if let Some(simulation) = live.simulation() {
                ui.weak(format!("tick {}, state hash {:016x}", simulation.tick(), simulation.state_hash()));
            }
            ui.separator();
            show_layers(ui, &live, &mut layers);
            show_routes(ui, &mut live, &routes);
            show_decisions(ui, &live);
        });
    Ok(())
}

pub fn choose_viewpoint(ui: &mut Ui, viewpoint: &mut Viewpoint) {
    for (choice, name) in [
        (Viewpoint::Player, "player"),
        (Viewpoint::Chase, "chase"),
        (Viewpoint::Aerial, "aerial"),
        (Viewpoint::Top, "top"),
    ] {
        ui.selectable_value(viewpoint, choice, name);
    }
}

fn show_layers(ui: &mut Ui, live: &Live, layers: &mut Layers) {
    ui.checkbox(&mut layers.areas, format!("{} areas", live.stage.nav.ground().count()));
    ui.checkbox(&mut layers.gateways, "gateways");
    for row in Action::ALL.chunks(5) {
        ui.horizontal(|ui| row.iter().for_each(|&(name, action)| _ = ui.label(key(gateway_colour(action), name))));
    }
    ui.horizontal(|ui| {
        ui.checkbox(&mut layers.routes, "routes");
        ui.checkbox(&mut layers.bodies, "bodies, with names");
    });
    ui.checkbox(&mut layers.regions, "Quartz regions and tags");
    if layers.regions {
        ui.add(egui::Slider::new(&mut layers.region_level, 0..=10).text("level"));
        ui.horizontal(|ui| Tag::ALL.iter().for_each(|&(name, tag)| _ = ui.label(key(tag_colour(tag), name))));
    }
    ui.checkbox(&mut layers.positions, "scored positions");
    if layers.positions {
        ui.horizontal(|ui| super::positions::KEYS.iter().for_each(|&(name, colour)| _ = ui.label(key(colour, name))));
        super::positions::show_scores(ui, live);
    }
    ui.checkbox(&mut layers.exposure, "exposure to enemies");
    if layers.exposure {
        for row in shade_keys().chunks(3) {
            ui.horizontal(|ui| {
                row.iter()
                    .for_each(|&(name, [red, green, blue])| _ = ui.label(key(Color::srgb_u8(red, green, blue), name)))
            });
        }
    }
}

fn show_routes(ui: &mut Ui, live: &mut Live, routes: &Routes) {
    let Some((id, mut risk_vs_time)) = runner(live).map(|(id, runner)| (id, runner.briefing.settings.risk_vs_time))
    else {
        return;
    };
    ui.separator();
    let label = format!("RiskVsTime {risk_vs_time}");
    let slider = egui::Slider::new(&mut risk_vs_time, 0.0..=30.0)
        .clamping(egui::SliderClamping::Edits)
        .step_by(0.5)
        .show_value(false)
        .text(label);
    if ui.add(slider).changed() {
        live.apply(Input::RiskVsTime(id, risk_vs_time));
    }
    egui::Grid::new("routes").show(ui, |ui| {
        for heading in ["route", "length", "checkpoints", "forecast"] {
            ui.strong(heading);
        }
        ui.end_row();
        for shown in &routes.shown {
            ui.label(key(planner_colour(shown.planner), shown.planner));
            ui.label(format!("{:.1} m", shown.route.length_m()));
            ui.label(format!("{:.3}", shown.hit_probability));
            ui.label(format!("{:.3}", shown.forecast));
            ui.end_row();
        }
    });
}

fn show_decisions(ui: &mut Ui, live: &Live) {
    const MOST_SHOWN: usize = 5;
    let Some(journal) = live.simulation().map(|simulation| simulation.world.resource::<Journal>()) else { return };
    ui.separator();
    ui.strong("Latest decisions (hover for the options)");
    for (tick, body, decision) in journal.entries.iter().rev().take(MOST_SHOWN) {
        let options: Vec<String> =
            decision.options.iter().map(|(option, cost)| format!("{option}: {cost:.3}")).collect();
        let line = format!(
            "{:.1} s, {}: {}, as {}",
            *tick as f64 * TICK_S,
            live.cast.name(*body),
            decision.choice,
            decision.reason
        );
        ui.label(line).on_hover_text(if options.is_empty() {
            "there was nothing to weigh".to_owned()
        } else {
            options.join("\n")
        });
    }
}
