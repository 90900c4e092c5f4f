//! How a scene looks. Every shape and texture is made here, unless the level is a mesh that has its own.

mod backdrop;
mod character_meshes;
mod daylight;
mod effects;
mod figures;
mod fittings;
mod furniture;
mod held;
mod interiors;
mod lamps;
mod light_volume;
mod lighting;
mod material;
mod mesh_level;
mod models;
mod panes;
mod quality;
mod ragdolls;
mod scenery;
mod shapes;
mod skeleton;
mod things;
mod trim;
mod vehicles;
mod weapons;

use bevy::prelude::*;
pub use figures::Strides;
pub use material::{Finish, Paints};
pub use quality::{Canvas, Quality};
pub use ragdolls::{Tumble, Tumbling};
pub use shapes::{Coat, Shapes};
pub use weapons::Kind as WeaponKind;

use crate::world::Team;

pub type Rgb = [u8; 3];

/// After Okabe and Ito, whose colours can be told apart with any common colour blindness.
pub fn team_colour(team: Team) -> Rgb {
    const COLOURS: [Rgb; 6] =
        [[30, 124, 226], [246, 130, 20], [0, 158, 115], [204, 121, 167], [240, 228, 66], [86, 180, 233]];
    if team == Team::CIVILIAN { [226, 224, 216] } else { COLOURS[usize::from(team.0) % COLOURS.len()] }
}

pub fn colour([red, green, blue]: Rgb) -> Color {
    Color::srgb_u8(red, green, blue)
}

/// From 0 to 1, the same for the same two numbers.
fn chance(seed: u64, draw: usize) -> f32 {
    (xxhash_rust::xxh3::xxh3_64_with_seed(&draw.to_le_bytes(), seed) >> 40) as f32 / (1 << 24) as f32
}

/// Within the unit cube about the origin.
fn scatter(seed: u64, draw: usize) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| 2.0 * chance(seed, 3 * draw + axis) - 1.0))
}

pub fn plugin(app: &mut App) {
    app.add_plugins((
        quality::plugin,
        material::plugin,
        models::plugin,
        scenery::plugin,
        lighting::plugin,
        interiors::plugin,
        panes::plugin,
        figures::plugin,
        held::plugin,
        things::plugin,
        effects::plugin,
        ragdolls::plugin,
    ));
}
