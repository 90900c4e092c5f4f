//! The level's brushes, merged into a mesh for each block of the map.

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use defilade_formats::textures::{Pattern, look_of};
use defilade_nav::collision::Face;
use defilade_nav::level::{BrushInfo, Substance};
use rustc_hash::FxHashMap;

use super::shapes::Dye;
use super::{Canvas, Coat, Finish, Paints, Shapes, backdrop, fittings, interiors, mesh_level, trim};
use crate::game::Frame;
use crate::game::lens::Lens;
use crate::game::live::{Live, is_new_level};
use crate::planning::Stage;
use crate::render::{glows, is_buried, textured_faces};

/// Blocks that are out of view are not drawn.
const BLOCK_M: f32 = 32.0;

#[derive(Component)]
struct Scenery;

/// Part of the door or lift with this number.
#[derive(Component)]
struct Moving(u32);

/// Part of the breakable with this group.
#[derive(Component)]
struct Breakable(u32);

/// Small things about this point, which are drawn only from near by.
#[derive(Component)]
struct Detail(Vec3);

/// It keeps its distance from the eye.
#[derive(Component)]
struct SkyDome;

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (spawn_level.run_if(is_new_level), place_movers, hide_broken, place_sky, show_details)
            .chain()
            .in_set(Frame::Draw),
    );
}

pub fn drawn_faces(stage: &Stage) -> impl Iterator<Item = (&BrushInfo, Face, Coat)> {
    let is_modelled =
        |info: &BrushInfo| info.mover.is_none() && (info.substance == Substance::Pane || fittings::is_replaced(info));
    let brushes = stage.level.space.brushes().iter().zip(&stage.level.brush_infos);
    brushes.filter(move |(_, info)| !is_modelled(info)).flat_map(|(brush, piece)| {
        textured_faces(brush, piece).map(move |(face, texture)| {
            let (pattern, [red, green, blue, alpha]) = look_of(texture);
            let coat = Coat::of([red, green, blue]).patterned(pattern).faint(f32::from(alpha) / 255.0);
            (piece, face, Coat { dye: if glows(texture) { Dye::Glow } else { Dye::None }, ..coat })
        })
    })
}

/// Whether it is small and has something over it, as stairs and the insides of sills have.
fn is_detail(stage: &Stage, face: &Face) -> bool {
    let bounds = defilade_nav::collision::Bounds::around(face.outline.iter().copied());
    let before = bounds.centre() + face.plane.normal * 0.05;
    let is_under = |aside: glam::DVec2| !stage.has_line_of_sight(before, before + (4.0 * aside).extend(4.0));
    bounds.size().length() < 2.0 && glam::DVec2::AXES.into_iter().flat_map(|axis| [axis, -axis]).all(is_under)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Block(IVec2),
    Detail(IVec2),
    Mover(u32),
    Breakable(u32),
}

#[derive(Default)]
pub struct Blocks(FxHashMap<(Part, Finish), Shapes>);

pub fn block_of(point: Vec3) -> IVec2 {
    (point.truncate() / BLOCK_M).floor().as_ivec2()
}

impl Blocks {
    pub fn at(&mut self, point: Vec3, finish: Finish) -> &mut Shapes {
        self.0.entry((Part::Block(block_of(point)), finish)).or_default()
    }

    pub fn detail_at(&mut self, point: Vec3) -> &mut Shapes {
        self.0.entry((Part::Detail(block_of(point)), Finish::Masonry)).or_default()
    }
}

