//! Flashes, tracers, dust, blasts and smoke. Each is a function of its age by the match's clock, so a paused or
//! rewound match shows them as they were.

use std::f32::consts::TAU;

use bevy::prelude::*;
use defilade_nav::level::MapEntity;

use super::models::{Model, Models};
use super::{Coat, Rgb, Shapes, Strides, chance, scatter};
use crate::game::Frame;
use crate::game::camera::Viewpoint;
use crate::game::lens::Lens;
use crate::game::live::{Live, is_new_level};
use crate::replay::recording::Mark;

const DUST_S: f32 = 0.7;
const BLAST_S: f32 = 2.6;
const MAX_SCARS: usize = 160;
const FIRE: Rgb = [255, 214, 110];

/// Where bullets and blasts have left a mark, and at which tick.
#[derive(Default)]
struct Scars(std::collections::VecDeque<(u64, Transform)>);

/// The foot and size of each fire in the level.
#[derive(Resource, Default)]
struct Fires(Vec<(Vec3, f32)>);

pub fn plugin(app: &mut App) {
    app.init_resource::<Fires>();
    app.add_systems(
        Update,
        (draw_effects, draw_scars, draw_smoke, (find_fires.run_if(is_new_level), draw_fires).chain())
            .in_set(Frame::Draw),
    );
}

/// A star across X, and blades along it.
pub fn flash(coat: Coat) -> Shapes {
    let mut shapes = Shapes::default();
    for point in 0..5 {
        let way = |turn: f32| Vec2::from_angle(TAU * (point as f32 + turn) / 5.0).extend(0.0).zxy();
        shapes.polygon(&[Vec3::ZERO, way(-0.5) * 0.3, way(0.0), way(0.5) * 0.3], coat);
        shapes.polygon(&[Vec3::ZERO, way(0.0) * 0.4 + Vec3::X * 0.6, Vec3::X * 2.4], coat);
    }
    shapes
}

pub fn put_flash(models: &mut Models, muzzle: Transform, seed: u64) {
    let spun = Transform::from_rotation(Quat::from_rotation_x(TAU * chance(seed, 0)));
    models.put_faint(Model::Flash, muzzle * spun.with_scale(Vec3::splat(0.16)), [255, 170, 60], 0.75);
    models.put(Model::Flash, muzzle * spun.with_scale(Vec3::splat(0.085)), [255, 246, 210]);
}

/// The shader takes a puff's own shape from the way that it is turned.
fn ball(at: Vec3, radius_m: f32, seed: u64, index: usize) -> Transform {
    // A puff fades towards its rim, so it is drawn larger than it looks.
    const RIM: f32 = 1.6;
    let turn = Quat::from_scaled_axis(3.0 * scatter(seed, index + 50));
    Transform::from_translation(at).with_rotation(turn).with_scale(Vec3::splat(RIM * radius_m.max(0.001)))
}

fn put_dust(models: &mut Models, (at, normal): (Vec3, Vec3), age_s: f32, tint: Rgb, seed: u64) {
    let (share, spread) = (age_s / DUST_S, (age_s / DUST_S).sqrt());
    for index in (0..3).filter(|_| share < 1.0) {
        let way = normal * (0.12 + 0.16 * index as f32) + 0.14 * scatter(seed, index);
        let puff = ball(at + way * spread, 0.03 + 0.11 * spread, seed, index);
        models.put_faint(Model::Puff, puff, tint, 0.75 * (1.0 - share));
    }
}

fn put_blast(models: &mut Models, at: Vec3, radius_m: f32, age_s: f32, seed: u64) {
    const FIRE_S: f32 = 0.4;
    let (spread, size_m) = (1.0 - libm::expf(-9.0 * age_s), 0.26 * radius_m);
    for index in 0..12 {
        let (luck, way) = (chance(seed, index), scatter(seed, index) * Vec3::new(1.0, 1.0, 0.5) + Vec3::Z * 0.55);
        let centre = at + way * size_m * spread;
        if age_s < FIRE_S {
            let (heat, fire) =
                (1.0 - age_s / FIRE_S, ball(centre, size_m * (0.25 + 0.35 * luck) * spread, seed, index));
            models.put_faint(
                Model::Fireball,
                fire,
                [255, (90.0 + 160.0 * heat * luck) as u8, 40],
                (2.0 * heat).min(1.0),
            );
        }
        let smoke = ball(
            centre + Vec3::Z * age_s * (0.4 + luck),
            size_m * (0.2 + 0.2 * luck) * (spread + 0.4 * age_s),
            seed,
            index + 12,
        );
        let grey = (70.0 + 30.0 * luck + 30.0 * age_s) as u8;
        models.put_faint(Model::Puff, smoke, [grey; 3], 0.85 * (1.0 - age_s / BLAST_S) * (age_s / 0.15).min(1.0));
    }
}

