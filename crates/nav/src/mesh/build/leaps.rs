//! Generates off-mesh links that jump across gaps that are too deep to climb out of, or harmful.

use glam::DVec3;

use super::probes::Site;
use crate::collision::{Bounds, Mask};
use crate::mesh::traversal::Crossing;
use crate::mesh::{Action, Gateway};

const HIGHEST_M: f64 = 0.55;
const DEEPEST_M: f64 = 2.0;
/// How far beyond the far edge a leap lands.
const MARGIN_M: f64 = 0.15;
/// The minimum spacing between a leap and another gateway to the same area.
const APART_M: f64 = 2.5;

/// Finds the leaps out of an area. `seams` and `probed` are the gateways already found for it.
pub fn around(site: &Site, seams: &[Gateway], probed: &[Gateway]) -> Vec<Gateway> {
    let (space, mut leaps) = (&site.ground.level.space, Vec::<Gateway>::new());
    let (agent, flags) = (site.ground.agent, site.area().flags);
    let (hull, widest_m) = (agent.hull(), agent.leap_m);
    if widest_m == 0.0
        || flags.is_low
        || flags.is_afloat
        || flags.is_submerged
        || site.area().outline.thickness_m() < 0.1
    {
        return leaps;
    }
    for (from, outward) in site.open_points(seams.iter().filter(|seam| seam.action == Action::Walk)) {
        let (way, beyond) = (outward.extend(0.0), from + outward.extend(0.0) * 0.05);
        let is_wall = space.overlaps(hull, beyond + DVec3::Z * 0.1, Mask::BODY);
        if is_wall {
            continue;
        }
        let reach = Bounds::around([from + DVec3::Z * HIGHEST_M, from + way * widest_m - DVec3::Z * DEEPEST_M]);
        let far_sides = site.ground.index.near(&reach).filter(|&id| id != site.id).filter_map(|id| {
            let area = &site.ground.areas[id.index()];
            let (enter, exit) = area.outline.clip_segment(from.truncate(), from.truncate() + outward * widest_m)?;
            let to = area.floor.lift(from.truncate() + outward * (enter * widest_m + MARGIN_M));
            let is_fit =
                enter > 0.01 && (exit - enter) * widest_m > MARGIN_M && !area.flags.is_low && area.flags.door.is_none();
            (is_fit && (-DEEPEST_M..HIGHEST_M).contains(&(to.z - from.z))).then_some((enter, id, to))
        });
        let Some((enter, id, to)) = far_sides.min_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        let middle = (from + way * enter * widest_m / 2.0).with_z(from.z.min(to.z) + 0.05);
        let below = DVec3::NEG_Z * (agent.climb_m.max(agent.step_m) + 0.05);
        let floor = space.nearby(hull, &Bounds::around([middle, middle + below]), Mask::BODY).sweep(middle, below);
        let is_gap = !space.overlaps(hull, middle, Mask::BODY)
            && floor.is_none_or(|hit| space.overlaps(hull, middle + below * hit.fraction, Mask::HARM));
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
