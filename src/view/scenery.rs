//! The level's brushes as a few merged meshes, and the light on them.

use std::collections::BTreeMap;

use bevy::light::{CascadeShadowConfigBuilder, GlobalAmbientLight, NotShadowCaster};
use bevy::prelude::*;

use super::live::Live;
use super::mesh::Polygons;
use super::textures::{Pattern, look_of};
use crate::map::is_drawn;

pub fn plugin(app: &mut App) {
    app.insert_resource(GlobalAmbientLight { color: Color::srgb(0.88, 0.93, 1.0), brightness: 1000.0, ..default() });
    app.add_systems(Startup, (spawn_level, spawn_lights));
}

fn spawn_level(
    mut commands: Commands,
    live: Res<Live>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut images: ResMut<Assets<Image>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let level = &live.stage.level;
    let mut by_pattern: BTreeMap<Pattern, Polygons> = BTreeMap::new();
    for (brush, piece) in level.space.brushes().iter().zip(&level.pieces) {
        for face in brush.faces() {
            let normal = face.plane.normal;
            let texture = piece.textures.iter().max_by(|a, b| a.0.dot(normal).total_cmp(&b.0.dot(normal)));
            if let Some((_, texture)) = texture.filter(|(_, texture)| is_drawn(texture)) {
                let (pattern, colour) = look_of(texture);
                by_pattern.entry(pattern).or_default().add(face.outline, normal, colour);
            }
        }
    }
    for (pattern, mesh) in
        by_pattern.into_iter().filter_map(|(pattern, polygons)| Some((pattern, polygons.into_mesh()?)))
    {
        let is_clear = pattern == Pattern::Clear;
        let material = StandardMaterial {
            base_color_texture: (!is_clear).then(|| images.add(pattern.image())),
            perceptual_roughness: if is_clear { 0.3 } else { 0.95 },
            reflectance: 0.2,
            alpha_mode: if is_clear { AlphaMode::Blend } else { AlphaMode::Opaque },
            ..default()
        };
        commands
            .spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(material))))
            .insert_if(NotShadowCaster, || is_clear);
    }
}

fn spawn_lights(mut commands: Commands) {
    commands.spawn((
        DirectionalLight {
            illuminance: 9000.0,
            color: Color::srgb(1.0, 0.94, 0.82),
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 3,
            first_cascade_far_bound: 12.0,
            maximum_distance: 170.0,
            ..default()
        }
        .build(),
        Transform::default().looking_to(Vec3::new(0.5, 0.55, -0.75), Vec3::Z),
    ));
    // Casts no shadow, so that walls and floors differ indoors too.
    commands.spawn((
        DirectionalLight { illuminance: 1700.0, ..default() },
        Transform::default().looking_to(Vec3::new(-0.7, -0.3, -0.8), Vec3::Z),
    ));
}
