//! Quake 3's compiled levels, which still contain the brushes and patches used for collision.

use std::ops::Range;

use defilade_nav::collision::Plane;
use defilade_nav::level::limits;
use glam::DVec3;

use super::syntax::{self, RawBrush, RawEntity, RawFace, RawPatch};
use crate::error::{Error, Result};
use crate::files;

/// The BSP versions of Quake 3, and of Quake Live and Return to Castle Wolfenstein.
const VERSIONS: [i32; 2] = [46, 47];
const PATCH_FACE: i32 = 2;
const NON_SOLID_SURFACE: u32 = 0x4000;

/// A lump's name, its number in the header, and the bytes in one of its records.
struct Lump(&'static str, usize, usize);

const ENTITIES: Lump = Lump("entities", 0, 1);
const SHADERS: Lump = Lump("shaders", 1, 72);
const PLANES: Lump = Lump("planes", 2, 16);
const MODELS: Lump = Lump("models", 7, 40);
const BRUSHES: Lump = Lump("brushes", 8, 12);
const SIDES: Lump = Lump("brush sides", 9, 8);
const VERTICES: Lump = Lump("vertices", 10, 44);
const FACES: Lump = Lump("faces", 13, 104);

/// Whether the bytes start with a BSP signature. Unsupported games' formats match too, so that they get a specific
/// error.
pub fn is_compiled(bytes: &[u8]) -> bool {
    matches!(bytes.first_chunk(), Some(b"IBSP" | b"VBSP" | b"RBSP" | b"BSP2" | [29 | 30, 0, 0, 0]))
}

fn word(record: &[u8], index: usize) -> [u8; 4] {
    record.get(4 * index..).and_then(|rest| rest.first_chunk().copied()).unwrap_or([0xff; 4])
}

fn whole(record: &[u8], index: usize) -> i32 {
    i32::from_le_bytes(word(record, index))
}

fn point(record: &[u8]) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|index| f32::from_le_bytes(word(record, index)).into()))
}

/// Reads a first index and a count as a range. Negative values give a range outside any lump.
fn span(record: &[u8], index: usize) -> Range<usize> {
    let [first, count] = [index, index + 1].map(|index| whole(record, index) as u32 as usize);
    first..first.saturating_add(count)
}

pub struct File<'a> {
    name: &'a str,
    bytes: &'a [u8],
    entity_text: String,
}

impl<'a> File<'a> {
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Result<Self> {
        if !bytes.starts_with(b"IBSP") || !VERSIONS.contains(&whole(bytes, 1)) {
            return Err(Error::new(name, "this is a compiled level, but not of Quake 3")
                .with_remedy("give the level's .map source"));
        }
        let file = Self { name, bytes, entity_text: String::new() };
        let text = file.lump(&ENTITIES)?.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(Self { entity_text: files::decode(text), ..file })
    }

    fn damaged(&self, cause: String) -> Error {
        Error::new(self.name, cause).with_remedy("the file is cut short or damaged; copy or compile it again")
    }

