//! Draws convex polygons into a square of texels, seen from above.

use glam::{DVec2, DVec3};

pub struct Raster<T> {
    pub origin: DVec2,
    pub texel_m: f64,
    pub side: usize,
    /// Row by row, from the least Y.
    pub texels: Vec<T>,
}

impl<T: Clone> Raster<T> {
    /// It covers a rectangle with texels of at least `min_m`, and at most `max_side` of them each way.
    pub fn over([min, max]: [DVec2; 2], min_m: f64, max_side: usize, blank: T) -> Self {
        let span_m = (max - min).max_element().max(1.0);
        let side = ((span_m / min_m) as usize).clamp(2, max_side);
        let origin = min.midpoint(max) - span_m / 2.0;
        Self { origin, texel_m: span_m / side as f64, side, texels: vec![blank; side * side] }
    }

    pub fn span_m(&self) -> f64 {
        self.texel_m * self.side as f64
    }

    /// Calls `paint` for each texel whose middle is within the outline, with the outline's height there.
    pub fn fill(&mut self, outline: impl IntoIterator<Item = DVec3>, mut paint: impl FnMut(&mut T, f32)) {
        let scaled = |corner: DVec3| ((corner.truncate() - self.origin) / self.texel_m - 0.5).extend(corner.z);
        let corners: Vec<DVec3> = outline.into_iter().map(scaled).collect();
        let (low, high) = corners.iter().fold((f64::MAX, f64::MIN), |(low, high), it| (it.y.min(low), it.y.max(high)));
        let between = |low: f64, high: f64| low.ceil() as usize..(high.ceil() as usize).min(self.side);
        for row in between(low, high) {
            let (y, edges) = (row as f64, corners.iter().zip(corners.iter().cycle().skip(1)));
            let mut crossings =
                edges.filter(|(a, b)| (a.y <= y) != (b.y <= y)).map(|(a, b)| a.lerp(*b, (y - a.y) / (b.y - a.y)));
            let Some((a, b)) = crossings.next().zip(crossings.next()) else { continue };
            for column in between(a.x.min(b.x), a.x.max(b.x)) {
                let z = a.z + (b.z - a.z) * (column as f64 - a.x) / (b.x - a.x);
                paint(&mut self.texels[row * self.side + column], z as f32);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sloping_triangle_covers_its_area_at_its_heights() {
        let mut raster = Raster::over([DVec2::ZERO, DVec2::splat(10.0)], 0.1, 1000, f32::NAN);
        let corners = [(1.0, 1.0), (9.0, 2.0), (3.0, 8.0)].map(|(x, y)| DVec3::new(x, y, x + 2.0 * y));
        raster.fill(corners, |texel, z| *texel = z);
        let covered = raster.texels.iter().enumerate().filter(|(_, z)| !z.is_nan());
        assert!((covered.clone().count() as f64 * 0.01 - 27.0).abs() < 0.3);
        for (index, z) in covered {
            let [x, y] = [index % 100, index / 100].map(|texel| 0.1 * texel as f32 + 0.05);
            assert!((z - x - 2.0 * y).abs() < 1e-3);
        }
    }
}
