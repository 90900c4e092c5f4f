//! The screens that stop the match: start, briefing, pause, options and results.

mod briefing;
mod forms;
mod logo;
mod options;
mod pause;
mod picker;
mod results;
mod start;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Context, Ui};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
#[cfg(test)]
pub use {options::show as show_options, pause::show as show_pause, results::show as show_results, start::Start};

use super::chart::Chart;
use super::loading::Loading;
use super::screens::Choice;
use super::settings::Settings;
use super::{Layer, Live, Screen, theme};

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, draw.in_set(Layer::Panels));
}

/// In the middle of the window, over a dimmed scene. It scrolls in a small window.
fn card(context: &Context, name: &str, show: impl FnOnce(&mut Ui) -> Option<Choice>) -> Option<Choice> {
    let screen = context.viewport_rect();
    context.layer_painter(egui::LayerId::background()).rect_filled(screen, 0.0, Color32::from_black_alpha(150));
    let area = egui::Area::new(egui::Id::new(name)).anchor(Align2::CENTER_CENTER, [0.0; 2]).fade_in(false);
    let room = screen.size() - egui::Vec2::splat(56.0);
    let scroll = egui::ScrollArea::both()
        .max_height(room.y)
        .max_width(room.x)
        .min_scrolled_height(room.y)
        .min_scrolled_width(room.x);
    area.show(context, |ui| theme::frame(22.0).show(ui, |ui| scroll.show(ui, show).inner).inner).inner
}

fn draw(
    mut contexts: EguiContexts,
    (screen, live, loading, chart): (Res<State<Screen>>, Res<Live>, Res<Loading>, Res<Chart>),
    (mut settings, mut choices): (ResMut<Settings>, MessageWriter<Choice>),
    mut menu: Local<start::Start>,
) -> Result {
    let context = contexts.ctx_mut()?;
    choices.write_batch(match **screen {
        Screen::Menu => {
            let (area, height) =
                (egui::Area::new("start".into()).fixed_pos([0.0; 2]), context.viewport_rect().height());
            let scroll = egui::ScrollArea::vertical().max_height(height - 48.0).min_scrolled_height(height - 48.0);
            let show = |ui: &mut Ui| {
                ui.set_min_height(height - 48.0);
                scroll.show(ui, |ui| menu.show(ui, &live, &settings, loading.is_running())).inner
            };
            area.fade_in(false).show(context, |ui| theme::frame(24.0).corner_radius(0).show(ui, show).inner).inner
        }
        Screen::Briefing => card(context, "briefing", |ui| briefing::show(ui, &live, &chart)),
        Screen::Paused => card(context, "pause", |ui| pause::show(ui, &live, &settings)),
        Screen::Options => card(context, "options", |ui| options::show(ui, &mut settings)),
        Screen::Results => card(context, "results", |ui| results::show(ui, &live, &mut settings, &chart)),
        Screen::Playing | Screen::Map | Screen::Sandbox => None,
    });
    Ok(())
}
