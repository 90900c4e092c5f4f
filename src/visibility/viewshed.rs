//! All that one eye sees, as a ring of upright slices through the level.
//!
//! A column is the half-plane through the eye in one direction. A brush with upright walls and a level top cuts it
//! in a rectangle, so whether it hides a point takes a few comparisons. Distance along a column is measured on the
//! larger of x and y, which needs no root and no angle.

use std::sync::LazyLock;

use glam::{BVec4A, DVec3, Vec2, Vec3, Vec4};

use super::{Screens, Visibility};
use crate::geometry::{Bounds, Brush, Mask};
use crate::map::Level;
use crate::nav::AreaId;
use crate::soldier::perception::SIGHT_RANGE_M;

/// A column is at most 4 mrad wide, so the edge of a shadow is off by at most 10 cm at 50 m.
const PER_SIDE: usize = 512;
const COLUMNS: usize = 4 * PER_SIDE;

/// Each column's direction, and the inverse of that.
static DIRECTIONS: LazyLock<Vec<[Vec2; 2]>> = LazyLock::new(|| {
    let direction = |column: usize| {
        let aside = 2.0 * ((column % PER_SIDE) as f32 + 0.5) / PER_SIDE as f32 - 1.0;
        [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][column / PER_SIDE].rotate(Vec2::new(1.0, aside))
    };
    (0..COLUMNS).map(direction).map(|direction| [direction, direction.recip()]).collect()
});

/// The column of an offset from the eye, with its fraction.
fn bearing(offset: Vec2) -> f32 {
    let (side, aside) = if offset.x.abs() >= offset.y.abs() {
        (if offset.x > 0.0 { 0.0 } else { 2.0 }, offset.y / offset.x)
    } else {
        (if offset.y > 0.0 { 1.0 } else { 3.0 }, -offset.x / offset.y)
    };
    (side + (aside + 1.0) / 2.0) * PER_SIDE as f32
}

/// A rectangle in a column, measured from the eye.
#[derive(Debug, Clone, Copy, Default)]
struct Slice {
    near_m: f32,
    far_m: f32,
    bottom_m: f32,
    top_m: f32,
    /// A brush that need not fill the rectangle, since it slopes or moves, and so is asked itself.
    unsure: Option<u32>,
}

/// The slopes from the eye between which all beyond a depth is known to be hidden.
#[derive(Debug, Clone, Copy)]
struct Band {
    low: f32,
    high: f32,
    depth_m: f32,
}

impl Band {
    const EMPTY: Self = Self { low: 0.0, high: 0.0, depth_m: f32::INFINITY };

    /// All that could be seen of a slice.
    fn around(Slice { near_m, far_m, bottom_m, top_m, .. }: Slice) -> Self {
        let (near_m, far_m) = (near_m.max(1e-6), far_m.max(1e-6));
        Self {
            low: bottom_m / if bottom_m < 0.0 { near_m } else { far_m },
            high: top_m / if top_m > 0.0 { near_m } else { far_m },
            depth_m: near_m,
        }
    }

    fn hides(&self, other: &Self) -> bool {
        self.depth_m <= other.depth_m && self.low <= other.low && other.high <= self.high
    }

    /// Takes in a wall. Where the two cannot be joined, the one that is likely to hide more is kept.
    fn add(&mut self, wall: Self) {
        let (width, own_width) = (wall.high - wall.low, self.high - self.low);
        let is_apart = wall.low > self.high + 1e-5 || wall.high < self.low - 1e-5;
        if (is_apart && width > own_width) || (wall.depth_m < self.depth_m - 0.5 && 2.0 * width > own_width) {
            *self = wall;
        } else if !is_apart {
            let depth_m = self.depth_m.max(wall.depth_m);
            *self = Self { low: self.low.min(wall.low), high: self.high.max(wall.high), depth_m };
        }
    }
}

/// A box as the eye has it.
struct Block {
    min: Vec3,
    max: Vec3,
}

