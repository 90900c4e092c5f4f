//! The sandbox: cameras to move, things to place, and the panels about them.

mod panel;
mod revisions;
mod saving;
mod steering;
mod tools;
mod trials;
mod undo;
mod unit;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Ui};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
pub use tools::Tools;
pub use trials::Trials;
pub use undo::Undo;
#[cfg(test)]
pub use {saving::save_scenario, tools::Tool, unit::show as show_unit};

use super::camera::{Rig, Viewpoint};
use super::chart::Chart;
use super::cutaway::Cutaway;
use super::lens::Lens;
use super::meter::Meter;
use super::overlays::{self, Routes};
use super::screens::{Choice, Notices};
use super::settings::Settings;
use super::{Frame, Layer, Live, Screen, inspector, theme};

const SIDE: f32 = 262.0;

pub fn plugin(app: &mut App) {
    let is_open = in_state(Screen::Sandbox);
    app.init_resource::<Tools>().init_resource::<saving::Saving>().init_resource::<Undo>().init_resource::<Trials>();
    app.add_systems(Update, (steering::read_keys, steering::steer).in_set(Frame::Input).run_if(is_open.clone()));
    app.add_systems(EguiPrimaryContextPass, draw.in_set(Layer::Panels).run_if(is_open));
}

fn side_panel<T>(ui: &mut Ui, panel: egui::Panel, show: impl FnOnce(&mut Ui) -> T) -> T {
    let panel = panel.exact_size(SIDE).resizable(false).frame(theme::frame(10.0).corner_radius(0));
    panel.show(ui, |ui| egui::ScrollArea::vertical().auto_shrink(false).show(ui, show).inner).inner
}

type Cameras<'w> = (ResMut<'w, Viewpoint>, ResMut<'w, Rig>, ResMut<'w, Cutaway>, Res<'w, Lens>);

fn draw(
    mut contexts: EguiContexts,
    (mut live, mut settings, mut tools, mut saving): (
        ResMut<Live>,
        ResMut<Settings>,
        ResMut<Tools>,
        ResMut<saving::Saving>,
    ),
    (mut viewpoint, mut rig, mut cutaway, lens): Cameras,
    (mut loading, mut undo, mut trials, chart): (
        ResMut<super::loading::Loading>,
        ResMut<Undo>,
        ResMut<Trials>,
        Res<Chart>,
    ),
    (routes, meter, mut notices, mut choices): (Res<Routes>, Res<Meter>, ResMut<Notices>, MessageWriter<Choice>),
) -> Result {
    let context = contexts.ctx_mut()?;
    let (ui, mut revision) = (&mut theme::whole_window(context, "sandbox"), None);
    if !tools.hides_panels {
        let bottom = egui::Panel::bottom("timeline").resizable(false).frame(theme::frame(8.0).corner_radius(0));
        choices.write_batch(bottom.show(ui, |ui| inspector::show_timeline(ui, &mut live)).inner);
        side_panel(ui, egui::Panel::left("tools"), |ui| {
            panel::show_cameras(ui, &live, (&mut viewpoint, &mut rig, &mut cutaway, &lens));
            panel::show_tools(ui, &live, &mut tools);
            ui.horizontal(|ui| {
                let [can_undo, can_redo] = undo.offers();
                ui.add_enabled(can_undo, egui::Button::new("Undo"))
                    .on_hover_text("Ctrl+Z")
                    .clicked()
                    .then(|| undo.undo(&mut live));
                ui.add_enabled(can_redo, egui::Button::new("Redo"))
                    .on_hover_text("Ctrl+Y")
                    .clicked()
                    .then(|| undo.redo(&mut live));
                if ui
                    .add_enabled(
                        live.history().is_some(),
                        egui::Button::new(format!("Run this {} times", trials::RUNS)),
                    )
                    .clicked()
                {
                    _ = trials.begin(&live).inspect_err(|error| notices.tell_error(error));
                }
            });
            saving.show(ui, &live, &mut notices, &mut loading);
            overlays::show_layers(ui, &mut settings.layers, &mut live, &routes);
        });
        choices.write_batch(side_panel(ui, egui::Panel::right("inspector"), |ui| {
            let choice = inspector::show_body(ui, &mut live, |ui, live| revision = unit::show(ui, live));
            inspector::show_costs(ui, &meter);
            choice
        }));
        let hint = panel::hint(&live, &tools, *viewpoint, &settings);
        theme::plate(
            ui.painter(),
            ui.available_rect_before_wrap().center_top() + egui::vec2(0.0, 8.0),
            Align2::CENTER_TOP,
            &hint,
            12.5,
            theme::PAPER,
        );
    }
    saving.finish(&mut notices);
    let (scene, painter) = ui.allocate_painter(ui.available_size(), egui::Sense::click_and_drag());
    if settings.layers.has(overlays::Overlay::Positions) && tools.tool == tools::Tool::Select {
        overlays::pick_position(&scene, &painter, &live, &lens);
    }
    if let Some(Err(error)) =
        revision.or(tools.point(&scene, &painter, &mut live, &lens)).map(|it| undo.revise(&mut live, it))
    {
        notices.error = Some(format!("That change does not fit: {}", error.parts().1));
    }
    if !ui.input(|input| input.pointer.any_down()) {
        undo.end_step(&mut live);
    }
    trials.show(ui.ctx(), &live, &chart);
    Ok(())
}
