//! Window panes: whole, broken, and flying apart.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use defilade_nav::collision::{Brush, Face, GRAVITY_MPS2};
use defilade_nav::level::Substance;
use rustc_hash::FxHashMap;

use super::models::{Model, Models};
use super::scenery::block_of;
use super::{Coat, Finish, Paints, Shapes, chance, scatter};
use crate::game::Frame;
use crate::game::live::{Live, is_new_level};
use crate::replay::recording::Mark;

const GLASS: Coat = Coat::of([170, 205, 220]).faint(0.16);
const BARS: Coat = Coat::of([236, 232, 222]);
const FALL_S: f32 = 0.9;

#[derive(Resource, Default)]
struct Panes {
    /// Each block's panes, and the entity that draws them.
    blocks: FxHashMap<IVec2, (Vec<u32>, Option<Entity>)>,
    /// The broken ones as they are drawn; `None` before the first time.
    broken: Option<Vec<u32>>,
}

pub fn plugin(app: &mut App) {
    let systems = (find.run_if(is_new_level), redraw, draw_shards).chain();
    app.init_resource::<Panes>().add_systems(Update, systems.in_set(Frame::Draw));
}

fn find(mut commands: Commands, live: Res<Live>, mut panes: ResMut<Panes>) {
    let old = std::mem::take(&mut *panes);
    old.blocks.into_values().filter_map(|(_, entity)| entity).for_each(|entity| commands.entity(entity).despawn());
    let level = &live.stage.level;
    for (index, (brush, info)) in (0..).zip(level.space.brushes().iter().zip(&level.brush_infos)) {
        if info.substance == Substance::Pane && info.mover.is_none() {
            panes.blocks.entry(block_of(brush.bounds.centre().as_vec3())).or_default().0.push(index);
        }
    }
}

fn draw(brush: &Brush, is_broken: bool, shapes: &mut Shapes) {
    let depth_m = |face: &Face| -face.plane.gap_m(brush.bounds.centre());
    let faces = brush.faces();
    let half_thickness_m = faces.iter().map(depth_m).fold(f64::MAX, f64::min).max(0.005);
    for face in faces.iter().filter(|face| depth_m(face) < 3.0 * half_thickness_m) {
        let corners: Vec<Vec3> = face.outline.iter().map(|corner| corner.as_vec3()).collect();
        let (normal, centre) = (face.plane.normal.as_vec3(), corners.iter().sum::<Vec3>() / corners.len() as f32);
        if !is_broken {
            shapes.facing(corners.iter().copied(), normal, GLASS);
        }
        for (index, (&a, &b)) in corners.iter().zip(corners.iter().cycle().skip(1)).enumerate() {
            let (middle, half) = (a.midpoint(b) + normal * 0.004, (b - a).normalize() * 0.022);
            if is_broken {
                let luck = chance(a.z.to_bits().into(), index);
                shapes.facing(
                    [a, a.lerp(b, 0.5 + 0.4 * luck), a.lerp(b, 0.15).lerp(centre, 0.2 + 0.3 * luck)],
                    normal,
                    GLASS.faint(0.45),
                );
            } else if index < 2 {
                let opposite = 2.0 * (centre + normal * 0.004) - middle;
                shapes.facing([middle - half, middle + half, opposite + half, opposite - half], normal, BARS);
            }
        }
    }
}

fn redraw(
    mut commands: Commands,
    (live, paints): (Res<Live>, Res<Paints>),
    (mut panes, mut meshes): (ResMut<Panes>, ResMut<Assets<Mesh>>),
) {
    let now = &live.scene.broken_panes;
    if panes.broken.as_ref() == Some(now) {
        return;
    }
    let before = panes.broken.replace(now.clone());
    let has_changed = |pane: &u32| before.as_ref().is_none_or(|before| before.contains(pane) != now.contains(pane));
    for (own, entity) in panes.blocks.values_mut().filter(|(own, _)| own.iter().any(has_changed)) {
        let mut shapes = Shapes::default();
        own.iter().for_each(|pane| draw(live.stage.level.space.brush(*pane as usize), now.contains(pane), &mut shapes));
        entity.take().into_iter().for_each(|old| commands.entity(old).despawn());
        let bundle = |mesh| (Mesh3d(meshes.add(mesh)), paints.of(Finish::Glass), NotShadowCaster);
        *entity = shapes.into_mesh().map(bundle).map(|bundle| commands.spawn(bundle).id());
    }
}

fn draw_shards(live: Res<Live>, mut models: ResMut<Models>) {
    for (age_s, mark) in live.recent_within(FALL_S) {
        let Mark::Shattered { pane } = *mark else { continue };
        let Some(brush) = live.stage.level.space.brushes().get(pane as usize) else { continue };
        let (centre, half, seed) = (brush.bounds.centre().as_vec3(), brush.bounds.size().as_vec3() / 2.0, pane.into());
        for index in 0..24 {
            let flight = 1.2 * scatter(seed, index + 30) * age_s - Vec3::Z * GRAVITY_MPS2 as f32 / 2.0 * age_s * age_s;
            let shard = Transform::from_translation(centre + 0.8 * half * scatter(seed, index) + flight)
                .with_rotation(Quat::from_scaled_axis(scatter(seed, index + 60) * (2.0 + 9.0 * age_s)))
                .with_scale(Vec3::new(0.07, 0.035, 0.003));
            models.put(Model::Chip, shard, [206, 232, 242]);
        }
    }
}
