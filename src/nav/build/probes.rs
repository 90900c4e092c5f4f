//! Gateways across faces too steep to be areas, such as bevelled kerbs and banks, found by moving a body over them.

use glam::{DVec2, DVec3};

use super::remove_span;
use crate::geometry::{Bounds, HalfPlane, Mask, Space, Upright};
use crate::nav::follow::crossing_stride;
use crate::nav::mesh::AreaIndex;
use crate::nav::{Action, Area, AreaId, Gateway, Landing};
use crate::soldier::body::{BOX, DROP_M, LEAST_FLOOR_NORMAL_Z, STEP_M};
use crate::soldier::locomotion::{Footing, Motion};
use crate::soldier::ticks;

const SPACING_M: f64 = 0.75;
const NARROWEST_M: f64 = 0.08;

/// `seams` are the gateways already found out of this area; only the rest of its outline is tried.
pub fn around(id: AreaId, areas: &[Area], index: &AreaIndex, seams: &[Gateway], space: &Space) -> Vec<Gateway> {
    let area = &areas[id.index()];
    let is_by_steep_face = |mut region: Bounds| {
        region = region.padded(DVec3::new(0.4, 0.4, 0.1));
        (region.min.z, region.max.z) = (region.min.z - DROP_M, region.max.z + BOX.height_m);
        let is_steep = |normal: DVec3| normal.z > 0.0 && normal.z < LEAST_FLOOR_NORMAL_Z;
        space
            .indices_near(&region, Mask::BODY)
            .into_iter()
            .any(|brush| space.brushes()[brush].grown_planes(BOX).any(|plane| is_steep(plane.normal)))
    };
    let mut gateways = Vec::new();
    if !is_by_steep_face(area.bounds()) {
        return gateways;
    }
    for (a, b) in area.outline.edges() {
        let (outward, length_m) = (HalfPlane::left_of(a, b).normal, a.distance(b));
        let mut open = vec![(0.0, 1.0)];
        for seam in seams.iter().filter(|seam| seam.outward.dot(outward) > 0.9999) {
            remove_span(&mut open, seam.ends.map(|end| (end - a).dot(b - a) / (length_m * length_m)).into());
        }
        for (low, high) in open.into_iter().filter(|(low, high)| (high - low) * length_m >= NARROWEST_M) {
            let count = ((high - low) * length_m / SPACING_M).ceil();
            for sample in 0..count as usize {
                let point = a.lerp(b, low + (high - low) * (sample as f64 + 0.5) / count);
                let feet = area.floor.lift(point);
                if !is_by_steep_face(Bounds::around([feet])) {
                    continue;
                }
                let tried = |action| {
                    try_crossing(action, feet, outward, space, |feet| {
                        index.under(feet, |id| &areas[id.index()]).filter(|&to| to != id)
                    })
                };
                let Some((action, to, landing)) = tried(Action::Walk).or_else(|| tried(Action::Jump)) else {
                    continue;
                };
                if seams.iter().any(|seam| seam.to == to && seam.is_seam()) {
                    continue;
                }

                let cost_m = if action == Action::Walk { 0.0 } else { (landing.z - feet.z).abs() };
                gateways.push(Gateway {
                    from: id,
                    to,
                    action,
                    ends: [point; 2],
                    outward,
                    landing: Landing::At(landing.truncate()),
                    cost_m,
                    corners: [None; 2],
                });
            }
        }
    }
    gateways
}

/// Does what a route follower would, and tells what that came to, and on which other area and where it ends.
fn try_crossing(
    mut action: Action,
    start: DVec3,
    outward: DVec2,
    space: &Space,
    other_area: impl Fn(DVec3) -> Option<AreaId>,
) -> Option<(Action, AreaId, DVec3)> {
    const WARY: Upright = Upright { half_width_m: BOX.half_width_m + 0.1, ..BOX };
    let mut motion = Motion::standing_at(start);
    for _ in 0..ticks(3.0) {
        let before = motion;
        motion.advance(crossing_stride(action, outward, &motion), BOX, space, &[]);
        let (moved, offset) = (motion.feet - before.feet, (motion.feet - start).truncate());
        let is_blocked = before.footing != Footing::Air && moved.length() < 0.002;
        let has_strayed = outward.perp_dot(offset).abs() > 0.05 && motion.feet.z > start.z - STEP_M;
        let has_only_jumped = action == Action::Jump && motion.footing == Footing::Air;
        if is_blocked
            || has_strayed
            || has_only_jumped
            || start.z - motion.feet.z > DROP_M
            || space.overlaps(WARY, motion.feet, Mask::HARM)
        {
            return None;
        }
        if motion.footing == Footing::Air {
            action = Action::Fall;
        }
        if motion.footing == Footing::Floor
            && let Some(area) = other_area(motion.feet)
        {
            // A follower knows that a jump or fall is over by the height that it has come to.
            let is_told_apart = action == Action::Walk || (motion.feet.z - start.z).abs() > 0.1;
            return is_told_apart.then_some((action, area, motion.feet));
        }
    }
    None
}
