//! Generates off-mesh links that jump across gaps that are too deep to climb out of, or harmful.

use glam::DVec3;

use super::probes::Site;
use crate::agent::body::{BOX, CLIMB_M};
use crate::collision::{Bounds, Mask};
use crate::mesh::traversal::Crossing;
use crate::mesh::{Action, Gateway};

/// The widest gap between navmesh edges. The gap in the geometry may be wider by the agent's width.
const WIDEST_M: f64 = 2.4;
const HIGHEST_M: f64 = 0.55;
const DEEPEST_M: f64 = 2.0;
/// How far beyond the far edge a leap lands.
const MARGIN_M: f64 = 0.15;
/// The minimum spacing between a leap and another gateway to the same area.
const APART_M: f64 = 2.5;

/// Finds the leaps out of an area. `seams` and `probed` are the gateways already found for it.
pub fn around(site: &Site, seams: &[Gateway], probed: &[Gateway]) -> Vec<Gateway> {
    let (space, mut leaps) = (&site.level.space, Vec::<Gateway>::new());
    if site.area().flags.is_low || site.area().outline.thickness_m() < 0.1 {
        return leaps;
    }
    for (from, outward) in site.open_points(seams.iter().filter(|seam| seam.action == Action::Walk)) {
        let (way, beyond) = (outward.extend(0.0), from + outward.extend(0.0) * 0.05);
        let is_wall = space.overlaps(BOX, beyond + DVec3::Z * 0.1, Mask::BODY);
        if is_wall {
            continue;
        }
        let reach = Bounds::around([from + DVec3::Z * HIGHEST_M, from + way * WIDEST_M - DVec3::Z * DEEPEST_M]);
        let far_sides = site.index.near(&reach).filter(|&id| id != site.id).filter_map(|id| {
            let area = &site.areas[id.index()];
            let (enter, exit) = area.outline.clip_segment(from.truncate(), from.truncate() + outward * WIDEST_M)?;
            let to = area.floor.lift(from.truncate() + outward * (enter * WIDEST_M + MARGIN_M));
            let is_fit =
                enter > 0.01 && (exit - enter) * WIDEST_M > MARGIN_M && !area.flags.is_low && area.flags.door.is_none();
            (is_fit && (-DEEPEST_M..HIGHEST_M).contains(&(to.z - from.z))).then_some((enter, id, to))
        });
        let Some((enter, id, to)) = far_sides.min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        let middle = (from + way * enter * WIDEST_M / 2.0).with_z(from.z.min(to.z) + 0.05);
        let below = DVec3::NEG_Z * (CLIMB_M + 0.05);
        let floor = space.nearby(BOX, &Bounds::around([middle, middle + below]), Mask::BODY).sweep(middle, below);
        let is_gap = !space.overlaps(BOX, middle, Mask::BODY)
            && floor.is_none_or(|hit| space.overlaps(BOX, middle + below * hit.fraction, Mask::HARM));
        let is_known = seams
            .iter()
            .chain(probed)
            .chain(&leaps)
            .any(|known| known.to == id && known.centre().distance(from.truncate()) < APART_M);
        if is_gap && !is_known {
            leaps.extend(site.gateway(Crossing {
                action: Action::Leap,
                from,
                outward,
                to: Some(to),
                is_upward: false,
                left_s: 0.0,
            }));
        }
    }
    leaps
}