impl Block {
    fn new(bounds: &Bounds, eye: DVec3) -> Self {
        Self { min: (bounds.min - eye).as_vec3(), max: (bounds.max - eye).as_vec3() }
    }

    fn near_m(&self) -> f32 {
        self.min.max(-self.max).truncate().max_element().max(0.0)
    }

    /// The columns that cross it, less those in which `bands` plainly hide it, each with its slice.
    fn visit(&self, bands: &mut [Band], mut visit: impl FnMut(usize, Slice, &mut Band) -> bool) {
        const RING: f32 = COLUMNS as f32;
        let (min, max, near_m) = (self.min.truncate(), self.max.truncate(), self.near_m());
        let far_m = max.max(-min).max_element();
        let whole = Slice { near_m, far_m, bottom_m: self.min.z, top_m: self.max.z, unsure: None };
        let (mut first, mut last) = (0.0, RING - 1.0);
        if near_m > 1e-3 {
            let middle = bearing(min + max);
            let turns = Vec4::from_array([min, max, min.with_y(max.y), max.with_y(min.y)].map(bearing)) - middle;
            let turns = turns - (turns / RING).round() * RING;
            (first, last) = (RING + middle + turns.min_element(), RING + middle + turns.max_element());
        }
        let (outline, directions) = (Band::around(whole), &DIRECTIONS[..]);
        for column in (first as usize..last as usize + 1).map(|column| column % COLUMNS) {
            if bands[column].hides(&outline) {
                continue;
            }
            let (a, b) = (min * directions[column][1], max * directions[column][1]);
            let slice = Slice { near_m: a.min(b).max_element().max(0.0), far_m: a.max(b).min_element(), ..whole };
            if slice.near_m <= slice.far_m && !visit(column, slice, &mut bands[column]) {
                return;
            }
        }
    }
}

/// Cuts a slice of a brush's box down to the brush's slanted walls.
fn within_walls(mut slice: Slice, walls: &[(Vec2, f32)], direction: Vec2) -> Option<Slice> {
    for &(normal, gap_m) in walls {
        let approach = -normal.dot(direction);
        if approach >= 0.0 {
            slice.near_m = slice.near_m.max(gap_m / approach);
        } else {
            slice.far_m = slice.far_m.min(gap_m / approach);
        }
    }
    (slice.near_m <= slice.far_m).then_some(slice)
}

#[derive(Debug)]
pub struct Viewshed {
    eye: DVec3,
    /// Column `i` has `slices[starts[i]..starts[i + 1]]`, roughly the nearest first.
    starts: Vec<u32>,
    slices: Vec<Slice>,
    /// The thesis's BitString: a bit for each area, clear where no body on it can be seen even with every door open.
    in_view: Vec<u64>,
}

