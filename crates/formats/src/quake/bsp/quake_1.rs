//! Compiled levels of Quake, with its BSP2 extension, and of GoldSrc. They keep no brushes, but each leaf of the tree
//! is a convex volume, and a filled one serves as a brush.

use defilade_nav::collision::{Bounds, Brush, Face, Mask, Plane};
use glam::DVec3;

use super::{File, Lump, half, plane, point, text, whole};
use crate::error::Result;
use crate::quake::syntax::{RawBrush, RawEntity, RawFace};

const PLANES: Lump = Lump("planes", 1, 20);
const IMAGES: Lump = Lump("textures", 2, 1);
const VERTICES: Lump = Lump("vertices", 3, 12);
const TEXTURES: Lump = Lump("texture placements", 6, 40);
const FACE_EDGES: Lump = Lump("edge lists", 13, 4);
const MODELS: Lump = Lump("models", 14, 64);

/// All outside a level is solid, and this much of it is kept, in map units.
const SHELL: f64 = 16.0;

/// The lumps whose numbers are 16 bits wide in Quake's own format, and 32 in BSP2.
struct Tree<'f, 'a> {
    file: &'f File<'a>,
    is_wide: bool,
    origin: DVec3,
}

/// A node's plane that bounds a volume, facing out of it.
#[derive(Clone, Copy)]
struct Side {
    plane: Plane,
    /// The node, and whether the volume is in front of it. The model's own box has none.
    node: Option<(i32, bool)>,
}

impl<'a> Tree<'_, 'a> {
    fn record(&self, name: &'static str, number: usize, sizes: [usize; 2], index: i32) -> Result<&'a [u8]> {
        self.file.record(&Lump(name, number, sizes[usize::from(self.is_wide)]), index)
    }

    fn node(&self, index: i32) -> Result<&'a [u8]> {
        self.record("nodes", 5, [24, 44], index)
    }

    /// A number that is at one index among 16-bit fields, or at another among 32-bit ones.
    fn number(&self, record: &[u8], [narrow, wide]: [usize; 2]) -> i32 {
        if self.is_wide { whole(record, wide) } else { half(record, narrow).into() }
    }

    /// A node's number, or the complement of a leaf's.
    fn child(&self, node: &[u8], side: usize) -> i32 {
        let child = self.number(node, [2 + side, 1 + side]);
        if self.is_wide || self.node(child).is_ok() { child } else { child - 0x1_0000 }
    }

    fn texture(&self, face: &[u8]) -> Result<&'a str> {
        let images = self.file.lump(&IMAGES)?;
        let image = whole(self.file.record(&TEXTURES, self.number(face, [5, 4]))?, 8) as u32 as usize;
        let start = whole(images, image.saturating_add(1).min(images.len())) as u32 as usize;
        Ok(images.get(start..).and_then(|rest| rest.get(..16)).map_or("unnamed", text))
    }

    fn bounds(&self, face: &[u8]) -> Result<Bounds> {
        let first = whole(face, 1 + usize::from(self.is_wide)) as u32 as usize;
        let count = (self.number(face, [4, 3]) as u32 as usize).min(64);
        let corner = |entry: &[u8]| {
            let edge = self.record("edges", 12, [4, 8], whole(entry, 0).saturating_abs())?;
            let end = usize::from(whole(entry, 0) < 0);
            Ok(self.origin + point(self.file.record(&VERTICES, self.number(edge, [end; 2]))?))
        };
        Ok(Bounds::around(
            self.file.records(&FACE_EDGES, first..first + count)?.map(corner).collect::<Result<Vec<_>>>()?,
        ))
    }

    /// The texture of the drawn face that covers most of one side of a volume.
    fn texture_on(&self, side: Side, outline: &Face, is_liquid: bool) -> Result<&'a str> {
        const MAX_TRIED: i32 = 256;
        let Some((node, is_in_front)) = side.node else { return Ok("skip") };
        let (node, own) = (self.node(node)?, Bounds::around(outline.outline.iter().copied()));
        let (first, mut best) = (self.number(node, [10, 9]), (0.0, "skip"));
        for index in first..first.saturating_add(self.number(node, [11, 10]).clamp(0, MAX_TRIED)) {
            let face = self.record("faces", 7, [20, 28], index)?;
            let (other, texture) = (self.bounds(face)?, self.texture(face)?);
            let shared = own.max.min(other.max) - own.min.max(other.min) + 0.1;
            let size = if shared.min_element() > 0.0 { (shared + 1.0).element_product() } else { 0.0 };
            let faces_out = (self.number(face, [1, 1]) != 0) == is_in_front;
            if size > best.0 && faces_out && texture.starts_with(['*', '!']) == is_liquid {
                best = (size, texture);
            }
        }
        Ok(best.1)
    }

    /// The brush of a leaf, unless it is empty.
    fn brush(&self, leaf: i32, sides: &[(Side, Face)], is_world: bool, line: usize) -> Result<Option<RawBrush<'a>>> {
        // As Quake 2's content flags, and the flags for a solid and for sky.
        let (contents, compiled) = match whole(self.record("leaves", 10, [28, 44], leaf)?, 0) {
            -2 => (0, is_world.then_some((1, 0))),
            -3 | -14..=-9 => (32, None),
            -4 => (16, None),
            -5 => (8, None),
            -6 => (0, Some((1, 4))),
            _ => return Ok(None),
        };
        let face = |(side, outline): &(Side, Face)| {
            // A file may leave its textures out, and then only the contents tell the sky.
            let is_sky = compiled.is_some_and(|(_, surface)| surface != 0);
            let texture = if is_sky { "sky" } else { self.texture_on(*side, outline, contents != 0)? };
            Ok(RawFace { plane: Some(side.plane), texture, contents, surface: 0 })
        };
        Ok(Some(RawBrush { line, faces: sides.iter().map(face).collect::<Result<_>>()?, compiled }))
    }
}

