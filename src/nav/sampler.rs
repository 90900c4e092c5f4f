//! Random places, evenly spread over a set of areas.

use glam::DVec2;
use rand::{Rng, RngExt};

use super::{AreaId, NavMesh, Place};

pub struct Sampler<'a> {
    nav: &'a NavMesh,
    /// Each triangle with the total area up to and including it.
    triangles: Vec<(AreaId, [DVec2; 3], f64)>,
    total_m2: f64,
}

impl<'a> Sampler<'a> {
    /// `areas` must not be empty.
    pub fn new(nav: &'a NavMesh, areas: impl Iterator<Item = AreaId>) -> Self {
        let (mut triangles, mut total_m2) = (Vec::new(), 0.0);
        for id in areas {
            for (corners, area_m2) in nav.area(id).outline.triangles() {
                total_m2 += area_m2.max(0.0);
                triangles.push((id, corners, total_m2));
            }
        }
        Self { nav, triangles, total_m2 }
    }

    pub fn draw(&self, rng: &mut impl Rng) -> Place {
        let below_m2 = rng.random::<f64>() * self.total_m2;
        let (id, [a, b, c], _) = self.triangles[self.triangles.partition_point(|triangle| triangle.2 < below_m2)];
        let (u, v): (f64, f64) = rng.random();
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        self.nav.place(id, a + (b - a) * u + (c - a) * v)
    }
}
