//! Spawns plain coloured shapes.

use std::collections::BTreeMap;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::sim::Team;

/// Blue and orange come first, since colour-blind players can tell them apart.
pub fn team_colour(team: Team) -> Color {
    const COLOURS: [[u8; 3]; 6] =
        [[26, 107, 217], [242, 115, 13], [0, 158, 115], [204, 121, 167], [240, 228, 66], [86, 180, 233]];
    let [red, green, blue] = COLOURS[usize::from(team.0) % COLOURS.len()];
    Color::srgb_u8(red, green, blue)
}

pub type Look = (Mesh3d, MeshMaterial3d<StandardMaterial>);

type BlockKey = ([u32; 3], [u8; 4]);

#[derive(SystemParam)]
pub struct Workshop<'w, 's> {
    pub commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    /// By size and colour, so that blocks which look alike are drawn together.
    blocks: Local<'s, BTreeMap<BlockKey, Look>>,
}

impl Workshop<'_, '_> {
    pub fn look(&mut self, mesh: impl Into<Mesh>, colour: Color) -> Look {
        let material =
            self.materials.add(StandardMaterial { perceptual_roughness: 0.9, reflectance: 0.2, ..colour.into() });
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(material))
    }

    pub fn block(&mut self, parent: Entity, centre: [f32; 3], size: [f32; 3], colour: Color) -> EntityCommands<'_> {
        let key = (size.map(f32::to_bits), colour.to_srgba().to_u8_array());
        let look = self.blocks.get(&key).cloned().unwrap_or_else(|| self.look(Cuboid::from_size(size.into()), colour));
        self.blocks.insert(key, look.clone());
        self.commands.spawn((look, Transform::from_translation(centre.into()), ChildOf(parent)))
    }

    pub fn pivot(&mut self, marker: impl Bundle, at: [f32; 3]) -> Entity {
        self.commands.spawn((marker, Transform::from_translation(at.into()), Visibility::default())).id()
    }
}

pub fn shown_if(is_shown: bool) -> Visibility {
    if is_shown { Visibility::Inherited } else { Visibility::Hidden }
}
