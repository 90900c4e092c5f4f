//! Axis-aligned boxes.

use glam::DVec3;

/// An axis-aligned box, in metres.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub(crate) fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Around all the places on its way as it moves by `travel`.
    pub(crate) fn swept(self, travel: DVec3) -> Self {
        self.union(Self { min: self.min + travel, max: self.max + travel })
    }

    pub(crate) fn padded(self, by: DVec3) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub(crate) fn touches(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub(crate) fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|bits| {
            DVec3::from_array([0, 1, 2].map(|axis| [self.min, self.max][bits >> axis & 1][axis]))
        })
    }

    pub(crate) fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub(crate) fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The fractions of `from + t × delta`, within 0 to 1, that lie in the box.
    pub(crate) fn clip(&self, from: DVec3, delta: DVec3) -> Option<(f64, f64)> {
        let (mut enter, mut exit) = (0.0_f64, 1.0_f64);
        for axis in 0..3 {
            let (low, high) = (self.min[axis] - from[axis], self.max[axis] - from[axis]);
            if delta[axis] != 0.0 {
                let (a, b) = (low / delta[axis], high / delta[axis]);
                enter = enter.max(a.min(b));
                exit = exit.min(a.max(b));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enter <= exit).then_some((enter, exit))
    }
}
