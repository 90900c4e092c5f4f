//! The time that each stage of the last ticks took, and what the frame costs.

use bevy_egui::egui::{Color32, Ui};
use egui_plot::{Line, Plot};

use crate::game::meter::{Cost, Meter};
use crate::game::theme;
use crate::world::PHASES;

const COLOURS: [[u8; 3]; PHASES.len()] =
    [[86, 180, 233], [230, 159, 0], [204, 121, 167], [0, 178, 130], [240, 228, 66], [170, 176, 186]];

pub fn show(ui: &mut Ui, meter: &Meter) {
    theme::heading(ui, "Tick time by stage, ms");
    let plot =
        Plot::new("ticks").height(84.0).include_y(0.0).show_axes([false, true]).show_grid([false, true]).show_x(false);
    plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false).show(ui, |plot| {
        // Stacked, so that the top line is the whole tick.
        for (index, (name, _)) in PHASES.iter().enumerate().rev() {
            let points = meter
                .ticks
                .iter()
                .enumerate()
                .map(|(tick, all)| [tick as f64, all[..=index].iter().sum::<f32>().into()]);
            plot.line(
                Line::new(*name, points.collect::<Vec<_>>())
                    .color(theme::rgb(COLOURS[index]))
                    .fill(0.0)
                    .fill_alpha(1.0),
            );
        }
    });
    ui.horizontal_wrapped(|ui| {
        for (index, (name, _)) in PHASES.iter().enumerate() {
            let mean_ms = meter.ticks.iter().map(|all| all[index]).sum::<f32>() / meter.ticks.len().max(1) as f32;
            theme::key(ui, theme::rgb(COLOURS[index]), &format!("{name} {:.2}", mean_ms.abs()));
        }
    });
    let Cost { own_ms, frame_ms, draw_calls, triangles } = meter.last;
    let text = format!("frame {frame_ms:.0} ms, ours {own_ms:.1} ms\n{draw_calls} draw calls, {triangles} triangles");
    ui.colored_label(Color32::GRAY, text);
}
