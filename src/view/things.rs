//! Props, grenades, items, smoke, and the rings of objectives.

use std::collections::BTreeMap;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;

use super::Frame;
use super::figures::GUNMETAL;
use super::live::Live;
use super::workshop::{Workshop, shown_if, team_colour};
use crate::Obstacle;
use crate::scenario::recording::Thing;
use crate::sim::PropKind;

/// A cloud is drawn as this many puffs.
const PUFFS: usize = 14;

/// The entities that have been made for each kind of thing, or with `None` for puffs of smoke. Spare ones are hidden.
#[derive(Default)]
struct Pools(BTreeMap<Option<Thing>, Pool>);

struct Pool {
    look: super::workshop::Look,
    entities: Vec<Entity>,
    used: usize,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (place_things, draw_objectives).in_set(Frame::Draw));
}

fn shape(kind: Option<Thing>) -> (Mesh, Color) {
    let [(crate_m, _), (barrel_m, half_height_m)] = [PropKind::Crate, PropKind::Barrel].map(PropKind::half_size_m);
    match kind {
        Some(Thing::Crate) => (Cuboid::from_length(2.0 * crate_m).into(), Color::srgb(0.76, 0.58, 0.33)),
        Some(Thing::Barrel) => (Cylinder::new(barrel_m, 2.0 * half_height_m).into(), Color::srgb(0.2, 0.45, 0.42)),
        Some(Thing::Grenade) => (Sphere::new(0.07).into(), Color::srgb(0.2, 0.3, 0.1)),
        Some(Thing::Weapon) => (Cuboid::new(0.7, 0.1, 0.08).into(), GUNMETAL),
        Some(Thing::Ammo) => (Cuboid::new(0.24, 0.14, 0.14).into(), Color::srgb(0.36, 0.42, 0.2)),
        Some(Thing::FirstAid) => (Cuboid::new(0.26, 0.2, 0.12).into(), Color::srgb(0.95, 0.95, 0.95)),
        Some(Thing::Armour) => (Cuboid::new(0.45, 0.38, 0.12).into(), Color::srgb(0.25, 0.32, 0.45)),
        Some(Thing::Trophy) => (Cuboid::new(0.4, 0.25, 0.5).into(), Color::srgb(1.0, 0.8, 0.1)),
        Some(Thing::Panel) => (
            Cuboid::new(1.0, Obstacle::THICKNESS_M as f32, Obstacle::HEIGHT_M as f32).into(),
            Color::srgb(0.75, 0.2, 0.15),
        ),
        Some(Thing::Vehicle) => (van(), Color::WHITE),
        None => (Sphere::new(1.0).mesh().uv(12, 8), Color::srgba(0.85, 0.86, 0.87, 0.88)),
    }
}

/// It fills its obstacle's box but for the gap between the wheels, and faces +X.
fn van() -> Mesh {
    let (length_m, width_m) = Obstacle::VEHICLE_M.as_vec2().into();
    let part = |size: [f32; 3], centre: [f32; 3], colour: [f32; 4]| {
        let mesh = Mesh::from(Cuboid::from_size(size.into())).translated_by(centre.into());
        let colours = vec![colour; mesh.count_vertices()];
        mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colours)
    };
    let mut van = part([length_m, width_m - 0.04, 1.75], [0.0, 0.0, 0.125], [0.8, 0.8, 0.75, 1.0]);
    let cab = part([1.1, width_m, 0.55], [length_m / 2.0 - 0.54, 0.0, 0.5], [0.03, 0.06, 0.1, 1.0]);
    let wheels = [-1.4, 1.4].map(|x| part([0.7, width_m, 0.7], [x, 0.0, -0.65], [0.01, 0.01, 0.01, 1.0]));
    wheels.iter().chain([&cab]).for_each(|other| van.merge(other).expect("the parts have the same attributes"));
    van
}

/// Puffs spread evenly through a sphere, and one in its middle.
fn puffs(centre: Vec3, radius_m: f32) -> impl Iterator<Item = Transform> {
    (0..PUFFS).map(move |index| {
        let up = 1.0 - 1.4 * index as f32 / PUFFS as f32;
        let out = (Vec2::from_angle(2.4 * index as f32) * (1.0 - up * up).sqrt()).extend(up);
        let (offset, size) =
            if index == 0 { (Vec3::ZERO, 0.75) } else { (out * 0.55, 0.42 + 0.03 * (index % 3) as f32) };
        Transform::from_translation(centre + offset * radius_m).with_scale(Vec3::splat(size * radius_m.max(0.01)))
    })
}

fn place_things(
    live: Res<Live>,
    mut shop: Workshop,
    mut pools: Local<Pools>,
    mut placed: Query<(&mut Transform, &mut Visibility)>,
) {
    let things = live.scene.things.iter().map(|&(thing, centre, rotation)| {
        (Some(thing), Transform::from_translation(centre.as_vec3()).with_rotation(rotation))
    });
    let smoke = live.scene.clouds.iter().flat_map(|&(centre, radius_m)| puffs(centre.as_vec3(), radius_m as f32));
    for (kind, transform) in things.chain(smoke.map(|puff| (None, puff))) {
        let pool = pools.0.entry(kind).or_insert_with(|| {
            let (mesh, colour) = shape(kind);
            Pool { look: shop.look(mesh, colour), entities: Vec::new(), used: 0 }
        });
        match pool.entities.get(pool.used).and_then(|&entity| placed.get_mut(entity).ok()) {
            Some((mut current, _)) => _ = current.set_if_neq(transform),
            None => pool.entities.push(
                shop.commands.spawn((pool.look.clone(), transform)).insert_if(NotShadowCaster, || kind.is_none()).id(),
            ),
        }
        pool.used += 1;
    }
    for pool in pools.0.values_mut() {
        let used = std::mem::take(&mut pool.used);
        for (index, &entity) in pool.entities.iter().enumerate() {
            if let Ok((_, mut visibility)) = placed.get_mut(entity) {
                visibility.set_if_neq(shown_if(index < used));
            }
        }
    }
}

fn draw_objectives(live: Res<Live>, mut gizmos: Gizmos) {
    for &(team, centre, radius_m) in &live.cast.spots {
        for height_m in [0.05, 0.35, 0.65] {
            let ring = Isometry3d::from_translation(centre.as_vec3() + Vec3::Z * height_m);
            gizmos.circle(ring, radius_m as f32, team_colour(team)).resolution(48);
        }
    }
}
