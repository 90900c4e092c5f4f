//! The window. It draws the scenes of a match or a recording; all that it changes goes in as inputs.

mod backdrop;
mod camera;
mod chart;
mod cutaway;
mod display;
mod games;
mod inspector;
mod job;
mod launch;
mod lens;
mod live;
mod loading;
mod menus;
mod meter;
mod overlays;
mod play;
mod render;
mod sandbox;
mod screens;
mod screenshot;
mod settings;
mod sound;
#[cfg(test)]
mod tests;
mod theme;
mod wording;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
pub use camera::Shot;
pub use launch::{check_display, open};
pub use live::Live;
use loading::Recipe;
pub use overlays::Layers;
pub use render::Quality;
pub use screens::Screen;

pub struct Options {
    pub screen: Screen,
    pub layers: Option<Layers>,
    pub shot: Option<Shot>,
    pub cut_z: Option<f64>,
    pub quality: Option<Quality>,
    /// How to load the match again when its files change.
    pub recipe: Option<Recipe>,
    /// Where to save a frame before exiting.
    pub screenshot: Option<defilade_formats::files::Destination>,
    /// How many frames to measure, a tick each, before exiting.
    pub frames: Option<u32>,
    /// Whether the screenshot is an animation of those ticks.
    pub is_animated: bool,
    /// The window's, in pixels.
    pub size: Option<(u32, u32)>,
}

/// The stages of a frame, in order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Frame {
    Input,
    Step,
    /// The camera is placed.
    Aim,
    Draw,
    /// What was asked for in `Draw` is handed to the renderer.
    Show,
}

/// What is drawn over the scene, from the lowest.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Layer {
    Scene,
    Hud,
    Panels,
}

fn plugin(app: &mut App) {
    app.configure_sets(Update, (Frame::Input, Frame::Step, Frame::Aim, Frame::Draw, Frame::Show).chain());
    app.configure_sets(EguiPrimaryContextPass, (Layer::Scene, Layer::Hud, Layer::Panels).chain());
    // These systems are short, and handing them to other threads costs more than they do.
    app.edit_schedule(Update, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    app.edit_schedule(EguiPrimaryContextPass, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    app.add_plugins((
        (live::plugin, loading::plugin, screens::plugin, settings::plugin, backdrop::plugin, meter::plugin),
        (camera::plugin, chart::plugin, cutaway::plugin, display::plugin, render::plugin, sound::plugin),
        (play::plugin, menus::plugin, sandbox::plugin, overlays::plugin),
    ));
}