    fn lump(&self, Lump(name, number, _): &Lump) -> Result<&'a [u8]> {
        self.bytes
            .get(span(self.bytes, 2 + 2 * number))
            .ok_or_else(|| self.damaged(format!("its {name} lie beyond the end of the file")))
    }

    fn records(&self, lump: &Lump, span: Range<usize>) -> Result<std::slice::ChunksExact<'a, u8>> {
        let bytes = self.lump(lump)?.get(span.start.saturating_mul(lump.2)..span.end.saturating_mul(lump.2));
        Ok(bytes
            .ok_or_else(|| self.damaged(format!("it refers to {} that it does not hold", lump.0)))?
            .chunks_exact(lump.2))
    }

    fn record(&self, lump: &Lump, index: i32) -> Result<&'a [u8]> {
        let index = index as u32 as usize;
        Ok(self.records(lump, index..index.saturating_add(1))?.next().unwrap_or_default())
    }

    /// The name, content flags and surface flags.
    fn shader(&self, index: i32) -> Result<(&'a str, u32, u32)> {
        let record = self.record(&SHADERS, index)?;
        let name = record[..64]
            .split(|&byte| byte == 0)
            .next()
            .and_then(|name| str::from_utf8(name).ok())
            .unwrap_or("unnamed");
        Ok((name.strip_prefix("textures/").unwrap_or(name), whole(record, 17) as u32, whole(record, 16) as u32))
    }

    fn brush(&self, number: usize, record: &[u8], origin: DVec3) -> Result<RawBrush<'a>> {
        let (sides, (_, contents, mut surfaces)) =
            (self.records(&SIDES, span(record, 0))?, self.shader(whole(record, 2))?);
        if sides.len() > limits::FACES_PER_BRUSH {
            return Err(Error::new(
                self.name,
                format!("brush {number} has more than the limit of {} faces", limits::FACES_PER_BRUSH),
            ));
        }
        let mut faces = Vec::new();
        for side in sides {
            let (plane, (texture, _, surface)) = (self.record(&PLANES, whole(side, 0))?, self.shader(whole(side, 1))?);
            let offset = f64::from(f32::from_le_bytes(word(plane, 3)));
            let normal = point(plane).try_normalize().filter(|_| offset.is_finite());
            faces.push(RawFace {
                plane: normal.map(|normal| Plane::facing(normal, origin + normal * offset)),
                texture,
                contents: 0,
                surface: 0,
            });
            surfaces |= surface;
        }
        Ok(RawBrush { line: number, faces, compiled: Some((contents, surfaces)) })
    }

    fn patch(&self, number: usize, face: &[u8], origin: DVec3) -> Result<RawPatch<'a>> {
        let ((texture, contents, surfaces), width) =
            (self.shader(whole(face, 0))?, whole(face, 24).clamp(1, limits::PATCH_POINTS as i32) as usize);
        let vertices = self.records(&VERTICES, span(face, 3))?.take(width * limits::PATCH_POINTS);
        let points: Vec<DVec3> = vertices.map(|vertex| origin + point(vertex)).collect();
        let compiled = Some((if surfaces & NON_SOLID_SURFACE == 0 { contents } else { 0 }, surfaces));
        Ok(RawPatch { line: number, texture, rows: points.chunks(width).map(<[DVec3]>::to_vec).collect(), compiled })
    }

    /// Each entity with the brushes and patches of its model. Record numbers take the place of line numbers.
    pub fn entities(&self) -> Result<Vec<RawEntity<'_>>> {
        let mut entities = syntax::entities(self.name, &self.entity_text)?;
        // A valid file uses no record twice, so its size bounds the work. This stops a damaged file from multiplying
        // it.
        let mut parts_left = self.bytes.len() / SIDES.2;
        for (number, entity) in entities.iter_mut().enumerate() {
            entity.line = number;
            let model = if number == 0 {
                Some(0)
            } else {
                entity.get("model").and_then(|model| model.strip_prefix('*')?.parse().ok())
            };
            let Some(model) = model.map(|model| self.record(&MODELS, model)).transpose()? else { continue };
            let origin = entity.vector("origin").filter(|_| number > 0).unwrap_or_default();
            let mut spend = |parts: usize| {
                parts_left = parts_left
                    .checked_sub(parts + 1)
                    .ok_or_else(|| self.damaged("its models and brushes overlap".to_owned()))?;
                Ok::<(), Error>(())
            };
            for (number, record) in span(model, 8).zip(self.records(&BRUSHES, span(model, 8))?) {
                entity.brushes.push(self.brush(number, record, origin)?);
                spend(span(record, 0).len())?;
            }
            for (number, face) in span(model, 6).zip(self.records(&FACES, span(model, 6))?) {
                entity
                    .patches
                    .extend((whole(face, 2) == PATCH_FACE).then(|| self.patch(number, face, origin)).transpose()?);
                spend(if whole(face, 2) == PATCH_FACE { span(face, 3).len() } else { 0 })?;
            }
        }
        Ok(entities)
    }
}
