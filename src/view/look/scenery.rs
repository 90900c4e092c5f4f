//! The level's brushes, merged into a mesh for each block of the map.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{Coat, Finish, Paints, Shapes, backdrop, trim};
use crate::Stage;
use crate::geometry::{Face, Mask};
use crate::map::looks::{Pattern, look_of};
use crate::map::{Piece, Substance, is_drawn};
use crate::view::Frame;
use crate::view::live::{Live, is_new_level};

/// Blocks that are out of view are not drawn.
const BLOCK_M: f32 = 48.0;

#[derive(Component)]
struct Scenery;

/// Part of the door or lift with this number.
#[derive(Component)]
struct Moving(u32);

/// It keeps its distance from the eye.
#[derive(Component)]
struct SkyDome;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (spawn_level.run_if(is_new_level), place_movers, place_sky).chain().in_set(Frame::Draw));
}

pub fn drawn_faces(stage: &Stage) -> impl Iterator<Item = (&Piece, Face, Coat)> {
    stage.level.space.brushes().iter().zip(&stage.level.pieces).flat_map(|(brush, piece)| {
        brush.faces().into_iter().filter_map(move |face| {
            let texture = match piece.substance {
                // What is invisible in its own game still has to be found here.
                Substance::Ladder { .. } => "{ladder",
                Substance::Teleporter { .. } | Substance::Pad { .. } => "*trigger",
                _ => piece.texture(face.plane.normal),
            };
            let (pattern, [red, green, blue, alpha]) = is_drawn(texture).then(|| look_of(texture))?;
            Some((piece, face, Coat::of([red, green, blue]).patterned(pattern).faint(f32::from(alpha) / 255.0)))
        })
    })
}

/// Whether one other fixed brush covers all of a face.
fn is_buried(stage: &Stage, face: &Face) -> bool {
    let (level, centre) = (&stage.level, face.outline.iter().sum::<glam::DVec3>() / face.outline.len() as f64);
    let off = |corner: glam::DVec3| corner.move_towards(centre, 0.01) + face.plane.normal * 0.01;
    level.space.any_hit(off(centre), off(centre), Mask::SIGHT).is_some_and(|index| {
        let (brush, piece) = (level.space.brush(index), &level.pieces[index]);
        let holds = |point: glam::DVec3| {
            point.clamp(brush.bounds.min, brush.bounds.max) == point
                && brush.oblique_faces().iter().all(|plane| plane.gap_m(point) <= 0.0)
        };
        let is_opaque = piece.mover.is_none() && piece.textures.iter().all(|(_, texture)| is_drawn(texture));
        is_opaque && face.outline.iter().all(|&corner| holds(off(corner)))
    })
}

/// The shapes of the level, by block or mover, and by finish.
#[derive(Default)]
pub struct Blocks(FxHashMap<(Result<IVec2, u32>, Finish), Shapes>);

impl Blocks {
    pub fn at(&mut self, point: Vec3, finish: Finish) -> &mut Shapes {
        self.0.entry((Ok((point.truncate() / BLOCK_M).floor().as_ivec2()), finish)).or_default()
    }
}

fn spawn_level(
    mut commands: Commands,
    (live, paints, mut meshes): (Res<Live>, Res<Paints>, ResMut<Assets<Mesh>>),
    old: Query<Entity, With<Scenery>>,
) {
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    let (stage, mut blocks) = (&*live.stage, Blocks::default());
    for (piece, face, coat) in drawn_faces(stage).filter(|(it, face, _)| it.mover.is_some() || !is_buried(stage, face))
    {
        let finish = if coat.pattern == Pattern::Clear { Finish::Glass } else { Finish::Masonry };
        let shapes = match piece.mover {
            Some(mover) => blocks.0.entry((Err(mover), finish)).or_default(),
            None => blocks.at(face.outline[0].as_vec3(), finish),
        };
        shapes.facing(face.outline.iter().map(|corner| corner.as_vec3()), face.plane.normal.as_vec3(), coat);
    }
    trim::add(stage, &mut blocks);
    let mut spawn = |shapes: Shapes, finish: Finish| {
        let mut entity = commands.spawn((Scenery, Mesh3d(meshes.add(shapes.into_mesh()?)), paints.of(finish)));
        Some(entity.insert_if(NotShadowCaster, || !finish.casts_shadows()).id())
    };
    let movers: Vec<(Entity, u32)> =
        blocks.0.into_iter().filter_map(|((block, finish), shapes)| spawn(shapes, finish).zip(block.err())).collect();
    spawn(backdrop::countryside(stage), Finish::Distant);
    let sky = [spawn(backdrop::dome(), Finish::Sky), spawn(backdrop::clouds(), Finish::Glow)];
    sky.into_iter().flatten().for_each(|entity| _ = commands.entity(entity).insert(SkyDome));
    movers.into_iter().for_each(|(entity, mover)| _ = commands.entity(entity).insert(Moving(mover)));
}

fn place_movers(live: Res<Live>, mut parts: Query<(&Moving, &mut Transform)>) {
    for (&Moving(id), mut transform) in &mut parts {
        let mover = &live.stage.level.movers[id as usize];
        let shift =
            live.scene.movers.iter().find(|(astir, _)| *astir == id).map_or(mover.resting_shift(), |(_, shift)| *shift);
        transform.set_if_neq(Transform::from_translation((mover.travel * shift).as_vec3()));
    }
}

fn place_sky(lens: Res<crate::view::lens::Lens>, mut domes: Query<&mut Transform, With<SkyDome>>) {
    let placed = Transform::from_translation(lens.transform.translation).with_scale(Vec3::splat(backdrop::SKY_M));
    domes.iter_mut().for_each(|mut transform| *transform = placed);
}
