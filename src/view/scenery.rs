//! The level's brushes as a few merged meshes, and the light on them.

use std::collections::BTreeMap;

use bevy::light::{CascadeShadowConfigBuilder, GlobalAmbientLight, NotShadowCaster};
use bevy::prelude::*;

use super::live::Live;
use super::mesh::Polygons;
use crate::map::looks::{Pattern, look_of};
use crate::map::{Substance, is_drawn};

/// Part of the door or lift with this number.
#[derive(Component)]
struct Moving(u32);

pub fn plugin(app: &mut App) {
    app.insert_resource(GlobalAmbientLight { color: Color::srgb(0.88, 0.93, 1.0), brightness: 1000.0, ..default() });
    app.add_systems(Startup, (spawn_level, spawn_lights)).add_systems(Update, place_movers.in_set(super::Frame::Draw));
}

fn spawn_level(
    mut commands: Commands,
    live: Res<Live>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut images: ResMut<Assets<Image>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let level = &live.stage.level;
    let mut groups: BTreeMap<(Option<u32>, Pattern), Polygons> = BTreeMap::new();
    for (brush, piece) in level.space.brushes().iter().zip(&level.pieces) {
        for face in brush.faces() {
            let texture = match piece.substance {
                // What is invisible in its own game still has to be found here.
                Substance::Ladder { .. } => "{ladder",
                Substance::Teleporter { .. } | Substance::Pad { .. } => "*trigger",
                _ => piece.texture(face.plane.normal),
            };
            if is_drawn(texture) {
                let (pattern, [red, green, blue, alpha]) = look_of(texture);
                groups.entry((piece.mover, pattern)).or_default().add(
                    face.outline,
                    face.plane.normal,
                    Color::srgba_u8(red, green, blue, alpha),
                );
            }
        }
    }
    let mut made = BTreeMap::new();
    for ((mover, pattern), mesh) in
        groups.into_iter().filter_map(|(group, polygons)| Some((group, polygons.into_mesh()?)))
    {
        let is_clear = pattern == Pattern::Clear;
        let material = made.entry(pattern).or_insert_with(|| {
            materials.add(StandardMaterial {
                base_color_texture: (!is_clear).then(|| images.add(super::textures::image(pattern))),
                perceptual_roughness: if is_clear { 0.3 } else { 0.95 },
                reflectance: 0.2,
                alpha_mode: if is_clear { AlphaMode::Blend } else { AlphaMode::Opaque },
                ..default()
            })
        });
        let mut entity = commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(material.clone())));
        entity.insert_if(NotShadowCaster, || is_clear);
        if let Some(mover) = mover {
            entity.insert(Moving(mover));
        }
    }
}

fn place_movers(live: Res<Live>, mut parts: Query<(&Moving, &mut Transform)>) {
    for (&Moving(id), mut transform) in &mut parts {
        let mover = &live.stage.level.movers[id as usize];
        let shift =
            live.scene.movers.iter().find(|(astir, _)| *astir == id).map_or(mover.resting_shift(), |(_, shift)| *shift);
        transform.set_if_neq(Transform::from_translation((mover.travel * shift).as_vec3()));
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
