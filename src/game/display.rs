//! Full screen, and the scale of everything that is drawn over the scene.

use bevy::prelude::*;
use bevy::window::WindowMode;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};

use super::settings::{Action, Keys, Settings};
use super::{Frame, Layer};

/// Every screen fits the first size, in points, and looks best at the second.
const SMALLEST: Vec2 = Vec2::new(1066.0, 600.0);
const USUAL: Vec2 = Vec2::new(1280.0, 720.0);

/// How many of the window's units make one of egui's points.
#[derive(Resource)]
pub struct Zoom(pub f32);

pub fn plugin(app: &mut App) {
    app.insert_resource(Zoom(1.0)).add_systems(Update, is_toggled.pipe(fit_window).in_set(Frame::Input));
    app.add_systems(EguiPrimaryContextPass, zoom_panels.in_set(Layer::Scene));
}

fn is_toggled(keys: Keys) -> bool {
    keys.just_pressed(Action::FullScreen)
}

fn fit_window(
    In(is_toggled): In<bool>,
    (mut settings, mut zoom, mouse): (ResMut<Settings>, ResMut<Zoom>, Res<ButtonInput<MouseButton>>),
    mut window: Single<&mut Window>,
) {
    settings.is_full_screen ^= is_toggled;
    let mode = if settings.is_full_screen {
        WindowMode::BorderlessFullscreen(MonitorSelection::Current)
    } else {
        WindowMode::Windowed
    };
    if window.mode != mode {
        window.mode = mode;
    }
    // Not while its own slider is dragged, which would move away under the pointer.
    if !mouse.pressed(MouseButton::Left) {
        let [fitting, usual] = [SMALLEST, USUAL].map(|size| (window.size() / size).min_element());
        zoom.0 = settings.ui_scale * usual.max(1.0).min(fitting).max(0.5);
    }
}

fn zoom_panels(mut contexts: EguiContexts, zoom: Res<Zoom>) -> Result {
    let context = contexts.ctx_mut()?;
    if context.zoom_factor() != zoom.0 {
        context.set_zoom_factor(zoom.0);
    }
    Ok(())
}