/// Those of the sides that bound a volume, each with its face. It is empty if they enclose nothing.
fn bounding(sides: &[Side]) -> Vec<(Side, Face)> {
    let planes: Vec<Plane> = sides.iter().map(|side| side.plane).collect();
    let side_of = |face: &Face| {
        let is_alike = |side: &&Side| side.plane.normal.dot(face.plane.normal) > 1.0 - 1e-9;
        sides.iter().filter(is_alike).min_by(|a, b| a.plane.offset_m.total_cmp(&b.plane.offset_m)).copied()
    };
    let faces = Brush::from_planes(&planes, Mask::NONE).map(|brush| brush.faces()).unwrap_or_default();
    faces.into_iter().filter_map(|face| Some((side_of(&face)?, face))).collect()
}

/// Gives an entity a brush for each filled leaf of a model.
pub fn fill<'a>(file: &File<'a>, model: i32, origin: DVec3, entity: &mut RawEntity<'a>) -> Result<()> {
    let (tree, record) =
        (Tree { file, is_wide: file.bytes.starts_with(b"BSP2"), origin }, file.record(&MODELS, model)?);
    let bounds = Bounds { min: origin + point(record), max: origin + point(&record[12..]) }.padded(DVec3::splat(SHELL));
    if !(bounds.min.is_finite() && bounds.max.is_finite()) {
        return Err(file.damaged(format!("model {model} has no bounds")));
    }
    let mut pending =
        vec![(whole(record, 9), Brush::axial_planes(&bounds).map(|plane| Side { plane, node: None }).to_vec())];
    while let Some((index, sides)) = pending.pop() {
        file.spend(0)?;
        let sides = bounding(&sides);
        if sides.len() < 4 {
            continue;
        } else if index < 0 {
            let line = entity.brushes.len();
            entity.brushes.extend(tree.brush(!index, &sides, model == 0, line)?);
            continue;
        }
        let node = tree.node(index)?;
        let Some(plane) = plane(file.record(&PLANES, whole(node, 0))?, origin) else { continue };
        for (side, plane) in [(0, Plane { normal: -plane.normal, offset_m: -plane.offset_m }), (1, plane)] {
            let own = Side { plane, node: Some((index, side == 0)) };
            pending.push((tree.child(node, side), sides.iter().map(|(side, _)| *side).chain([own]).collect()));
        }
    }
    Ok(())
}
