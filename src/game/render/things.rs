//! Props, obstacles, grenades, items, and the rings of objectives.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use defilade_nav::level::PropKind;
use defilade_nav::mesh::Obstacle;

use super::models::{Model, Models};
use super::weapons::Kind;
use super::{Coat, Shapes, team_colour};
use crate::game::Frame;
use crate::game::live::Live;
use crate::replay::recording::Thing;

const DARK: Coat = Coat::of([38, 42, 48]);
const WHITE: Coat = Coat::of([236, 234, 226]);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (draw_things, draw_rings).in_set(Frame::Draw));
}

fn crate_of(shapes: &mut Shapes, side_m: f32) {
    shapes.block([0.0; 3], [side_m - 0.04; 3], Coat::of([200, 158, 100]));
    let (edge_m, batten) = (side_m / 2.0 - 0.035, Coat::of([156, 114, 68]));
    for (a, b) in [(-edge_m, -edge_m), (-edge_m, edge_m), (edge_m, -edge_m), (edge_m, edge_m)] {
        shapes.block([0.0, a, b], [side_m, 0.07, 0.07], batten);
        shapes.block([a, 0.0, b], [0.07, side_m, 0.07], batten);
        shapes.block([a, b, 0.0], [0.07, 0.07, side_m], batten);
    }
}

/// It fills its obstacle's box but for the gap between the wheels, and faces +X.
fn van(shapes: &mut Shapes) {
    let (long, wide) = (Obstacle::VEHICLE_M.as_vec2() / 2.0).into();
    shapes.lathe(4, &[[-0.72, 0.0, long, wide], [0.2, 0.0, long, wide], [1.0, -0.2, long - 0.2, wide - 0.06]], WHITE);
    shapes.lathe(4, &[[0.28, 1.65, 0.63, wide], [0.82, 1.53, 0.48, wide - 0.03]], Coat::of([52, 78, 100]));
    shapes.block([-0.4, 0.0, -0.05], [3.6, 2.0 * wide + 0.02, 0.2], Coat::of([190, 70, 56]));
    shapes.block([0.0, 0.0, -0.6], [2.0 * long + 0.08, 2.0 * wide - 0.1, 0.18], DARK);
    for x in [-1.4, 1.4] {
        shapes.rod([-1.0, 1.0].map(|side| Vec3::new(x, side * (wide + 0.02), -0.65)), 0.35, DARK);
        shapes.rod([-1.0, 1.0].map(|side| Vec3::new(x, side * (wide + 0.03), -0.65)), 0.17, WHITE);
    }
}

/// Courses of two bags, each course shifted by half a bag. Like every obstacle it is placed by the middle of a tall one.
fn sandbags(shapes: &mut Shapes) {
    const COURSES: u8 = 6;
    let (high, thick) = (Obstacle::SANDBAGS_M as f32 / f32::from(COURSES), Obstacle::THICKNESS_M as f32);
    for (course, bag) in (0..COURSES).flat_map(|course| [(course, 0), (course, 1)]) {
        let x = f32::from(bag) * 0.5 - 0.33 + 0.16 * f32::from(course % 2);
        let z = (f32::from(course) + 0.5) * high - Obstacle::HEIGHT_M as f32 / 2.0;
        let shade = 10 * ((course + bag) % 3);
        let coat = Coat::of([158 + shade, 140 + shade, 100 + shade]);
        let rings = [(-0.55, 0.8), (-0.2, 1.0), (0.2, 1.0), (0.55, 0.8)]
            .map(|(up, girth)| [up * high, 0.0, 0.27 * girth, 0.56 * thick * girth]);
        shapes.lathe_in(Transform::from_xyz(x, 0.0, z), 8, &rings, coat);
    }
}

