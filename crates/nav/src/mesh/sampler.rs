//! Random places, evenly spread over a set of areas.

use glam::DVec2;
use rand::{Rng, RngExt};

use super::{AreaId, NavMesh, Place};
use crate::collision::{Floor, HalfPlane, Polygon};

#[derive(Debug)]
pub struct Sampler {
    /// Each triangle with the total area up to and including it.
    triangles: Vec<(AreaId, Floor, [DVec2; 3], f64)>,
    pub total_m2: f64,
}

impl Sampler {
    /// `areas` must not be empty.
    pub fn new(nav: &NavMesh, areas: impl Iterator<Item = AreaId>) -> Self {
        Self::within(nav, areas, &[])
    }

    /// Over the parts of the areas that are within some sides. It can be drawn from only if `total_m2` is above 0.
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

    /// Over the floor within a distance of a place that can be walked to without going further off, doorways apart.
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

    pub fn draw(&self, rng: &mut impl Rng) -> Place {
        let below_m2 = rng.random::<f64>() * self.total_m2;
        let (area, floor, [a, b, c], _) =
            self.triangles[self.triangles.partition_point(|triangle| triangle.3 < below_m2)];
        let (u, v): (f64, f64) = rng.random();
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        Place { area, feet: floor.lift(a + (b - a) * u + (c - a) * v) }
    }
}
