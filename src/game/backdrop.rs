//! What is under and over every screen: the scene, and notices.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, Pos2, Rect, RichText, Stroke};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};

use super::Layer;
use super::render::Canvas;
use super::screens::Notices;
use super::theme::{BAD, GOOD, dress, frame};

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, (draw_scene.in_set(Layer::Scene), draw_notices.in_set(Layer::Panels)));
}

fn draw_scene(mut contexts: EguiContexts, canvas: Res<Canvas>, mut is_dressed: Local<bool>) -> Result {
    let context = contexts.ctx_mut()?;
    if !std::mem::replace(&mut *is_dressed, true) {
        dress(context);
    }
    // Tab, Space and Enter belong to the game, so only a text field keeps the keyboard.
    if !context.text_edit_focused() {
        context.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
    }
    let whole = Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0));
    context.layer_painter(egui::LayerId::background()).image(
        canvas.texture,
        context.viewport_rect(),
        whole,
        Color32::WHITE,
    );
    Ok(())
}

fn draw_notices(mut contexts: EguiContexts, mut notices: ResMut<Notices>, time: Res<Time<Real>>) -> Result {
    const PASSING_S: f32 = 4.0;
    let context = contexts.ctx_mut()?;
    notices.passing = notices.passing.take().map(|(text, up_s)| (text, up_s + time.delta_secs().min(0.2)));
    notices.passing.take_if(|(_, up_s)| *up_s > PASSING_S);
    let area = egui::Area::new("notices".into()).order(egui::Order::Foreground).anchor(Align2::CENTER_TOP, [0.0, 56.0]);
    area.fade_in(false).show(context, |ui| {
        ui.set_max_width(560.0);
        if let Some(error) = notices.error.clone() {
            frame(12.0).stroke(Stroke::new(1.5, BAD)).show(ui, |ui| {
                ui.label(RichText::new(error).size(14.0));
                notices.error.take_if(|_| ui.button("Dismiss").clicked());
            });
        }
        if let Some((text, _)) = &notices.passing {
            frame(10.0).show(ui, |ui| ui.add(egui::Label::new(RichText::new(text).size(15.0).color(GOOD)).extend()));
        }
    });
    Ok(())
}
