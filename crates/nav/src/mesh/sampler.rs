//! Uniform random sampling of places on the navmesh.

use glam::DVec2;
use rand::{Rng, RngExt};

use super::{AreaId, NavMesh, Place};
use crate::collision::{Floor, HalfPlane, Polygon};

/// Draws places uniformly from a set of areas.
#[doc(alias = "random_point")]
#[derive(Debug)]
pub struct Sampler {
    /// Each triangle, with the cumulative area up to and including it.
    triangles: Vec<(AreaId, Floor, [DVec2; 3], f64)>,
    /// The total area sampled, measured in XY.
    pub total_m2: f64,
}

impl Sampler {
    /// Samples the whole of `areas`, which must not be empty.
    pub fn new(nav: &NavMesh, areas: impl Iterator<Item = AreaId>) -> Self {
        Self::within(nav, areas, &[])
    }

    /// Samples the parts of `areas` inside all of `sides`.
    fn within(nav: &NavMesh, areas: impl Iterator<Item = AreaId>, sides: &[HalfPlane]) -> Self {
        let (mut triangles, mut total_m2) = (Vec::new(), 0.0);
        for (id, area) in areas.map(|id| (id, nav.area(id))) {
            for (corners, area_m2) in area.outline.within(sides).iter().flat_map(Polygon::triangles) {
                total_m2 += area_m2.max(0.0);
                triangles.push((id, area.floor, corners, total_m2));
            }
        }
        Self { triangles, total_m2 }
    }

    /// Samples the floor within `radius_m` of a place that can be walked to without leaving that radius. Areas under
    /// doors are excluded, unless `centre` is on one.
    pub fn about(nav: &NavMesh, centre: Place, radius_m: f64) -> Self {
        const SIDES: u32 = 16;
        let (middle, mut areas) = (centre.feet.truncate(), vec![centre.area]);
        let mut known = rustc_hash::FxHashSet::from_iter([centre.area]);
        for index in 0.. {
            let Some(&area) = areas.get(index) else { break };
            for (_, seam) in nav.exits(area).filter(|(_, gateway)| gateway.is_seam()) {
                let range_m = crate::collision::nearest_on_segment(seam.ends[0], seam.ends[1], middle).distance(middle);
                if range_m < radius_m && known.insert(seam.to) {
                    areas.push(seam.to);
                }
            }
        }
        let half_rad = std::f64::consts::PI / f64::from(SIDES);
        let normals = (0..SIDES).map(|side| DVec2::from_angle(2.0 * half_rad * f64::from(side)));
        let side = |normal: DVec2| HalfPlane { normal, offset_m: normal.dot(middle) + radius_m * libm::cos(half_rad) };
        let open = areas.into_iter().filter(|&id| id == centre.area || nav.area(id).flags.door.is_none());
        Self::within(nav, open, &normals.map(side).collect::<Vec<_>>())
    }

    /// Draws a place. Call it only if `total_m2` is above 0.
    pub fn draw(&self, rng: &mut impl Rng) -> Place {
        let below_m2 = rng.random::<f64>() * self.total_m2;
        let (area, floor, [a, b, c], _) =
            self.triangles[self.triangles.partition_point(|triangle| triangle.3 < below_m2)];
        let (u, v): (f64, f64) = rng.random();
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        Place { area, feet: floor.lift(a + (b - a) * u + (c - a) * v) }
    }
}
