//! The sandbox: cameras to move, things to place, and the panels about them.

mod panel;
mod saving;
mod steering;
mod tools;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Ui};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
#[cfg(test)]
pub use saving::save_scenario;
#[cfg(test)]
pub use tools::Tool;
pub use tools::Tools;

use super::camera::{Rig, Viewpoint};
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
    app.init_resource::<Tools>().init_resource::<saving::Saving>();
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
    mut loading: ResMut<super::loading::Loading>,
    (routes, meter, mut notices, mut choices): (Res<Routes>, Res<Meter>, ResMut<Notices>, MessageWriter<Choice>),
) -> Result {
    let context = contexts.ctx_mut()?;
    let builder = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
    let ui = &mut Ui::new(context.clone(), "sandbox".into(), builder);
    if !tools.hides_panels {
        let bottom = egui::Panel::bottom("timeline").resizable(false).frame(theme::frame(8.0).corner_radius(0));
        choices.write_batch(bottom.show(ui, |ui| inspector::show_timeline(ui, &mut live)).inner);
        side_panel(ui, egui::Panel::left("tools"), |ui| {
            panel::show_cameras(ui, &live, (&mut viewpoint, &mut rig, &mut cutaway, &lens));
            panel::show_tools(ui, &live, &mut tools);
            saving.show(ui, &live, &mut notices, &mut loading);
            overlays::show_layers(ui, &mut settings.layers, &mut live, &routes);
        });
        choices.write_batch(side_panel(ui, egui::Panel::right("inspector"), |ui| {
            let choice = inspector::show_body(ui, &mut live);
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
    tools.point(&scene, &painter, &mut live, &lens);
    Ok(())
}
