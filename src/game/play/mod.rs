//! Playing in first person: the controls, the orders, and what is drawn over the scene.

mod coach;
mod controls;
mod crosshair;
mod hud;
mod minimap;
mod objectives;
mod orders;

use bevy::prelude::*;
pub use controls::{Controls, notches, turned_by_mouse};
pub use hud::key_help;
pub use minimap::Chart;
pub use objectives::waypoint;
#[cfg(test)]
pub use orders::{Orders, pointed_at};

pub fn plugin(app: &mut App) {
    app.add_plugins((controls::plugin, orders::plugin, coach::plugin, minimap::plugin, hud::plugin));
}
