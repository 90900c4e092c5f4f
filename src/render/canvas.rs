//! Rasterises convex polygons into a depth buffer and a visibility buffer, four pixels at a time.
//!
//! A pixel keeps only which material is nearest. It is shaded afterwards, once, so overdraw costs little.

use std::ops::Range;

use glam::{Vec2, Vec3A, Vec3Swizzles};
use smallvec::SmallVec;
use wide::f32x4;

use super::Label;
use super::camera::{Camera, NEAR_M};
use super::material::Material;

pub const LANES: usize = 4;
pub const LANE_OFFSETS: f32x4 = f32x4::from_array([0.0, 1.0, 2.0, 3.0]);

type Corners = SmallVec<[Vec3A; 12]>;

#[derive(Default)]
pub struct Canvas {
    pub(super) camera: Camera,
    pub(super) size: [usize; 2],
    pub(super) rays: [Vec3A; 3],
    /// How many groups of pixels a row has.
    pub(super) stride: usize,
    /// The inverse of each pixel's depth, which is linear across a polygon. It is 0 for the sky.
    pub(super) nearness: Vec<f32x4>,
    /// Each pixel's index in `materials`, as a float so that it is selected as the depth is.
    pub(super) indices: Vec<f32x4>,
    /// The first is the sky's.
    pub(super) materials: Vec<Material>,
    /// For each row, where the polygon that is being drawn begins and ends.
    spans: Vec<[f32; 2]>,
}

/// The first pixel whose middle is at or past a coordinate. It avoids `ceil`, which is a function call on baseline x86-64.
#[inline]
fn pixel_from(coordinate: f32, limit: usize) -> usize {
    let most = limit as f32;
    let room = most + 0.5 - coordinate;
    // Unlike `max` and `min`, these comparisons are one instruction each.
    let room = if room > 0.0 { room } else { 0.0 };
    limit - if room < most { room } else { most } as i32 as usize
}

fn clipped_at_near_plane(corners: &Corners) -> Corners {
    let (mut kept, mut before) = (Corners::new(), corners[corners.len() - 1]);
    for &corner in corners {
        if (before.z < NEAR_M) != (corner.z < NEAR_M) {
            let (behind, ahead) = if before.z < NEAR_M { (before, corner) } else { (corner, before) };
            kept.push(behind.lerp(ahead, (NEAR_M - behind.z) / (ahead.z - behind.z)).with_z(NEAR_M));
        }
        kept.extend((corner.z >= NEAR_M).then_some(corner));
        before = corner;
    }
    kept
}

impl Canvas {
    pub(super) fn begin(&mut self, camera: Camera, size @ [width, height]: [usize; 2]) {
        (self.camera, self.size, self.rays, self.stride) = (camera, size, camera.rays(), width.div_ceil(LANES));
        for buffer in [&mut self.nearness, &mut self.indices] {
            buffer.clear();
            buffer.resize(self.stride * height, f32x4::ZERO);
        }
        // The pixels past the end of a row must not keep anything from being hidden.
        let padding = (LANE_OFFSETS + ((self.stride - 1) * LANES) as f32).simd_ge(f32x4::splat(width as f32));
        self.nearness.chunks_mut(self.stride).for_each(|row| row[row.len() - 1] = padding & f32x4::splat(f32::MAX));
        self.spans.resize(height, [0.0; 2]);
        self.materials.clear();
        self.materials.push(Material::flat([0; 3], Label::Nothing));
    }

    fn pixels_between(&self, low: Vec2, high: Vec2) -> [Range<usize>; 2] {
        let [width, height] = self.size;
        [pixel_from(low.x, width)..pixel_from(high.x, width), pixel_from(low.y, height)..pixel_from(high.y, height)]
    }

