//! Planes in space, and planes read as a height over the ground plan.

use glam::{DVec2, DVec3};

/// The points with `normal · p = offset_m`. The unit normal points out of the solid.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane {
    pub normal: DVec3,
    pub offset_m: f64,
}

impl Plane {
    /// The plane from whose outside the points run counter-clockwise; `None` if they are in line.
    pub fn through([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let normal = ((b - a).try_normalize()?).cross((c - a).try_normalize()?);
        (normal.length() > 1e-9).then(|| Self::facing(normal, a))
    }

    pub fn facing(direction: DVec3, point: DVec3) -> Self {
        // Rounding in a saved file must not make a level floor or a square wall oblique.
        let normal = direction.normalize().map(|part| if part.abs() < 1e-7 { 0.0 } else { part }).normalize();
        Self { normal, offset_m: normal.dot(point) }
    }

    /// Positive outside.
    pub fn gap_m(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset_m
    }

    pub fn is_axial(&self) -> bool {
        self.normal.cmpne(DVec3::ZERO).bitmask().count_ones() == 1
    }

    /// Cuts a convex outline down to the part behind the plane.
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

/// A plane that is not upright, as a height over each point of the plan.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Floor {
    pub slope: DVec2,
    pub origin_z: f64,
}

impl Floor {
    pub fn of(plane: &Plane) -> Self {
        Self { slope: -plane.normal.truncate() / plane.normal.z, origin_z: plane.offset_m / plane.normal.z }
    }

    pub fn z_at(&self, point: DVec2) -> f64 {
        self.origin_z + self.slope.dot(point)
    }

    pub fn lift(&self, point: DVec2) -> DVec3 {
        point.extend(self.z_at(point))
    }
}
