//! Planes in 3D, and planes as height functions over XY.

use glam::{DVec2, DVec3};

/// The points with `normal · p = offset_m`. The unit normal points out of the solid.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Plane {
    /// The unit normal.
    pub normal: DVec3,
    /// The signed distance from the origin to the plane, along the normal.
    pub offset_m: f64,
}

impl Plane {
    /// The plane through three points that run counter-clockwise seen from outside, or `None` if they are collinear.
    #[inline]
    pub fn through([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let normal = ((b - a).try_normalize()?).cross((c - a).try_normalize()?);
        (normal.length() > 1e-9).then(|| Self::facing(normal, a))
    }

    /// The plane through `point` whose normal is along `direction`, which must not be zero.
    #[inline]
    pub fn facing(direction: DVec3, point: DVec3) -> Self {
        // Snap tiny components, so that rounding in a saved file cannot make an axis-aligned face oblique.
        let normal = direction.normalize().map(|part| if part.abs() < 1e-7 { 0.0 } else { part }).normalize();
        Self { normal, offset_m: normal.dot(point) }
    }

    /// The signed distance from the plane to `point`, positive outside.
    #[inline]
    pub fn gap_m(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset_m
    }

    /// Whether the normal is parallel to a coordinate axis.
    #[inline]
    pub fn is_axial(&self) -> bool {
        self.normal.cmpne(DVec3::ZERO).bitmask().count_ones() == 1
    }

    /// Clips a convex polygon to the part behind the plane.
    pub fn clip(&self, outline: &[DVec3]) -> Vec<DVec3> {
        const ON_PLANE_M: f64 = 1e-7;
        let mut kept = Vec::with_capacity(outline.len() + 1);
        for (index, &a) in outline.iter().enumerate() {
            let b = outline[(index + 1) % outline.len()];
            let (gap_a, gap_b) = (self.gap_m(a), self.gap_m(b));
            if gap_a <= ON_PLANE_M {
                kept.push(a);
            }
            if gap_a.min(gap_b) < -ON_PLANE_M && gap_a.max(gap_b) > ON_PLANE_M {
                kept.push(a.lerp(b, gap_a / (gap_a - gap_b)));
            }
        }
        kept
    }
}

/// A non-vertical plane, expressed as a height function over XY.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Floor {
    /// The rise per metre along X and along Y.
    pub slope: DVec2,
    /// The height at X = Y = 0.
    pub origin_z: f64,
}

impl Floor {
    /// Converts a plane, which must not be vertical.
    #[inline]
    pub fn of(plane: &Plane) -> Self {
        Self { slope: -plane.normal.truncate() / plane.normal.z, origin_z: plane.offset_m / plane.normal.z }
    }

    /// The height of the plane at an XY position.
    #[inline]
    pub fn z_at(&self, point: DVec2) -> f64 {
        self.origin_z + self.slope.dot(point)
    }

    /// Projects an XY position vertically onto the plane.
    #[inline]
    pub fn lift(&self, point: DVec2) -> DVec3 {
        point.extend(self.z_at(point))
    }
}
