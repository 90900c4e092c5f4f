//! All that one eye sees, as a ring of upright slices through the level.
//!
//! A column is the half-plane through the eye in one direction. A brush with upright walls and a level top cuts it
//! in a rectangle, so whether it hides a point takes a few comparisons. Distance along a column is measured on the
//! larger of x and y, which needs no root and no angle.

use std::num::NonZeroU32;
use std::sync::LazyLock;

use defilade_nav::collision::{Bounds, Brush, Mask};
use defilade_nav::level::Level;
use defilade_nav::mesh::AreaId;
use glam::{BVec4A, DVec3, Vec2, Vec3, Vec4};
use smallvec::SmallVec;

use super::{Screens, Visibility};
use crate::combat::perception::SIGHT_RANGE_M;

/// A column is at most 5.2 mrad wide, so the edge of a shadow is off by at most 13 cm at 50 m.
const PER_SIDE: usize = 384;
const THROWN_M: f32 = 20.0;
const COLUMNS: usize = 4 * PER_SIDE;

/// Each column's direction, and the inverse of that.
static DIRECTIONS: LazyLock<Vec<[Vec2; 2]>> = LazyLock::new(|| {
    let direction = |column: usize| {
        let aside = 2.0 * ((column % PER_SIDE) as f32 + 0.5) / PER_SIDE as f32 - 1.0;
        [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][column / PER_SIDE].rotate(Vec2::new(1.0, aside))
    };
    (0..COLUMNS).map(direction).map(|direction| [direction, direction.recip()]).collect()
});

/// The columns of four offsets from the eye, with their fractions.
fn bearings(x: Vec4, y: Vec4) -> Vec4 {
    let is_along_x = x.abs().cmpge(y.abs());
    let (ahead, aside) = (Vec4::select(is_along_x, x, y), Vec4::select(is_along_x, y, -x));
    let side = Vec4::select(is_along_x, Vec4::ZERO, Vec4::ONE)
        + Vec4::select(ahead.cmpgt(Vec4::ZERO), Vec4::ZERO, Vec4::splat(2.0));
    (side + (aside / ahead + 1.0) / 2.0) * PER_SIDE as f32
}