fn draw_effects(
    (live, lens, strides, viewpoint): (Res<Live>, Res<Lens>, Res<Strides>, Res<Viewpoint>),
    mut models: ResMut<Models>,
) {
    let seed_of = |at: glam::DVec3| (at.element_sum() * 1000.0) as i64 as u64;
    for (age_s, mark) in live.recent_within(BLAST_S) {
        match *mark {
            Mark::Shot { by } if age_s < live.flash_s() && (by != live.followed || *viewpoint != Viewpoint::Player) => {
                let Some(pose) = live.pose(by) else { continue };
                let ahead = Transform::from_xyz(0.8, -0.1, pose.height_m as f32 - 0.25).with_scale(Vec3::splat(2.5));
                let muzzle = strides.0[by.index()].muzzle.unwrap_or(super::figures::frame_of(&pose) * ahead);
                if super::figures::weapon_of(&live, &pose).is_some_and(|kind| !kind.is_thrown()) {
                    put_flash(&mut models, muzzle, live.tick);
                }
            }
            Mark::Flight { from, to } if age_s < live.flash_s() => {
                let (eye, to) = (lens.transform.translation, to.as_vec3());
                // A streak that began at the eye would fill the view.
                let from = from.as_vec3().move_towards(to, (4.0 - from.as_vec3().distance(eye)).max(0.8));
                let ((way, length_m), width_m) =
                    ((to - from).normalize_and_length(), 0.006 + 0.0005 * to.distance(eye));
                if length_m > 0.1 {
                    let streak = Transform::from_translation(from).with_rotation(Quat::from_rotation_arc(Vec3::Z, way));
                    models.put_faint(
                        Model::Streak,
                        streak.with_scale(Vec3::new(width_m, width_m, length_m)),
                        FIRE,
                        0.85,
                    );
                }
            }
            Mark::Impact { at, normal } => {
                put_dust(&mut models, (at.as_vec3(), normal.as_vec3()), age_s, [226, 214, 192], seed_of(at));
            }
            Mark::Hit { at, target, .. } if target != live.followed || *viewpoint != Viewpoint::Player => {
                put_dust(&mut models, (at.as_vec3(), Vec3::Z * 0.3), 1.6 * age_s, [170, 30, 28], seed_of(at));
            }
            Mark::Blast { at, radius_m } => put_blast(&mut models, at.as_vec3(), radius_m as f32, age_s, seed_of(at)),
            _ => {}
        }
    }
}

fn draw_scars(live: Res<Live>, mut models: ResMut<Models>, mut scars: Local<Scars>) {
    let first_fresh = live.fresh().next().map_or(live.tick + 1, |(tick, _)| *tick);
    scars.0.retain(|(tick, _)| *tick < first_fresh);
    for (tick, mark) in live.fresh() {
        let (at, normal, radius_m) = match *mark {
            Mark::Impact { at, normal } => (at.as_vec3(), normal.as_vec3(), 0.06),
            Mark::Blast { at, radius_m } if radius_m > 0.0 => match live.stage.snap(at) {
                Some(floor) => (floor.feet.as_vec3(), Vec3::Z, 0.2 * radius_m as f32),
                None => continue,
            },
            _ => continue,
        };
        let scar = Transform::from_translation(at + normal * 0.012).with_scale(Vec3::splat(radius_m));
        scars.0.push_back((*tick, scar.with_rotation(Quat::from_rotation_arc(Vec3::Z, normal))));
    }
    let excess = scars.0.len().saturating_sub(MAX_SCARS);
    scars.0.drain(..excess);
    scars.0.iter().for_each(|&(_, scar)| models.put(Model::Halo, scar, [14, 12, 10]));
}

