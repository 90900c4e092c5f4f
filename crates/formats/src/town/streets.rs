//! Subdivides a town into blocks, cutting across the longest side at a slight angle. Smaller blocks get narrower
//! streets.

use defilade_nav::collision::{HalfPlane, Polygon};
use glam::DVec2;
use rand::{Rng, RngExt};

pub struct Street {
    pub ends: [DVec2; 2],
    pub width_m: f64,
}

pub fn lay_out(town: Polygon, longest_block_m: f64, rng: &mut impl Rng) -> (Vec<Polygon>, Vec<Street>) {
    let (mut pending, mut blocks, mut streets) = (vec![town], Vec::new(), Vec::new());
    while let Some(quarter) = pending.pop() {
        let longest = quarter.edges().max_by(|(a, b), (c, d)| a.distance(*b).total_cmp(&c.distance(*d)));
        let Some((a, b)) = longest.filter(|(a, b)| a.distance(*b) > longest_block_m) else {
            blocks.push(quarter);
            continue;
        };
        let length_m = a.distance(b);
        let width_m = if length_m < 1.3 * longest_block_m && rng.random_bool(0.4) {
            2.0
        } else {
            (length_m.sqrt() * 0.7).min(14.0)
        };
        let normal = DVec2::from_angle(rng.random_range(-0.13..0.13)).rotate((b - a) / length_m);
        let middle = quarter.centroid() + normal * length_m * rng.random_range(-0.08..0.08);
        let reach = normal.perp() * 4.0 * length_m;
        if let Some((enter, exit)) = quarter.clip_segment(middle - reach, middle + reach) {
            streets.push(Street {
                ends: [enter, exit].map(|share| (middle - reach).lerp(middle + reach, share)),
                width_m,
            });
        }
        let half = |normal: DVec2| quarter.clipped(&HalfPlane { normal, offset_m: normal.dot(middle) - width_m / 2.0 });
        pending.extend(
            [half(normal), half(-normal)].into_iter().flatten().map(|half| Polygon::hull(half.vertices().to_vec())),
        );
    }
    (blocks, streets)
}
