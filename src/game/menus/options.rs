//! The options: mouse, view, sound and keys.

use bevy_egui::egui::{self, RichText, Slider, Ui};

use crate::game::screens::Choice;
use crate::game::settings::{ACTIONS, FIELDS_OF_VIEW_DEG, SENSITIVITIES, Settings, UI_SCALES};
use crate::game::{Quality, theme};

fn slider(ui: &mut Ui, value: &mut f32, range: std::ops::RangeInclusive<f64>, step: f64, label: &str) {
    let range = *range.start() as f32..=*range.end() as f32;
    ui.add(
        Slider::new(value, range)
            .step_by(step)
            .max_decimals(if step < 0.05 { 3 } else { 2 })
            .clamping(egui::SliderClamping::Edits)
            .text(label),
    );
}

fn show_keys(ui: &mut Ui, settings: &mut Settings) {
    let rows = ACTIONS.len().div_ceil(4);
    egui::Grid::new("bindings").spacing([10.0, 4.0]).show(ui, |ui| {
        for row in 0..rows {
            for &(action, _, label, _) in ACTIONS.iter().skip(row).step_by(rows) {
                let is_waiting = settings.rebinding == Some(action);
                ui.label(label);
                let button =
                    egui::Button::new(if is_waiting { "press a key".to_owned() } else { settings.key_name(action) });
                if ui.add_sized([82.0, 20.0], button.selected(is_waiting)).clicked() {
                    settings.rebinding = Some(action);
                }
            }
            ui.end_row();
        }
    });
}

pub fn show(ui: &mut Ui, settings: &mut Settings) -> Option<Choice> {
    ui.label(RichText::new("Options").size(28.0));
    ui.horizontal_top(|ui| {
        ui.spacing_mut().slider_width = 130.0;
        ui.vertical(|ui| {
            theme::heading(ui, "Mouse and view");
            slider(ui, &mut settings.sensitivity, SENSITIVITIES, 0.025, "Sensitivity");
            slider(ui, &mut settings.field_of_view_deg, FIELDS_OF_VIEW_DEG, 1.0, "Field of view");
            ui.checkbox(&mut settings.inverts_mouse, "Invert up and down");
        });
        ui.add_space(20.0);
        ui.vertical(|ui| {
            theme::heading(ui, "Window");
            slider(ui, &mut settings.ui_scale, UI_SCALES, 0.05, "UI scale");
            ui.checkbox(&mut settings.is_full_screen, "Fill the screen");
        });
        ui.add_space(20.0);
        ui.vertical(|ui| {
            theme::heading(ui, "Quality, sound and hints");
            ui.horizontal(|ui| {
                ui.selectable_value(&mut settings.quality, None, "auto");
                Quality::ALL
                    .into_iter()
                    .for_each(|(name, it)| _ = ui.selectable_value(&mut settings.quality, Some(it), name));
            });
            if cfg!(sound) {
                slider(ui, &mut settings.volume, 0.0..=1.0, 0.05, "Volume");
            } else {
                ui.weak("No sound: build with --features sound.");
            }
            ui.checkbox(&mut settings.shows_hints, "Teach the controls");
        });
    });
    theme::heading(ui, "Keys: click one to change it; Esc cancels");
    show_keys(ui, settings);
    ui.add_space(12.0);
    let buttons = ui.horizontal(|ui| {
        let is_done = theme::main_button(ui, "Done", 200.0);
        if theme::button(ui, "Usual keys", 120.0) {
            settings.reset_keys();
        }
        settings.path.as_ref().inspect(|path| _ = ui.weak(format!("Saved in {}", path.display())));
        is_done
    });
    buttons.inner.then_some(Choice::Back)
}