/// A rectangle in a column, measured from the eye.
#[derive(Debug, Clone, Copy, Default)]
struct Slice {
    near_m: f32,
    far_m: f32,
    bottom_m: f32,
    top_m: f32,
    /// No slice from this one on in its column is nearer than this.
    rest_m: f32,
    /// Which [`Oddity`] it is of, counting from 1, if it need not fill the rectangle.
    unsure: Option<NonZeroU32>,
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
        let whole = Slice { near_m, far_m, bottom_m: self.min.z, top_m: self.max.z, rest_m: near_m, unsure: None };
        let (mut first, mut last) = (0.0, RING - 1.0);
        if near_m > 0.01 {
            let corners = bearings(Vec4::new(min.x, min.x, max.x, max.x), Vec4::new(min.y, max.y, min.y, max.y));
            // Seen from outside, a box takes up less than half the ring.
            let turns = corners - corners.x;
            let turns = turns - (turns / RING).round() * RING;
            (first, last) = (RING + corners.x + turns.min_element(), RING + corners.x + turns.max_element());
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

/// A brush that is more than its slices say.
#[derive(Debug)]
enum Oddity {
    /// It may have moved, so the brush itself is asked.
    Moving(usize),
    /// Each sloping face's normal, and how far the eye is outside it.
    Sloping(SmallVec<[(Vec3, f32); 2]>),
}

impl Oddity {
    /// Of four lines that meet a slice's rectangle, those that meet the brush.
    fn meets(&self, slice: &Slice, column: usize, slopes: Vec4, is_across: impl Fn(usize, usize) -> bool) -> BVec4A {
        let faces = match self {
            Self::Moving(brush) => return BVec4A::from_array([0, 1, 2, 3].map(|lane| is_across(*brush, lane))),
            Self::Sloping(faces) => faces,
        };
        let (a, b) = (slice.bottom_m / slopes, slice.top_m / slopes);
        let (mut enter_m, mut exit_m) =
            (a.min(b).max(Vec4::splat(slice.near_m)), a.max(b).min(Vec4::splat(slice.far_m)));
        for &(normal, gap_m) in faces {
            let approach = -(slopes * normal.z + normal.truncate().dot(DIRECTIONS[column][0]));
            let (is_entering, at_m) = (approach.cmpge(Vec4::ZERO), gap_m / approach);
            enter_m = Vec4::select(is_entering, enter_m.max(at_m), enter_m);
            exit_m = Vec4::select(is_entering, exit_m, exit_m.min(at_m));
        }
        enter_m.cmple(exit_m)
    }
}

/// The slices so far, each with its column.
struct Cut {
    slices: Vec<(u32, Slice)>,
    /// For each column, the last slice that lies below the eye.
    last_floors: Vec<u32>,
    oddities: Vec<Oddity>,
}

impl Cut {
    /// A floor is made of many brushes, and one slice does for a row of them.
    fn add(&mut self, column: usize, slice: Slice) {
        if slice.top_m < 0.0 && slice.unsure.is_none() {
            if let Some((_, floor)) = self.slices.get_mut(self.last_floors[column] as usize)
                && (floor.bottom_m, floor.top_m) == (slice.bottom_m, slice.top_m)
                && (floor.near_m..floor.far_m + 1e-3).contains(&slice.near_m)
            {
                floor.far_m = floor.far_m.max(slice.far_m);
                return;
            }
            self.last_floors[column] = self.slices.len() as u32;
        }
        self.slices.push((column as u32, slice));
    }
}

#[derive(Debug)]
pub struct Viewshed {
    eye: DVec3,
    /// Column `i` has `slices[starts[i]..starts[i + 1]]`, roughly the nearest first.
    starts: Vec<u32>,
    slices: Vec<Slice>,
    oddities: Vec<Oddity>,
    /// Most of what is hidden lies behind one wall, and this tells so without a look at the slices.
    bands: Vec<Band>,
    /// The thesis's BitString: a bit for each area, clear where no body on it can be seen even with every door open.
    in_view: Vec<u64>,
}

impl Viewshed {
    pub(super) fn new(eye: DVec3, Visibility { at_rest, headroom, .. }: &Visibility, level: &Level) -> Self {
        // Every line that is asked about stays within this. Only a jump pad takes a body higher than any floor.
        let mut reach = Block::new(&headroom.iter().copied().fold(Bounds::around([eye]), Bounds::union), eye);
        reach.max.z += THROWN_M;
        let brushes = at_rest.brush_count();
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
        let mut cut =
            Cut { slices: Vec::with_capacity(8 * COLUMNS), last_floors: vec![u32::MAX; COLUMNS], oddities: Vec::new() };
        for item in nearest_first.into_iter().map(|key| key as u32 as usize) {
            if let Some(area) = item.checked_sub(brushes) {
                block(item).visit(&mut bands, |_, slice, band| {
                    let is_hidden = band.hides(&Band::around(slice));
                    in_view[area / 64] |= u64::from(!is_hidden) << (area % 64);
                    is_hidden
                });
            } else {
                let is_prop = || !at_rest.brush(item).mask.meets(Mask::BODY);
                let moves = level.brush_infos.get(item).map_or_else(is_prop, |piece| piece.mover.is_some());
                cut_brush((item, at_rest.brush(item)), moves, &block(item), eye, &mut bands, &mut cut);
            }
        }

        let Cut { slices: cut, oddities, .. } = cut;
        let (mut starts, mut slices) = (vec![0; COLUMNS + 1], vec![Slice::default(); cut.len()]);
        cut.iter().for_each(|&(column, _)| starts[column as usize] += 1);
        (1..=COLUMNS).for_each(|column| starts[column] += starts[column - 1]);
        let mut nearest_m = vec![f32::INFINITY; COLUMNS];
        for &(column, slice) in cut.iter().rev() {
            let column = column as usize;
            starts[column] -= 1;
            nearest_m[column] = slice.near_m.min(nearest_m[column]);
            slices[starts[column] as usize] = Slice { rest_m: nearest_m[column], ..slice };
        }

        Self { eye, starts, slices, oddities, bands, in_view }
    }

    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    pub fn may_see(&self, area: AreaId) -> bool {
        self.in_view[area.index() / 64] >> (area.index() % 64) & 1 == 1
    }

    /// Which points no brush or smoke hides, a bit for each of four heights, `shoulder_m` left and right of `feet`.
    #[inline(always)]
    pub fn sees(&self, feet: DVec3, shoulder_m: f32, heights_m: Vec4, screens: &Screens) -> [u32; 2] {
        let offset = (feet - self.eye).as_vec3();
        let aside = offset.truncate().perp() * (shoulder_m / (offset.truncate().length() + 1e-6));
        let sides = Vec4::new(1.0, -1.0, 0.0, 0.0);
        let (x, y) = (offset.x + sides * aside.x, offset.y + sides * aside.y);
        let (columns, depths_m) = (bearings(x, y), x.abs().max(y.abs()).max(Vec4::splat(1e-3)));
        let mut seen = [0; 2];
        for (side, seen) in seen.iter_mut().enumerate() {
            let point = |lane: usize| feet + (aside * sides[side]).extend(heights_m[lane]).as_dvec3();
            let is_across = |brush, lane| screens.is_across(brush, self.eye, point(lane));
            let (column, slopes) = (columns[side] as u32 as usize % COLUMNS, (heights_m + offset.z) / depths_m[side]);
            *seen = self.sees_in(column, slopes, depths_m[side], is_across).bitmask();
            if *seen != 0 && !screens.smoke.is_empty() {
                (0..4).filter(|&lane| screens.is_smoked(self.eye, point(lane))).for_each(|lane| *seen &= !(1 << lane));
            }
        }
        seen
    }

    #[inline(always)]
    fn sees_in(&self, column: usize, slopes: Vec4, depth_m: f32, is_across: impl Fn(usize, usize) -> bool) -> BVec4A {
        let mut hidden = BVec4A::FALSE;
        if self.bands[column].hides(&Band { low: slopes.min_element(), high: slopes.max_element(), depth_m }) {
            return BVec4A::FALSE;
        }
        for slice in &self.slices[self.starts[column] as usize..self.starts[column + 1] as usize] {
            if slice.rest_m > depth_m {
                break;
            }
            let (a, b) = (slopes * slice.near_m, slopes * slice.far_m.min(depth_m));
            let mut met = Vec4::splat(slice.near_m).cmple(Vec4::splat(depth_m))
                & a.min(b).cmple(Vec4::splat(slice.top_m))
                & a.max(b).cmpge(Vec4::splat(slice.bottom_m));
            if let Some(brush) = slice.unsure.filter(|_| (met & !hidden).any()) {
                met &= self.oddities[brush.get() as usize - 1].meets(
                    &Slice { far_m: slice.far_m.min(depth_m), ..*slice },
                    column,
                    slopes,
                    &is_across,
                );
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
    cut: &mut Cut,
) {
    let upright = brush.oblique_faces().iter().filter(|plane| plane.normal.z == 0.0);
    let walls: SmallVec<[_; 8]> =
        upright.map(|plane| (plane.normal.truncate().as_vec2(), plane.gap_m(eye) as f32)).collect();
    let sloping = brush.oblique_faces().iter().filter(|plane| plane.normal.z != 0.0);
    let faces: SmallVec<_> = sloping.map(|plane| (plane.normal.as_vec3(), plane.gap_m(eye) as f32)).collect();
    let oddity =
        if moves { Some(Oddity::Moving(index)) } else { (!faces.is_empty()).then_some(Oddity::Sloping(faces)) };
    let unsure = oddity.and_then(|oddity| {
        cut.oddities.push(oddity);
        NonZeroU32::new(cut.oddities.len() as u32)
    });
    let directions = &DIRECTIONS[..];
    block.visit(bands, |column, slice, band| {
        if let Some(slice) = within_walls(slice, &walls, directions[column][0])
            && !band.hides(&Band::around(slice))
        {
            cut.add(column, Slice { unsure, ..slice });
            if unsure.is_none() && slice.near_m > 0.0 {
                band.add(Band::around(Slice { far_m: slice.near_m, ..slice }));
            }
        }
        true
    });
}
