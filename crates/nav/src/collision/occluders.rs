//! A top-down bitmap of the interiors of thick solids, used as an early-out for line-of-sight tests. In a dense town,
//! sampling a few points of a ray usually proves that it is blocked. With one bit for each square metre, it stays in the cache.

use std::ops::RangeInclusive;

use glam::{BVec4A, DVec3, Vec4};

use super::{Bounds, Brush, Mask};

const MAX_CELLS: f64 = 4e6;
/// The fractions along a ray at which it is sampled. Each eight are tested without a branch.
const SHARES: [[Vec4; 2]; 2] = [
    [Vec4::new(0.08, 0.2, 0.32, 0.44), Vec4::new(0.56, 0.68, 0.8, 0.92)],
    [Vec4::new(0.03, 0.14, 0.26, 0.38), Vec4::new(0.5, 0.62, 0.74, 0.97)],
];
/// A solid lower than this is a floor or a roof, which rays seldom pass through.
const MIN_HEIGHT_M: f64 = 2.0;
/// If solids cover less of the map than this, the test costs more than it saves.
const MIN_SHARE: f64 = 0.1;
/// An upper bound on single-precision error, in cells.
const SLACK: f32 = 0.01;

#[derive(Debug)]
pub struct Occluders {
    /// The map's extent, within the heights that every marked solid fills.
    bounds: Bounds,
    /// The number of words in a row of `bits`.
    stride: usize,
    bits: Vec<u32>,
}

/// The heights that most of the solids fill, weighted by their footprints.
fn usual_heights_m(solids: &[Bounds]) -> Option<RangeInclusive<f64>> {
    const LEFT_OUT: f64 = 0.2;
    let area_m2 = |solid: &Bounds| solid.size().x * solid.size().y;
    let lowest = |height_m: fn(&Bounds) -> f64| {
        let (mut sorted, mut left_m2) = (solids.to_vec(), LEFT_OUT * solids.iter().map(area_m2).sum::<f64>());
        sorted.sort_by(|a, b| height_m(a).total_cmp(&height_m(b)));
        let is_past = |solid: &&Bounds| {
            left_m2 -= area_m2(solid);
            left_m2 < 0.0
        };
        sorted.iter().find(is_past).map(height_m)
    };
    Some(-lowest(|solid| -solid.min.z)?..=lowest(|solid| solid.max.z)?).filter(|heights_m| !heights_m.is_empty())
}

impl Occluders {
    /// Rasterises static brushes. Returns `None` if the map is too large or too open to benefit.
    pub fn new(brushes: &[Brush]) -> Option<Self> {
        let is_thick = |it: &&Brush| it.is_cuboid() && it.mask == Mask::SOLID && it.bounds.size().z >= MIN_HEIGHT_M;
        let solids: Vec<Bounds> = brushes.iter().filter(is_thick).map(|brush| brush.bounds).collect();
        let (low_m, high_m) = usual_heights_m(&solids)?.into_inner();
        let all = brushes.iter().fold(Bounds::EMPTY, |all, brush| all.union(brush.bounds));
        let margin_m = f64::from(SLACK);
        let bounds =
            Bounds { min: all.min.floor().with_z(low_m + margin_m), max: all.max.ceil().with_z(high_m - margin_m) };
        let size = Some(bounds.size() + 1.0).filter(|size| size.max_element() < 1e4 && size.x * size.y < MAX_CELLS)?;
        let stride = (size.x as usize).div_ceil(32);
        let mut bits = vec![0_u32; stride * size.y as usize];
        for solid in solids.iter().filter(|solid| solid.min.z <= low_m && solid.max.z >= high_m) {
            let (low, high) = ((solid.min - bounds.min).ceil().as_usizevec3(), (solid.max - bounds.min).as_usizevec3());
            for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
                bits[y * stride + x / 32] |= 1 << (x % 32);
            }
        }
        let filled: u32 = bits.iter().map(|word| word.count_ones()).sum();
        (f64::from(filled) > MIN_SHARE * size.x * size.y).then_some(Self { bounds, stride, bits })
    }

    /// A conservative test: true means that the ray is blocked, and false means nothing.
    #[inline]
    pub fn is_pierced(&self, from: DVec3, to: DVec3) -> bool {
        let is_within = |point: DVec3| point.cmpge(self.bounds.min) & point.cmple(self.bounds.max);
        if !(is_within(from) & is_within(to)).all() {
            return false;
        }
        let (start, way) = ((from - self.bounds.min).as_vec3(), (to - from).as_vec3());
        let inside = |shares: Vec4| {
            let (x, clear_x) = whole_parts(start.x + way.x * shares);
            let (y, clear_y) = whole_parts(start.y + way.y * shares);
            let bit = |lane: usize| {
                let word = self.bits.get(whole(y[lane]) * self.stride + whole(x[lane]) / 32).unwrap_or(&0);
                (word >> (whole(x[lane]) % 32) & 1) << lane
            };
            (bit(0) | bit(1) | bit(2) | bit(3)) & (clear_x & clear_y).bitmask()
        };
        SHARES.iter().any(|&[first, second]| inside(first) | inside(second) != 0)
    }
}

fn whole(shifted: f32) -> usize {
    usize::from(shifted.to_bits() as u16)
}

/// Rounds non-negative numbers down, in the form that [`whole`] reads. The mask marks the lanes that are far enough
/// from a cell boundary to be reliable.
#[inline(always)]
fn whole_parts(numbers: Vec4) -> (Vec4, BVec4A) {
    // Adding this leaves the nearest integer in the low bits, which is much faster than a cast.
    const SHIFT: f32 = 12_582_912.0;
    let (centred, shifted) = (numbers - 0.5, numbers - 0.5 + SHIFT);
    let is_clear = (centred - (shifted - SHIFT)).abs().cmplt(Vec4::splat(0.5 - SLACK));
    (shifted, is_clear)
}
