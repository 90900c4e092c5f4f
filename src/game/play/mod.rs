//! Playing in first person: the controls, the orders, and what is drawn over the scene.

mod chatter;
mod coach;
mod controls;
mod crosshair;
mod hud;
mod minimap;
mod objectives;
mod orders;
mod plan;
mod roster;
mod tactical_map;

use bevy::prelude::*;
pub use controls::{Controls, notches, turned_by_mouse};
pub use hud::key_help;
pub use objectives::{kills, waypoint};
#[cfg(test)]
pub use {
    chatter::Chatter,
    orders::{Orders, pointed_at, room_pointed_at},
    tactical_map::TacticalMap,
};

pub fn plugin(app: &mut App) {
    app.add_plugins((
        controls::plugin,
        orders::plugin,
        coach::plugin,
        chatter::plugin,
        tactical_map::plugin,
        hud::plugin,
    ));
}
