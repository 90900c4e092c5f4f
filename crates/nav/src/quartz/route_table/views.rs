//! The parts of each area from which a turn can be walked to in a straight line.

use std::array::from_fn;

use glam::{DVec2, Vec4};

use super::portals::Portals;
use super::turns::Site;
use crate::mesh::{AreaId, NavMesh};

/// Where floors overlap, a line can reach an area in exponentially many ways.
const MAX_STEPS: usize = 20_000;
/// On open ground among many pillars, the tables would take too long to build.
const MAX_CONES: usize = 1000;

/// The directions from a turn between two unit vectors, right and then left. Two zero vectors admit every direction.
pub type Cone = [DVec2; 2];

/// Cones from four turns that each cover part of one area, laid out for SIMD.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct FourViews {
    turns: [u32; 4],
    /// X and Y, relative to the table's origin.
    apex: [Vec4; 2],
    right: [Vec4; 2],
    left: [Vec4; 2],
}

pub type View = (u32, DVec2, Cone);

impl FourViews {
    /// Packs up to four. The other lanes cover nothing.
    pub fn of(views: &[View]) -> Self {
        let lanes = |part: fn(&View) -> DVec2| {
            [0, 1].map(|axis| {
                Vec4::from_array(from_fn(|lane| views.get(lane).map_or(f32::NAN, |it| part(it)[axis] as f32)))
            })
        };
        let turns = from_fn(|lane| views.get(lane).map_or(0, |it| it.0));
        Self { turns, apex: lanes(|it| it.1), right: lanes(|it| it.2[0]), left: lanes(|it| it.2[1]) }
    }
}

/// The turn of each view that covers `point`, with its distance in `unit_m`.
pub fn covering(views: &[FourViews], point: DVec2, unit_m: f64) -> Vec<(u32, i32)> {
    const LEEWAY_M: Vec4 = Vec4::splat(-1e-4);
    // Adding this leaves the nearest integer in the low bits, which is much faster than a cast.
    const SHIFT: f32 = 8_388_608.0;
    let (mut found, mut count, point) = (vec![(0, 0); 4 * views.len()], 0, point.as_vec2());
    for FourViews { turns, apex, right, left } in views {
        let (x, y) = (point.x - apex[0], point.y - apex[1]);
        let covers =
            ((right[0] * y - right[1] * x).cmpgt(LEEWAY_M) & (x * left[1] - y * left[0]).cmpgt(LEEWAY_M)).bitmask();
        let lengths = ((x * x + y * y).to_array().map(f32::sqrt)).map(|it| it * unit_m.recip() as f32 + SHIFT);
        for lane in 0..4 {
            found[count] = (turns[lane], lengths[lane].to_bits().wrapping_sub(SHIFT.to_bits()) as i32);
            count += (covers >> lane & 1) as usize;
        }
    }
    found.truncate(count);
    found
}

/// The cones from `site` into every area that is in its view, with adjacent ones joined. `None` if there are too many.
pub fn cones(nav: &NavMesh, portals: &Portals, (home, apex): Site) -> Option<Vec<(AreaId, Cone)>> {
    const NARROWEST_RAD: f64 = 1e-9;
    let (mut found, mut next) = (vec![(home, [DVec2::ZERO; 2])], 0);
    while let Some(&(area, [right, left])) = found.get(next) {
        for portal in portals.open_exits(area) {
            let [low, high] = portals.ends_m(portal).map(|end| end - apex);
            if low.perp_dot(high) > 0.0 && right.perp_dot(high) >= 0.0 && low.perp_dot(left) >= 0.0 {
                let low = if right.perp_dot(low) >= 0.0 { low.normalize() } else { right };
                let high = if high.perp_dot(left) >= 0.0 { high.normalize() } else { left };
                found.extend((low.perp_dot(high) > NARROWEST_RAD).then_some((portal.to, [low, high])));
            }
        }
        next = Some(next + 1).filter(|&next| next < MAX_STEPS)?;
    }
    found.sort_by_cached_key(|&(area, [right, _])| {
        let ahead = (nav.area(area).outline.centroid() - apex).normalize_or_zero();
        (area, (1e12 * (1.0 - ahead.dot(right)).copysign(ahead.perp_dot(right))) as i64)
    });
    found.dedup_by(|(area, [right, left]), (last_area, [_, last_left])| {
        let joins = area == last_area && right.distance_squared(*last_left) < 1e-12;
        *last_left = if joins { *left } else { *last_left };
        joins
    });
    found.shrink_to_fit();
    (found.len() <= MAX_CONES).then_some(found)
}