    /// The columns and rows that a box may cover, and the inverse of its least depth. `None` if it covers no pixel.
    fn cover_of(&self, [min, max]: [Vec3A; 2]) -> Option<([Range<usize>; 2], f32)> {
        let Camera { eye, ahead, right, down, focal_px, centre_px, .. } = self.camera;
        let (low, high) = (min - eye, max - eye);
        let xs = f32x4::from_array([low.x, high.x, low.x, high.x]);
        let ys = f32x4::from_array([low.y, low.y, high.y, high.y]);
        let along = |axis: Vec3A| {
            let level = xs * axis.x + ys * axis.y;
            [level + low.z * axis.z, level + high.z * axis.z]
        };
        let (depths, sideways) = (along(ahead), [along(right * focal_px), along(down * focal_px)]);
        let least = |[a, b]: [f32x4; 2]| glam::Vec4::from(a.fast_min(b).to_array()).min_element();
        let most = |[a, b]: [f32x4; 2]| glam::Vec4::from(a.fast_max(b).to_array()).max_element();
        if least(depths) >= NEAR_M {
            let nearness = depths.map(|depth| f32x4::ONE / depth);
            let [xs, ys] = sideways.map(|[a, b]| [a * nearness[0], b * nearness[1]]);
            let [low, high] = [Vec2::new(least(xs), least(ys)), Vec2::new(most(xs), most(ys))].map(|it| it + centre_px);
            let [columns, rows] = self.pixels_between(low, high);
            return (!columns.is_empty() && !rows.is_empty()).then(|| ([columns, rows], most(nearness)));
        }
        let is_beyond = |axis: usize, sign: f32| {
            least([0, 1].map(|half| sideways[axis][half] * sign - depths[half] * centre_px[axis])) > 0.0
        };
        let is_outside = most(depths) < NEAR_M || (0..2).any(|axis| is_beyond(axis, 1.0) || is_beyond(axis, -1.0));
        (!is_outside).then(|| (self.size.map(|side| 0..side), f32::MAX))
    }

    /// Whether anything in a rectangle is further than this. It costs a fraction of drawing there.
    #[inline]
    fn has_room(&self, [columns, mut rows]: [Range<usize>; 2], nearness: f32) -> bool {
        let (groups, nearness) = (columns.start / LANES..columns.end.div_ceil(LANES), f32x4::splat(nearness));
        rows.any(|row| {
            let drawn = self.nearness[row * self.stride..][groups.clone()].iter();
            drawn.fold(nearness, |furthest, &it| furthest.fast_min(it)).simd_lt(nearness).any()
        })
    }

    /// Whether any of a box could show in front of what has been drawn.
    pub(super) fn may_show(&self, corners: [Vec3A; 2]) -> bool {
        self.cover_of(corners).is_some_and(|(pixels, nearness)| self.has_room(pixels, nearness))
    }

    /// Draws a convex polygon if it faces the camera. `material` is asked for only if some of it shows.
    #[inline]
    pub(super) fn fill(&mut self, outline: &[Vec3A], normal: Vec3A, material: impl FnOnce() -> Material) {
        let gap_m = normal.dot(self.camera.eye - outline[0]);
        if gap_m > 1e-5 && self.rasterise(outline, normal / -gap_m) {
            self.materials.push(material());
        }
    }

    /// The nearness along a ray is its dot product with `slope`. Tells whether any pixel was drawn.
    fn rasterise(&mut self, outline: &[Vec3A], slope: Vec3A) -> bool {
        let (mut corners, mut least) = (Corners::new(), Vec3A::MAX);
        for &corner in outline {
            let corner = self.camera.in_view_space(corner);
            least = least.min(corner);
            corners.push(corner);
        }
        if least.z < NEAR_M {
            corners = clipped_at_near_plane(&corners);
        }
        let (mut low, mut high, centre) = (Vec3A::MAX, Vec3A::MIN, Vec3A::from(self.camera.centre_px.extend(0.0)));
        for corner in &mut corners {
            *corner = *corner / corner.z + centre;
            (low, high) = (low.min(*corner), high.max(*corner));
        }
        let [columns, rows] = self.pixels_between(low.xy(), high.xy());
        if columns.is_empty() || rows.is_empty() || !self.has_room([columns, rows.clone()], 1.0 / least.z.max(NEAR_M)) {
            return false;
        }
        self.trace_edges(&corners, rows.clone());
        let [first, across, down] = self.rays.map(|ray| ray.dot(slope));
        let (index, mut drawn) = (f32x4::splat(self.materials.len() as f32), f32x4::ZERO);
        for row in rows {
            let [left, right] = self.spans[row];
            let (start, end) = (pixel_from(left, self.size[0]), pixel_from(right, self.size[0]));
            if start >= end {
                continue;
            }
            let groups = row * self.stride + start / LANES..row * self.stride + end.div_ceil(LANES);
            let mut xs = LANE_OFFSETS + (start / LANES * LANES) as i32 as f32;
            let at_row = first + down * row as i32 as f32;
            let (start, end) = (f32x4::splat(start as i32 as f32), f32x4::splat(end as i32 as f32));
            for (nearness, indices) in self.nearness[groups.clone()].iter_mut().zip(&mut self.indices[groups]) {
                let own = xs * across + at_row;
                let shows = xs.simd_ge(start) & xs.simd_lt(end) & own.simd_gt(*nearness);
                (*nearness, *indices) = (shows.select(own, *nearness), shows.select(index, *indices));
                drawn |= shows;
                xs += LANES as f32;
            }
        }
        drawn.any()
    }

