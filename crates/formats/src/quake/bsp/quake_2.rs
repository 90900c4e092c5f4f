//! Quake 2's compiled levels, whose leaves list the brushes that they touch.

use std::collections::BTreeSet;

use glam::DVec3;

use super::{File, Lump, half, plane, text, whole};
use crate::error::Result;
use crate::quake::syntax::{RawBrush, RawEntity, RawFace};

const PLANES: Lump = Lump("planes", 1, 20);
const NODES: Lump = Lump("nodes", 4, 28);
const TEXTURES: Lump = Lump("textures", 5, 76);
const LEAVES: Lump = Lump("leaves", 8, 28);
const LEAF_BRUSHES: Lump = Lump("leaf brushes", 10, 2);
const MODELS: Lump = Lump("models", 13, 48);
const BRUSHES: Lump = Lump("brushes", 14, 12);
const SIDES: Lump = Lump("brush sides", 15, 4);

const SOLID: u32 = 1;
/// A brush with none of these stops no body and does nothing to one: solid, window, liquids, player clip and ladder.
const FELT: u32 = SOLID | 2 | 8 | 16 | 32 | 0x1_0000 | 0x2000_0000;
const SKY_SURFACE: u32 = 4;

fn brush<'a>(file: &File<'a>, number: usize, origin: DVec3) -> Result<Option<RawBrush<'a>>> {
    let record = file.record(&BRUSHES, number as i32)?;
    let (contents, mut faces) = (whole(record, 2) as u32, Vec::new());
    for side in file.sides(&SIDES, number, record)? {
        // A bevel that the compiler added has no texture.
        let info = file.record(&TEXTURES, half(side, 1).into()).ok();
        let (texture, surface) = info.map_or(("skip", 0), |info| (text(&info[40..72]), whole(info, 8) as u32));
        let plane = plane(file.record(&PLANES, half(side, 0).into())?, origin);
        faces.push(RawFace {
            plane,
            texture: if surface & SKY_SURFACE == 0 { texture } else { "sky" },
            contents,
            surface,
        });
    }
    // Where nothing else is flagged, the flag for a solid overrides whatever the names suggest.
    let compiled =
        (contents & FELT == SOLID).then(|| (SOLID, faces.iter().fold(0, |all, it| all | it.surface & SKY_SURFACE)));
    Ok((contents & FELT != 0).then_some(RawBrush { line: number, faces, compiled }))
}

/// Gives an entity the brushes of a model.
pub fn fill<'a>(file: &File<'a>, model: i32, origin: DVec3, entity: &mut RawEntity<'a>) -> Result<()> {
    let (mut pending, mut numbers) = (vec![whole(file.record(&MODELS, model)?, 9)], BTreeSet::new());
    while let Some(node) = pending.pop() {
        file.spend(0)?;
        if node >= 0 {
            let record = file.record(&NODES, node)?;
            pending.extend([whole(record, 1), whole(record, 2)]);
        } else {
            let leaf = file.record(&LEAVES, !node)?;
            let [first, count] = [12, 13].map(|index| usize::from(half(leaf, index)));
            file.spend(count / 8)?;
            numbers.extend(file.records(&LEAF_BRUSHES, first..first + count)?.map(|it| usize::from(half(it, 0))));
        }
    }
    for number in numbers {
        entity.brushes.extend(brush(file, number, origin)?);
    }
    Ok(())
}
