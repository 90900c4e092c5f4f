//! An index of a small level by the lines through it, for raycasts without a tree to descend.
//!
//! Lines in plan are binned by slope and offset, and each bin holds a bit for every box that one of its lines crosses.
//! Other rows of bits hold the boxes that begin before, or end after, each slice of each axis. A ray's candidates are
//! the intersection of a few rows, and the largest boxes have the first bits, so the first candidate often blocks it.

use std::ops::{ControlFlow, RangeInclusive};

use glam::{DVec3, Vec2, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::{Bounds, Brush, Mask};

/// With fewer boxes the BVH has only one level, and with more its depth grows slower than the rows do.
const BOXES: RangeInclusive<usize> = 17..=1280;
/// The bins of slope from -1 to 1, for lines that run mostly along X, and as many again for Y.
const SLOPES: usize = 33;
const BINS_PER_SLOPE: f32 = (SLOPES / 2) as f32;
/// The bins of offset for each slope, and the slices of each axis.
const BINS: usize = 128;
const MIDDLE: f32 = (BINS / 2) as f32;
/// Rays may reach this many times as far from the centre as the level does.
const REACH: f32 = 4.0;
/// Boxes are padded by this share of that reach, which covers the rounding of single precision.
const SLACK: f32 = 2e-6;

const FIRST_SLICE_ROW: usize = 2 * SLOPES * BINS;
/// The boxes that block sight, and then all of them.
const FIRST_LAYER_ROW: usize = FIRST_SLICE_ROW + 6 * BINS;

#[derive(Debug)]
pub struct LineSpace {
    centre: DVec3,
    reach_m: f32,
    /// For the three axes, and for offsets.
    bins_per_metre: Vec4,
    /// The brush of each bit, and its box about the centre.
    brushes: Vec<u32>,
    boxes: Vec<[Vec3A; 2]>,
    words_per_row: usize,
    words: Vec<u64>,
}

/// The bin of each number, counted from the middle of [`BINS`]. Those outside fall in the nearest, so order is kept.
#[inline(always)]
fn bins(from_middle: Vec4) -> [usize; 4] {
    // Adding this leaves the nearest integer in the low bits, which is much faster than a cast.
    const SHIFT: f32 = 8_388_608.0 + MIDDLE;
    let shifted = from_middle.clamp(Vec4::splat(-MIDDLE), Vec4::splat(MIDDLE - 1.0)) + SHIFT;
    shifted.to_array().map(|it| it.to_bits() as usize % BINS)
}

impl LineSpace {
    /// `boxes` are those of `brushes`, over their whole travel. Returns `None` where a BVH is faster.
    pub fn new(brushes: &[Brush], boxes: &[Bounds]) -> Option<Self> {
        BOXES.contains(&boxes.len()).then_some(())?;
        let all = boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let (centre, half, words_per_row) = (all.centre(), all.size() / 2.0 + 1.0, boxes.len().div_ceil(64));
        let mut order: Vec<u32> = (0..boxes.len() as u32).collect();
        order.sort_by_key(|&it| std::cmp::Reverse(blocking_m2(&brushes[it as usize]).to_bits()));
        let mut index = Self {
            centre,
            reach_m: REACH * half.max_element() as f32,
            bins_per_metre: MIDDLE / half.extend(half.x + half.y).as_vec4(),
            brushes: Vec::new(),
            boxes: Vec::new(),
            words_per_row,
            words: vec![0; (FIRST_LAYER_ROW + 2) * words_per_row],
        };
        let slack = DVec3::splat(f64::from(SLACK * index.reach_m));
        for (bit, &brush) in order.iter().enumerate() {
            let Bounds { min, max } = boxes[brush as usize].padded(slack);
            index.add(bit, [min, max].map(|corner| (corner - centre).as_vec3a()), brushes[brush as usize].mask);
        }
        Some(Self { brushes: order, ..index })
    }

    fn add(&mut self, bit: usize, [min, max]: [Vec3A; 2], mask: Mask) {
        self.boxes.push([min, max]);
        let mut set = |first: usize, low: usize, high: usize| {
            (first + low..first + high + 1)
                .for_each(|row| self.words[row * self.words_per_row + bit / 64] |= 1 << (bit % 64));
        };
        for (along, slope_bin) in (0..2).flat_map(|along| (0..SLOPES).map(move |slope_bin| (along, slope_bin))) {
            let slopes = (Vec2::new(-0.501, 0.501) + slope_bin as f32) / BINS_PER_SLOPE - 1.0;
            let rises = [slopes * min[along], slopes * max[along]];
            let low_m = min[1 - along] - rises[0].max(rises[1]).max_element();
            let high_m = max[1 - along] - rises[0].min(rises[1]).min_element();
            let [low, high, ..] = bins(Vec4::new(low_m, high_m, 0.0, 0.0) * self.bins_per_metre.w);
            set((along * SLOPES + slope_bin) * BINS, low, high);
        }
        let [firsts, lasts] = [min, max].map(|corner| bins(corner.extend(0.0) * self.bins_per_metre));
        for axis in 0..3 {
            set(FIRST_SLICE_ROW + 2 * axis * BINS, firsts[axis], BINS - 1);
            set(FIRST_SLICE_ROW + (2 * axis + 1) * BINS, 0, lasts[axis]);
        }
        set(FIRST_LAYER_ROW, usize::from(!mask.meets(Mask::SIGHT)), 1);
    }

    /// Calls `visit` with each brush in `mask` that the ray may hit, and with some others, the largest first. It also says
    /// whether the ray surely passes through that brush's box. Returns false, and visits none, if the ray is out of reach.
    #[inline(always)]
    pub fn walk(
        &self,
        from: DVec3,
        to: DVec3,
        mask: Mask,
        mut visit: impl FnMut(usize, bool) -> ControlFlow<(), f64>,
    ) -> bool {
        let (start, way, mut end) = ((from - self.centre).as_vec3a(), (to - from).as_vec3a(), Vec3A::ONE);
        if !(start.abs() + way.abs()).cmplt(Vec3A::splat(self.reach_m)).all() {
            return false;
        }
        let per_metre = way.recip().clamp(Vec3A::splat(-1e25), Vec3A::splat(1e25));
        let margin = per_metre.abs() * (2.0 * SLACK * self.reach_m);
        // Both ways of binning the line are worked out, and one is picked with no branch.
        let is_along_y = way.yxzz().abs().cmpgt(way.xyzz().abs());
        let slopes = way.yxzz() * per_metre.xyzz();
        let offsets_m = start.yxzz() - slopes * start.xyzz();
        let [slope, offset_m] = [slopes, offsets_m].map(|both| Vec4::select(is_along_y, both.yxzw(), both).x);
        let along = (is_along_y.bitmask() & 1) as usize;
        let lows = bins(start.min(start + way).extend(offset_m) * self.bins_per_metre);
        let highs = bins(start.max(start + way).extend(slope) * self.bins_per_metre.with_w(BINS_PER_SLOPE));
        let row = |number: usize| &self.words[number * self.words_per_row..][..self.words_per_row];
        let slices = |axis: usize| {
            let first = FIRST_SLICE_ROW + 2 * axis * BINS;
            (row(first + highs[axis]), row(first + BINS + lows[axis]))
        };
        let crossed = row((along * SLOPES + highs[3] + SLOPES / 2 - BINS / 2) * BINS + lows[3]);
        let ((begun, unended), (below, above)) = (slices(along), slices(2));
        let layer = row(FIRST_LAYER_ROW + usize::from(mask != Mask::SIGHT));
        for word in 0..self.words_per_row {
            let mut bits = crossed[word] & begun[word] & unended[word] & below[word] & above[word] & layer[word];
            while bits != 0 {
                let bit = 64 * word + bits.trailing_zeros() as usize;
                let [low, high] = self.boxes[bit].map(|corner| (corner - start) * per_metre);
                let (enter, exit) = (low.min(high), low.max(high));
                let overlaps =
                    |enter: Vec3A, exit: Vec3A| enter.max(Vec3A::ZERO).max_element() <= exit.min(end).min_element();
                if overlaps(enter, exit) {
                    let is_through = overlaps(enter + margin, exit - margin);
                    let ControlFlow::Continue(fraction) = visit(self.brushes[bit] as usize, is_through) else {
                        return true;
                    };
                    end = Vec3A::splat(fraction as f32);
                }
                bits &= bits - 1;
            }
        }
        true
    }
}

/// How much of a level ray's way a brush takes up. Boxes are tried before other shapes, which are slower to test.
fn blocking_m2(brush: &Brush) -> f64 {
    let size = brush.bounds.size();
    (size.x + size.y) * size.z * if brush.is_cuboid() { 1.0 } else { 0.05 }
}
