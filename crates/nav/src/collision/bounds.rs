//! Axis-aligned boxes.

use glam::DVec3;

/// An axis-aligned bounding box, in metres.
#[doc(alias = "aabb")]
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The box that contains nothing, and the identity for [`Self::union`].
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The smallest box that contains all the points, or [`Self::EMPTY`] if there are none.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    /// The smallest box that contains both boxes.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box that covers this one throughout a move by `travel`.
    #[inline]
    pub fn swept(self, travel: DVec3) -> Self {
        self.union(Self { min: self.min + travel, max: self.max + travel })
    }

    /// Moves both faces on each axis outwards by `by`. Negative components shrink the box.
    #[inline]
    pub fn padded(self, by: DVec3) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// Whether the boxes intersect. Contact at the boundary counts.
    #[doc(alias = "intersects")]
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// The eight corners. Bit `n` of the index selects the minimum or maximum on axis `n`.
    #[inline]
    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|bits| {
            DVec3::from_array([0, 1, 2].map(|axis| [self.min, self.max][bits >> axis & 1][axis]))
        })
    }

    /// The point midway between `min` and `max`.
    #[inline]
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The full extent along each axis.
    #[inline]
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The range of `t`, within 0 to 1, for which `from + t × delta` lies in the box (the slab test).
    #[inline]
    pub fn clip(&self, from: DVec3, delta: DVec3) -> Option<(f64, f64)> {
        let (mut enter, mut exit) = (0.0_f64, 1.0_f64);
        for axis in 0..3 {
            let (low, high) = (self.min[axis] - from[axis], self.max[axis] - from[axis]);
            if delta[axis] != 0.0 {
                let (a, b) = (low / delta[axis], high / delta[axis]);
                (enter, exit) = (larger(smaller(a, b), enter), smaller(larger(a, b), exit));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enter <= exit).then_some((enter, exit))
    }
}

/// This and `smaller` compile to one instruction each, whereas `f64::max` needs several to handle NaN.
#[inline]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// A ray with a precomputed reciprocal, for testing many boxes without divisions or branches.
pub struct Probe {
    /// The origin, offset slightly each way so that rounding never rejects a box that the ray touches.
    from: [DVec3; 2],
    per_metre: DVec3,
}

impl Probe {
    pub fn new(from: DVec3, delta: DVec3) -> Self {
        const HAIR_M: f64 = 1e-6;
        Self {
            from: [from + HAIR_M, from - HAIR_M],
            per_metre: delta.recip().clamp(DVec3::splat(-1e100), DVec3::splat(1e100)),
        }
    }

    /// A conservative test: it is false only if [`Bounds::clip`] would return `None`.
    #[inline]
    pub fn may_meet(&self, bounds: &Bounds) -> bool {
        let (low, high) = ((bounds.min - self.from[0]) * self.per_metre, (bounds.max - self.from[1]) * self.per_metre);
        let enter = larger(larger(smaller(low.x, high.x), smaller(low.y, high.y)), larger(smaller(low.z, high.z), 0.0));
        let exit = smaller(smaller(larger(low.x, high.x), larger(low.y, high.y)), smaller(larger(low.z, high.z), 1.0));
        enter <= exit
    }
}