    /// Each edge is followed from its upper end, so that two polygons agree on the one that they share.
    fn trace_edges(&mut self, corners: &[Vec3A], rows: Range<usize>) {
        self.spans[rows].fill([f32::MAX, f32::MIN]);
        let mut before = corners[corners.len() - 1];
        for &corner in corners {
            let (top, bottom) = if before.y < corner.y { (before, corner) } else { (corner, before) };
            let [first, end] = [top.y, bottom.y].map(|y| pixel_from(y, self.size[1]));
            let (run, mut y) = ((bottom.x - top.x) / (bottom.y - top.y), first as i32 as f32 + 0.5 - top.y);
            for [left, right] in &mut self.spans[first..end] {
                let x = top.x + y * run;
                (*left, *right) = (if x < *left { x } else { *left }, if x > *right { x } else { *right });
                y += 1.0;
            }
            before = corner;
        }
    }

    /// Draws a ball of smoke or fire wherever `opaque_m` of it lies before what is there. `fills` tells whether it
    /// reaches a point of the ball, and is asked once for each block of pixels.
    pub(super) fn fill_volume(
        &mut self,
        (centre, radius_m): (Vec3A, f32),
        opaque_m: f32,
        material: Material,
        fills: impl Fn(Vec3A) -> bool,
    ) {
        let Some(([columns, rows], _)) = self.cover_of([centre - radius_m, centre + radius_m]) else { return };
        let ([first, across, down], eye) = (self.rays, self.camera.eye);
        let (offset, index) = (centre - eye, f32x4::splat(self.materials.len() as f32));
        let mut blocks: Vec<Option<bool>> = vec![None; self.stride];
        for row in rows {
            if row % LANES == 0 {
                blocks.fill(None);
            }
            for (group, block) in
                blocks.iter_mut().enumerate().take(columns.end.div_ceil(LANES)).skip(columns.start / LANES)
            {
                let (xs, start) = (LANE_OFFSETS + (group * LANES) as f32, first + down * row as f32);
                let [x, y, z] = [0, 1, 2].map(|axis| xs * across[axis] + start[axis]);
                let length = (x * x + y * y + z * z).sqrt();
                let nearest_m = (x * offset.x + y * offset.y + z * offset.z) / length;
                let half_m = (nearest_m * nearest_m + (radius_m * radius_m - offset.length_squared()))
                    .fast_max(f32x4::ZERO)
                    .sqrt();
                let deep_m = (nearest_m - half_m).fast_max(f32x4::ZERO) + opaque_m;
                let (own, at) = (length / deep_m, row * self.stride + group);
                let shows = deep_m.simd_lt(nearest_m + half_m) & own.simd_gt(self.nearness[at]);
                let is_filled = || {
                    let lane = shows.to_bitmask().trailing_zeros() as usize;
                    fills(eye + Vec3A::from([x, y, z].map(|it| it.as_array()[lane])) / own.as_array()[lane])
                };
                if shows.any() && *block.get_or_insert_with(is_filled) {
                    self.nearness[at] = shows.select(own, self.nearness[at]);
                    self.indices[at] = shows.select(index, self.indices[at]);
                }
            }
        }
        self.materials.push(material);
    }
}
