//! Derives areas and gateways from the brushes that bodies collide with.
//!
//! Every brush is grown by the body's box, so that the body becomes a point and the top of a grown brush is
//! exactly where its feet can be.

mod corners;
mod floors;
mod merge;
mod narrows;
mod probes;
mod seams;

use rayon::prelude::*;

use super::mesh::AreaIndex;
use super::{Area, AreaId, Gateway};
use crate::geometry::{Brush, Mask, Upright};
use crate::map::Level;
use crate::soldier::body::BOX;

/// What routes keep out of.
const OBSTACLES: Mask = Mask::BODY.or(Mask::HARM);
/// Areas are about this wide at most, so that risk does not vary too much within one.
const TILE_M: f64 = 8.0;

/// The box by which a brush is grown: the body's with room for a trace's skin, and more beside what harms.
fn growth(brush: &Brush) -> Upright {
    let margin_m = if brush.mask.meets(Mask::HARM) { 0.15 } else { 0.002 };
    Upright { half_width_m: BOX.half_width_m + margin_m, height_m: BOX.height_m + 0.004 }
}

/// The gateways are sorted by the area that they leave.
pub(super) fn areas_and_gateways(level: &Level) -> (Vec<Area>, AreaIndex, Vec<Gateway>) {
    let areas = merge::across_tiles(floors::cut(level));
    let index = AreaIndex::new(&areas);
    let ids = || (0..areas.len() as u32).into_par_iter().map(AreaId);
    let mut gateways: Vec<Gateway> =
        ids().flat_map_iter(|id| seams::around(id, &areas, &index, &level.space)).collect();
    gateways.sort_by_key(|gateway| gateway.from);
    let probed: Vec<Gateway> =
        ids().flat_map_iter(|id| probes::around(id, &areas, &index, exits(&gateways, id).1, &level.space)).collect();
    gateways.extend(probed);
    gateways.sort_by_key(|gateway| gateway.from);
    corners::mark(&mut gateways);
    let is_sliver: Vec<bool> = ids().map(|id| narrows::is_sliver(&areas[id.index()], exits(&gateways, id).1)).collect();
    gateways.retain(|gateway| !narrows::is_pinched(gateway) && !is_sliver[gateway.to.index()]);
    corners::mark(&mut gateways);
    (areas, index, gateways)
}

/// The gateways out of an area, and the index of the first.
fn exits(sorted: &[Gateway], area: AreaId) -> (usize, &[Gateway]) {
    let first = sorted.partition_point(|gateway| gateway.from < area);
    let count = sorted[first..].iter().take_while(|gateway| gateway.from == area).count();
    (first, &sorted[first..first + count])
}

/// Takes a span of fractions out of a list of them.
fn remove_span(spans: &mut Vec<(f64, f64)>, (low, high): (f64, f64)) {
    *spans = spans.iter().flat_map(|&(a, b)| [(a, b.min(low)), (a.max(high), b)]).filter(|(a, b)| a < b).collect();
}
