//! Quake 3's compiled levels, which still contain the brushes and patches used for collision.

use defilade_nav::level::limits;
use glam::DVec3;

use super::{File, Lump, plane, point, span, text, whole};
use crate::error::Result;
use crate::quake::syntax::{RawBrush, RawEntity, RawFace, RawPatch};

const PATCH_FACE: i32 = 2;
const NON_SOLID_SURFACE: u32 = 0x4000;

const SHADERS: Lump = Lump("shaders", 1, 72);
const PLANES: Lump = Lump("planes", 2, 16);
const MODELS: Lump = Lump("models", 7, 40);
const BRUSHES: Lump = Lump("brushes", 8, 12);
const SIDES: Lump = Lump("brush sides", 9, 8);
const VERTICES: Lump = Lump("vertices", 10, 44);
const FACES: Lump = Lump("faces", 13, 104);

/// The name, content flags and surface flags.
fn shader<'a>(file: &File<'a>, index: i32) -> Result<(&'a str, u32, u32)> {
    let record = file.record(&SHADERS, index)?;
    let name = text(&record[..64]);
    Ok((name.strip_prefix("textures/").unwrap_or(name), whole(record, 17) as u32, whole(record, 16) as u32))
}

fn brush<'a>(file: &File<'a>, number: usize, record: &[u8], origin: DVec3) -> Result<RawBrush<'a>> {
    let ((_, contents, mut surfaces), mut faces) = (shader(file, whole(record, 2))?, Vec::new());
    for side in file.sides(&SIDES, number, record)? {
        let (texture, _, surface) = shader(file, whole(side, 1))?;
        faces.push(RawFace {
            plane: plane(file.record(&PLANES, whole(side, 0))?, origin),
            texture,
            contents: 0,
            surface: 0,
        });
        surfaces |= surface;
    }
    Ok(RawBrush { line: number, faces, compiled: Some((contents, surfaces)) })
}

fn patch<'a>(file: &File<'a>, number: usize, face: &[u8], origin: DVec3) -> Result<RawPatch<'a>> {
    let (texture, contents, surfaces) = shader(file, whole(face, 0))?;
    let width = whole(face, 24).clamp(1, limits::PATCH_POINTS as i32) as usize;
    let vertices = file.records(&VERTICES, span(face, 3))?.take(width * limits::PATCH_POINTS);
    let points: Vec<DVec3> = vertices.map(|vertex| origin + point(vertex)).collect();
    file.spend(points.len())?;
    let compiled = Some((if surfaces & NON_SOLID_SURFACE == 0 { contents } else { 0 }, surfaces));
    Ok(RawPatch { line: number, texture, rows: points.chunks(width).map(<[DVec3]>::to_vec).collect(), compiled })
}

/// Gives an entity the brushes and patches of a model.
pub fn fill<'a>(file: &File<'a>, model: i32, origin: DVec3, entity: &mut RawEntity<'a>) -> Result<()> {
    let model = file.record(&MODELS, model)?;
    for (number, record) in span(model, 8).zip(file.records(&BRUSHES, span(model, 8))?) {
        entity.brushes.push(brush(file, number, record, origin)?);
    }
    for (number, face) in span(model, 6).zip(file.records(&FACES, span(model, 6))?) {
        entity.patches.extend((whole(face, 2) == PATCH_FACE).then(|| patch(file, number, face, origin)).transpose()?);
        file.spend(0)?;
    }
    Ok(())
}
