//! Finds where water is deep enough to swim in.

use glam::DVec3;

use super::{BrushInfo, Substance};
use crate::collision::{Bounds, Brush, Mask, Plane, Space};

/// How far beneath the surface a swimmer's feet are. Shallower water is waded.
pub const DRAUGHT_M: f64 = 1.3;

/// A level sheet under each open surface of deep water, at the depth of a swimmer's feet.
pub fn floats(brushes: &[(Brush, BrushInfo)]) -> Vec<(Brush, BrushInfo)> {
    const HAIR_M: f64 = 0.02;
    let waters = || brushes.iter().filter(|(_, info)| info.substance == Substance::Water);
    if waters().next().is_none() {
        return Vec::new();
    }
    let reach = waters().fold(Bounds::EMPTY, |all, (brush, _)| all.union(brush.bounds)).padded(DVec3::Z * DRAUGHT_M);
    let near = brushes.iter().map(|(brush, _)| brush).filter(|brush| brush.bounds.touches(&reach));
    let space = Space::new(near.cloned().collect(), &[]);
    let is_in = |point: DVec3, mask: Mask| !space.is_clear(point, point, mask);
    let float_under = |(brush, info): &(Brush, BrushInfo)| {
        let top = brush.faces().into_iter().find(|face| face.plane.normal == DVec3::Z)?.outline;
        let centre = top.iter().sum::<DVec3>() / top.len() as f64;
        // Mappers let water run into the walls about it, so its middle alone may not tell.
        let spokes =
            [0.0, 0.3, 0.6, 0.9].into_iter().flat_map(|share| top.iter().map(move |&it| centre.lerp(it, share)));
        let is_swum = |point: &DVec3| {
            let (above, feet) = (*point + DVec3::Z * HAIR_M, *point - DVec3::Z * (DRAUGHT_M + HAIR_M));
            !is_in(above, Mask::WATER) && is_in(feet, Mask::WATER) && space.is_clear(above, feet, Mask::BODY)
        };
        let point = spokes.into_iter().find(is_swum)?;
        let outline: Vec<DVec3> = top.iter().map(|&corner| corner - DVec3::Z * DRAUGHT_M).collect();
        let sheet = Brush::sheet(&outline, Plane::facing(DVec3::Z, point - DVec3::Z * DRAUGHT_M), Mask::FLOAT);
        Some((sheet, BrushInfo::new(Substance::Float, info.line, vec![(DVec3::Z, "nodraw".into())])))
    };
    waters().filter_map(float_under).collect()
}
