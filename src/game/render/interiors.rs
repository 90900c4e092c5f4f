//! Furniture and fittings under roofs. A town has too many to draw at once, so each cell's are made when the camera nears it.
//! Further off, plain boxes stand in for furniture, since it is still cover.

use bevy::prelude::*;
use defilade_formats::textures::look_of;
use defilade_nav::collision::{Bounds, Mask};
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::lighting::Lamps;
use super::{Canvas, Coat, Finish, Paints, Shapes, fittings};
use crate::game::Frame;
use crate::game::lens::Lens;
use crate::game::live::{Live, is_new_level};
use crate::planning::Stage;

const CELL_M: Vec3 = Vec3::new(12.0, 12.0, 3.0);
/// Floors hide what is above and below, so a metre up counts as this many along.
const HEIGHT_WEIGHT: f32 = 4.0;
/// Boxes are drawn this many times as far as models, in one mesh for each block of so many cells a side.
const BOX_REACH: f32 = 5.0;
const BLOCK_CELLS: i32 = 3;

#[derive(Default)]
struct Cell {
    models: Vec<u32>,
    walls: Vec<u32>,
    lamps: Vec<Vec3>,
    entity: Option<Entity>,
    /// Made when they are first needed.
    boxes: Option<Shapes>,
}

#[derive(Resource, Default)]
struct Interiors {
    cells: FxHashMap<IVec3, Cell>,
    /// The cells whose boxes each block shows, and its entity.
    blocks: FxHashMap<IVec2, (Vec<IVec3>, Entity)>,
    /// Where the camera was when the cells were last chosen, how far it saw, and its cut.
    chosen_for: Option<(IVec3, i32, Option<f32>)>,
}

pub fn plugin(app: &mut App) {
    let systems = (sort_into_cells.run_if(is_new_level), show_near_cells).chain();
    app.init_resource::<Interiors>()
        .add_systems(Update, systems.after(super::lighting::find_lamps).in_set(Frame::Draw));
}

fn cell_of(point: DVec3) -> IVec3 {
    (point.as_vec3() / CELL_M).floor().as_ivec3()
}

/// Whether something is over a box, and so hides it from afar.
pub fn is_sheltered(stage: &Stage, bounds: &Bounds) -> bool {
    let top = bounds.centre().with_z(bounds.max.z + 0.02);
    [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y]
        .iter()
        .filter(|&&way| !stage.has_line_of_sight(top, top + 6.0 * (way * 0.5 + DVec3::Z)))
        .count()
        == 4
}

fn sort_into_cells(mut commands: Commands, (live, lamps): (Res<Live>, Res<Lamps>), mut interiors: ResMut<Interiors>) {
    let old = std::mem::take(&mut *interiors);
    let blocks = old.blocks.into_values().map(|(_, entity)| entity);
    old.cells
        .into_values()
        .filter_map(|cell| cell.entity)
        .chain(blocks)
        .for_each(|entity| commands.entity(entity).despawn());
    let (level, cells) = (&live.stage.level, &mut interiors.cells);
    for (index, (brush, info)) in (0..).zip(level.space.brushes().iter().zip(&level.brush_infos)) {
        let key = cell_of(brush.bounds.centre());
        if fittings::has_model(info) && info.mover.is_none() && is_sheltered(&live.stage, &brush.bounds) {
            cells.entry(key).or_default().models.push(index);
        } else if info.textures.iter().any(|(_, texture)| fittings::is_interior_finish(texture)) {
            for z in cell_of(brush.bounds.min).z..=cell_of(brush.bounds.max).z {
                cells.entry(key.with_z(z)).or_default().walls.push(index);
            }
        }
    }
    for lamp in lamps.all.iter().filter(|lamp| lamp.has_fitting) {
        cells.entry(cell_of(lamp.at)).or_default().lamps.push(lamp.at.as_vec3());
    }
}

fn shapes_of(cell: &Cell, key: IVec3, stage: &Stage) -> Shapes {
    let (level, mut shapes) = (&stage.level, Shapes::default());
    let part = |&index: &u32| (level.space.brush(index as usize), &level.brush_infos[index as usize]);
    cell.models.iter().map(part).for_each(|(brush, info)| fittings::draw_model(brush, info, &mut shapes));
    cell.lamps.iter().for_each(|&at| fittings::lamp_shade(at, &mut shapes));
    let heights = [key.z, key.z + 1].map(|z| f64::from(z) * f64::from(CELL_M.z));
    for (brush, info) in cell.walls.iter().map(part) {
        for face in brush.faces().iter().filter(|face| face.plane.normal.z.abs() < 0.01) {
            if fittings::is_interior_finish(info.texture(face.plane.normal)) {
                fittings::dress_wall(stage, face, heights, &mut shapes);
            }
        }
    }
    shapes
}