impl Viewshed {
    pub(super) fn new(eye: DVec3, Visibility { at_rest, headroom, .. }: &Visibility, level: &Level) -> Self {
        // Every line that is asked about stays within this.
        let reach = Block::new(&headroom.iter().copied().fold(Bounds::around([eye]), Bounds::union), eye);
        let brushes = level.pieces.len();
        let block = |item: usize| {
            let bounds = if item < brushes { &at_rest.brush(item).bounds } else { &headroom[item - brushes] };
            let Block { min, max } = Block::new(bounds, eye);
            Block { min: min.max(reach.min), max: max.min(reach.max) }
        };
        let mut nearest_first: Vec<u64> = (0..brushes + headroom.len())
            .filter(|&item| item >= brushes || at_rest.brush(item).mask.meets(Mask::SIGHT))
            .map(|item| (item, block(item)))
            .filter(|(_, block)| block.min.cmple(block.max).all() && f64::from(block.near_m()) < SIGHT_RANGE_M)
            .map(|(item, block)| u64::from(block.near_m().abs().to_bits()) << 32 | item as u64)
            .collect();
        nearest_first.sort_unstable();

        let (mut bands, mut in_view) = (vec![Band::EMPTY; COLUMNS], vec![0; headroom.len().div_ceil(64)]);
        let mut cut = Vec::with_capacity(8 * COLUMNS);
        for item in nearest_first.into_iter().map(|key| key as u32 as usize) {
            if let Some(area) = item.checked_sub(brushes) {
                block(item).visit(&mut bands, |_, slice, band| {
                    let is_hidden = band.hides(&Band::around(slice));
                    in_view[area / 64] |= u64::from(!is_hidden) << (area % 64);
                    is_hidden
                });
            } else {
                let moves = level.pieces[item].mover.is_some();
                cut_brush((item, at_rest.brush(item)), moves, &block(item), eye, &mut bands, &mut cut);
            }
        }

        let (mut starts, mut slices) = (vec![0; COLUMNS + 1], vec![Slice::default(); cut.len()]);
        cut.iter().for_each(|&(column, _)| starts[column as usize] += 1);
        (1..=COLUMNS).for_each(|column| starts[column] += starts[column - 1]);
        for &(column, slice) in cut.iter().rev() {
            starts[column as usize] -= 1;
            slices[starts[column as usize] as usize] = slice;
        }
        Self { eye, starts, slices, in_view }
    }

    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    pub fn may_see(&self, area: AreaId) -> bool {
        self.in_view[area.index() / 64] >> (area.index() % 64) & 1 == 1
    }

    /// Which of four points, at `heights_m` above `foot`, no brush hides.
    pub fn sees(&self, foot: DVec3, heights_m: Vec4, screens: &Screens) -> BVec4A {
        let offset = (foot - self.eye).as_vec3();
        let (column, depth_m) = (bearing(offset.truncate()) as usize % COLUMNS, offset.x.abs().max(offset.y.abs()));
        let (slopes, mut hidden) = ((heights_m + offset.z) / depth_m.max(1e-3), BVec4A::FALSE);
        for slice in &self.slices[self.starts[column] as usize..self.starts[column + 1] as usize] {
            if slice.near_m > depth_m {
                continue;
            }
            let (a, b) = (slopes * slice.near_m, slopes * slice.far_m.min(depth_m));
            let mut met = a.min(b).cmple(Vec4::splat(slice.top_m)) & a.max(b).cmpge(Vec4::splat(slice.bottom_m));
            if let Some(brush) = slice.unsure.filter(|_| (met & !hidden).any()) {
                let point = |lane: usize| foot + DVec3::Z * f64::from(heights_m[lane]);
                let is_met = |lane| met.test(lane) && screens.is_across(brush as usize, self.eye, point(lane));
                met = BVec4A::from_array(std::array::from_fn(is_met));
            }
            hidden |= met;
            if hidden.all() {
                break;
            }
        }
        !hidden
    }
}

/// Adds a brush's slices to `cut`, but for those that nearer walls hide.
fn cut_brush(
    (index, brush): (usize, &Brush),
    moves: bool,
    block: &Block,
    eye: DVec3,
    bands: &mut [Band],
    cut: &mut Vec<(u32, Slice)>,
) {
    let upright = brush.oblique_faces().iter().filter(|plane| plane.normal.z == 0.0);
    let walls: smallvec::SmallVec<[_; 8]> =
        upright.map(|plane| (plane.normal.truncate().as_vec2(), plane.gap_m(eye) as f32)).collect();
    let unsure = (moves || walls.len() < brush.oblique_faces().len()).then_some(index as u32);
    let directions = &DIRECTIONS[..];
    block.visit(bands, |column, slice, band| {
        if let Some(slice) = within_walls(slice, &walls, directions[column][0])
            && !band.hides(&Band::around(slice))
        {
            cut.push((column as u32, Slice { unsure, ..slice }));
            if unsure.is_none() && slice.near_m > 0.0 {
                band.add(Band::around(Slice { far_m: slice.near_m, ..slice }));
            }
        }
        true
    });
}