fn add_brushes(stage: &Stage, blocks: &mut Blocks) {
    for (piece, face, coat) in drawn_faces(stage).filter(|(it, face, _)| it.mover.is_some() || !is_buried(stage, face))
    {
        let finish = if coat.pattern == Pattern::Clear { Finish::Glass } else { Finish::Masonry };
        let part = match (piece.mover, piece.substance, block_of(face.outline[0].as_vec3())) {
            (Some(mover), ..) => Part::Mover(mover),
            (_, Substance::Breakable { group, .. }, _) => Part::Breakable(group),
            (.., block) if is_detail(stage, &face) => Part::Detail(block),
            (.., block) => Part::Block(block),
        };
        let shapes = blocks.0.entry((part, finish)).or_default();
        shapes.facing(face.outline.iter().map(|corner| corner.as_vec3()), face.plane.normal.as_vec3(), coat);
    }
    trim::add(stage, blocks);
    for (brush, info) in stage.level.space.brushes().iter().zip(&stage.level.brush_infos) {
        if fittings::has_model(info) && info.mover.is_none() && !interiors::is_sheltered(stage, &brush.bounds) {
            fittings::draw_model(brush, info, blocks.detail_at(brush.bounds.centre().as_vec3()));
        }
    }
}

fn spawn_level(
    mut commands: Commands,
    (live, paints, mut meshes): (Res<Live>, Res<Paints>, ResMut<Assets<Mesh>>),
    old: Query<Entity, With<Scenery>>,
) {
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    let (stage, mut blocks) = (&*live.stage, Blocks::default());
    match &stage.model {
        Some(model) => mesh_level::add(model, &mut blocks),
        None => add_brushes(stage, &mut blocks),
    }
    let mut spawn = |shapes: Shapes, finish: Finish| {
        let mut entity = commands.spawn((Scenery, Mesh3d(meshes.add(shapes.into_mesh()?)), paints.of(finish)));
        Some(entity.insert_if(NotShadowCaster, || !finish.casts_shadows()).id())
    };
    let parts: Vec<(Entity, Part)> =
        blocks.0.into_iter().filter_map(|((part, finish), shapes)| Some((spawn(shapes, finish)?, part))).collect();
    spawn(backdrop::countryside(stage), Finish::Distant);
    let sky = [spawn(backdrop::dome(), Finish::Sky), spawn(backdrop::clouds(), Finish::Cloud)];
    sky.into_iter().flatten().for_each(|entity| _ = commands.entity(entity).insert(SkyDome));
    let middle_z = stage.level.space.bounds().centre().z as f32;
    for (entity, part) in parts {
        match part {
            Part::Mover(mover) => _ = commands.entity(entity).insert(Moving(mover)),
            Part::Detail(block) => {
                _ = commands.entity(entity).insert(Detail(((block.as_vec2() + 0.5) * BLOCK_M).extend(middle_z)))
            }
            Part::Breakable(group) => _ = commands.entity(entity).insert(Breakable(group)),
            Part::Block(_) => {}
        }
    }
}

fn show_details(lens: Res<Lens>, canvas: Res<Canvas>, mut details: Query<(&Detail, &mut Visibility)>) {
    for (Detail(centre), mut visibility) in &mut details {
        let eye = lens.transform.translation;
        let nearest = eye.clamp(*centre - BLOCK_M / 2.0, *centre + BLOCK_M / 2.0);
        let is_shown = 0.5 / lens.half_m(nearest.distance(eye)) > canvas.quality.min_detail();
        visibility.set_if_neq(if is_shown { Visibility::Inherited } else { Visibility::Hidden });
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

fn hide_broken(live: Res<Live>, mut parts: Query<(&Breakable, &mut Visibility)>) {
    for (&Breakable(own), mut visibility) in &mut parts {
        let mut broken = live.scene.broken_panes.iter().filter_map(|&it| live.stage.level.brush_infos.get(it as usize));
        let is_gone = broken.any(|info| matches!(info.substance, Substance::Breakable { group, .. } if group == own));
        visibility.set_if_neq(if is_gone { Visibility::Hidden } else { Visibility::Inherited });
    }
}

fn place_sky(lens: Res<Lens>, mut domes: Query<&mut Transform, With<SkyDome>>) {
    let placed = Transform::from_translation(lens.transform.translation).with_scale(Vec3::splat(backdrop::SKY_M));
    domes.iter_mut().for_each(|mut transform| *transform = placed);
}