fn boxes_of(models: &[u32], stage: &Stage) -> Shapes {
    let (level, mut shapes) = (&stage.level, Shapes::default());
    for &index in models.iter().filter(|&&index| level.space.brush(index as usize).mask.meets(Mask::SIGHT)) {
        let info = &level.brush_infos[index as usize];
        let (_, [red, green, blue, _]) = look_of(info.texture(DVec3::Z));
        let faces = if fittings::is_replaced(info) { level.space.brush(index as usize).faces() } else { Vec::new() };
        for face in faces.iter().filter(|face| face.plane.normal.z > -0.5) {
            shapes.facing(
                face.outline.iter().map(|corner| corner.as_vec3()),
                face.plane.normal.as_vec3(),
                Coat::of([red, green, blue]),
            );
        }
    }
    shapes
}

fn show_near_cells(
    mut commands: Commands,
    (live, lens, canvas, paints): (Res<Live>, Res<Lens>, Res<Canvas>, Res<Paints>),
    (mut interiors, mut meshes): (ResMut<Interiors>, ResMut<Assets<Mesh>>),
) {
    let eye = lens.transform.translation;
    let view = Some((
        (eye / 1.5).round().as_ivec3(),
        (8.0 * libm::logf(lens.half_m(1.0))) as i32 + 100 * canvas.quality as i32,
        lens.cut_z,
    ));
    if std::mem::replace(&mut interiors.chosen_for, view) == view {
        return;
    }
    let mut spawn = |shapes: Shapes, commands: &mut Commands| {
        let mut entity = commands.spawn_empty();
        if let Some(mesh) = shapes.into_mesh() {
            entity.insert((Mesh3d(meshes.add(mesh)), paints.of(Finish::Masonry)));
        }
        entity.id()
    };
    let (Interiors { cells, blocks, .. }, mut boxed) = (&mut *interiors, FxHashMap::<IVec2, Vec<IVec3>>::default());
    for (&key, cell) in cells.iter_mut() {
        let low = key.as_vec3() * CELL_M;
        let offset = eye.clamp(low, low + CELL_M) - eye;
        let share = |range_m: f32| 0.5 / lens.half_m(range_m) / canvas.quality.min_interior_detail();
        let clearness = match lens.cut_z {
            Some(cut_z) if !(cut_z - 2.0 * CELL_M.z..cut_z).contains(&low.z) => 0.0,
            Some(_) if lens.share_of_view(low + CELL_M / 2.0, 1.0, CELL_M.x).is_none() && lens.plan_m.is_some() => 0.0,
            Some(_) => 3.0 * share(offset.length()),
            None if lens.plan_m.is_some() => 0.0,
            None => share(offset.with_z(offset.z * HEIGHT_WEIGHT).length()),
        };
        // The margin keeps a cell at the limit from being made again and again.
        match cell.entity {
            Some(entity) if clearness < 0.85 => {
                commands.entity(entity).despawn();
                cell.entity = None;
            }
            None if clearness > 1.0 => cell.entity = Some(spawn(shapes_of(cell, key, &live.stage), &mut commands)),
            _ => {}
        }
        let block = key.truncate().div_euclid(IVec2::splat(BLOCK_CELLS));
        let middle = (block.as_vec2() + 0.5) * BLOCK_CELLS as f32 * CELL_M.truncate();
        if cell.entity.is_none()
            && !cell.models.is_empty()
            && BOX_REACH * share(middle.extend(live.stage.level.space.bounds().centre().z as f32).distance(eye)) > 1.0
        {
            boxed.entry(block).or_default().push(key);
        }
    }
    blocks.retain(|block, (shown, entity)| {
        let is_current = boxed.get(block) == Some(shown);
        if !is_current {
            commands.entity(*entity).despawn();
        }
        is_current
    });
    for (block, keys) in boxed {
        blocks.entry(block).or_insert_with(|| {
            let mut shapes = Shapes::default();
            for key in &keys {
                let Cell { boxes, models, .. } = cells.get_mut(key).expect("the key came from the cells");
                shapes.append(boxes.get_or_insert_with(|| boxes_of(models, &live.stage)), Transform::IDENTITY);
            }
            (keys, spawn(shapes, &mut commands))
        });
    }
}