/// Puffs spread evenly through the cloud's sphere, and one in its middle.
fn draw_smoke(live: Res<Live>, lens: Res<Lens>, mut models: ResMut<Models>) {
    const PUFFS: usize = 16;
    for &(centre, radius_m) in &live.scene.clouds {
        // From within, most puffs are behind the eye, so one more is held before it.
        let depth = 1.0 - lens.transform.translation.distance(centre.as_vec3()) / radius_m as f32;
        if depth > 0.0 {
            let veil = ball(lens.transform * Vec3::NEG_Z, 2.5, 1, 0);
            models.put_faint(Model::Puff, veil, [220; 3], (4.0 * depth).min(1.0));
        }
        for index in 0..PUFFS {
            let (up, luck) = (1.0 - 1.2 * index as f32 / PUFFS as f32, chance(1, index));
            let turn_rad = 2.4 * index as f32 + 0.06 * live.age_s(0) * (luck - 0.3);
            let out = (Vec2::from_angle(turn_rad) * (1.0 - up * up).sqrt()).extend(up);
            let (offset, size) = if index == 0 { (Vec3::ZERO, 0.75) } else { (out * 0.66, 0.3 + 0.16 * luck) };
            let puff = ball(centre.as_vec3() + offset * radius_m as f32, size * radius_m as f32, 1, index);
            models.put_faint(Model::Puff, puff, [(214.0 + 24.0 * luck) as u8; 3], if index == 0 { 1.0 } else { 0.88 });
        }
    }
}

/// Flames at `env_fire` and at Quake's torches. Their smoke is thin, since it hides nothing from the bots.
fn draw_fires(live: Res<Live>, lens: Res<Lens>, mut models: ResMut<Models>, fires: Res<Fires>) {
    for (seed, &(foot, size_m)) in (0..).zip(&fires.0) {
        let Some(share) = lens.share_of_view(foot, size_m, 12.0 * size_m).filter(|&share| share > 0.004) else {
            continue;
        };
        // Each puff's life runs from 0 to 1, and then it starts again elsewhere.
        let lives = |count: usize, life_s: f32| {
            let time = live.age_s(0) / life_s;
            (0..count)
                .map(move |index| time + index as f32 / count as f32)
                .enumerate()
                .map(move |(index, age)| (age.fract(), index + count * age as usize))
        };
        for (life, draw) in lives(if share > 0.02 { 12 } else { 5 }, 0.9) {
            let at =
                foot + (0.4 * scatter(seed, draw).with_z(0.0) * (1.0 - life) + Vec3::Z * (0.15 + 1.2 * life)) * size_m;
            let tint = [255, (215.0 - 150.0 * life) as u8, (90.0 - 80.0 * life) as u8];
            models.put_faint(
                Model::Fireball,
                ball(at, 0.36 * size_m * (1.0 - 0.75 * life), seed, draw),
                tint,
                (8.0 * life).min(1.0),
            );
        }
        if size_m >= 0.5 {
            models.put(
                Model::Halo,
                Transform::from_translation(foot + Vec3::Z * 0.02).with_scale(Vec3::splat(2.2 * size_m)),
                [14, 12, 10],
            );
            for (life, draw) in lives(12, 7.0) {
                let at = foot
                    + (Vec3::new(2.5 * life * life, life * life, 1.2 + 9.0 * life) + 0.5 * life * scatter(seed, draw))
                        * size_m;
                let opacity = 0.6 * (8.0 * life).min(1.0) * (1.0 - life);
                models.put_faint(
                    Model::Puff,
                    ball(at, (0.35 + 1.3 * life) * size_m, seed, draw),
                    [(50.0 + 70.0 * life) as u8; 3],
                    opacity,
                );
            }
        }
    }
}

fn find_fires(live: Res<Live>, mut fires: ResMut<Fires>) {
    let size_m = |entity: &MapEntity| match entity.classname.as_str() {
        "env_fire" => Some(
            entity
                .get("size_m")
                .and_then(|size| size.parse().ok())
                .filter(|size| (0.05..=10.0).contains(size))
                .unwrap_or(1.0),
        ),
        name => (name.starts_with("light_flame") || name.starts_with("light_torch")).then_some(0.3),
    };
    fires.0 = live.stage.level.entities.iter().filter_map(|it| Some((it.origin.as_vec3(), size_m(it)?))).collect();
}