pub fn shapes(thing: Thing) -> Shapes {
    let (mut shapes, on_its_side) = (Shapes::default(), Transform::from_rotation(Quat::from_rotation_x(FRAC_PI_2)));
    match thing {
        Thing::Crate => crate_of(&mut shapes, 2.0 * PropKind::Crate.half_size_m().0 as f32),
        Thing::Barrel => {
            let (radius, half) = PropKind::Barrel.half_size_m();
            let (radius, half) = (radius as f32, half as f32);
            let tube = |low, high, radius| [[low, 0.0, radius, radius], [high, 0.0, radius, radius]];
            shapes.lathe_in(on_its_side, 10, &tube(-half, half, radius - 0.015), Coat::of([60, 128, 120]));
            for z in [-0.43, -0.15, 0.15, 0.43] {
                shapes.lathe_in(on_its_side, 10, &tube(z - 0.018, z + 0.018, radius), Coat::of([44, 92, 88]));
            }
        }
        Thing::Grenade => {
            shapes.append(&Kind::Frag.shapes(), Transform::from_xyz(0.0, 0.0, -0.07).with_scale(Vec3::splat(1.6)))
        }
        Thing::Weapon => shapes.append(&Kind::Rifle.shapes(), on_its_side.with_translation(Vec3::NEG_X * 0.2)),
        Thing::Ammo => {
            shapes.block([0.0; 3], [0.3, 0.16, 0.16], Coat::of([92, 108, 62]));
            shapes.block([0.0; 3], [0.07, 0.165, 0.165], Coat::of([236, 200, 70]));
        }
        Thing::FirstAid => {
            shapes.block([0.0; 3], [0.3, 0.24, 0.14], Coat::of([40, 150, 96]));
            [[0.17, 0.055, 0.145], [0.055, 0.17, 0.145]].into_iter().for_each(|bar| shapes.block([0.0; 3], bar, WHITE));
        }
        Thing::Armour => shapes.block([0.0; 3], [0.45, 0.38, 0.12], Coat::of([44, 56, 76])),
        Thing::Trophy => {
            shapes.block([0.0; 3], [0.45, 0.16, 0.34], Coat::of([255, 200, 40]));
            shapes.block([0.0, 0.0, 0.2], [0.16, 0.03, 0.05], DARK);
        }
        Thing::Panel => {
            let (thick, high) = (Obstacle::THICKNESS_M as f32, Obstacle::HEIGHT_M as f32);
            shapes.block([0.0; 3], [1.0, thick - 0.02, high], Coat::of([176, 174, 166]));
            shapes.block([-0.25, 0.0, 0.45], [0.5, thick, 0.3], Coat::of([204, 62, 48]));
            shapes.block([0.25, 0.0, 0.45], [0.5, thick, 0.3], WHITE);
        }
        Thing::Vehicle => van(&mut shapes),
        Thing::Sandbags => sandbags(&mut shapes),
    }
    shapes
}

fn draw_things(live: Res<Live>, mut models: ResMut<Models>) {
    for (thing, centre, rotation) in live.things() {
        models.put(Model::Thing(thing), Transform::from_translation(centre).with_rotation(rotation), [255; 3]);
    }
}

/// A dashed ring of light round each place that still counts.
fn draw_rings(live: Res<Live>, mut models: ResMut<Models>) {
    for (team, centre, radius_m) in live.open_spots() {
        let dashes = (radius_m * 5.0).clamp(12.0, 200.0) as usize;
        let on_ring = |dash: f32| {
            centre.as_vec3() + (Vec2::from_angle(TAU * dash / dashes as f32) * radius_m as f32).extend(0.35)
        };
        for dash in (0..dashes).map(|dash| dash as f32) {
            let (from, to) = (on_ring(dash), on_ring(dash + 0.7));
            let scale = Vec3::new(0.02, 0.02, from.distance(to));
            let dash = Transform::from_translation(from).looking_at(to, Vec3::Z).with_scale(scale);
            models.put_faint(Model::Streak, dash, team_colour(team), 0.8);
        }
    }
}
