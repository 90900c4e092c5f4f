//! The window. It draws the scenes of a match or a recording; all that it changes goes in as inputs.

mod camera;
mod controls;
mod cutaway;
mod effects;
mod exposure;
mod figures;
mod hud;
mod launch;
mod layers;
mod live;
mod mesh;
mod orders;
mod panel;
mod positions;
mod regions;
mod routes;
mod scenery;
mod screenshot;
mod status;
mod textures;
mod things;
mod transport;
mod workshop;

use std::path::PathBuf;

use bevy::prelude::*;

pub use camera::Viewpoint;
pub use launch::{check_display, open};
pub use layers::Layers;
pub use live::Live;

pub struct Options {
    pub layers: Layers,
    pub viewpoint: Option<Viewpoint>,
    /// Where to save one frame before exiting.
    pub screenshot: Option<PathBuf>,

    pub cut_z: Option<f64>,
}

/// The stages of a frame, in order.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Frame {
    Input,
    Step,
    Draw,
}

fn plugin(app: &mut App) {
    app.configure_sets(Update, (Frame::Input, Frame::Step, Frame::Draw).chain());
    app.add_plugins((
        live::plugin,
        controls::plugin,
        camera::plugin,
        scenery::plugin,
        figures::plugin,
        things::plugin,
        effects::plugin,
        transport::plugin,
        layers::plugin,
        exposure::plugin,
        regions::plugin,
        routes::plugin,
        (orders::plugin, positions::plugin),
        hud::plugin,
        panel::plugin,
    ));
}
