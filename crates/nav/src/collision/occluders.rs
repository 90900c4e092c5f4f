//! The insides of thick solids, seen from above. In a town of blocks, a few points of a line most often show it blocked.

use glam::{BVec4A, DVec3, Vec4};

use super::{Bounds, Brush, Mask};

const MAX_CELLS: f64 = 4e6;
/// Where along a line it is tried, four at a time.
const SHARES: [Vec4; 3] =
    [Vec4::new(0.2, 0.4, 0.6, 0.8), Vec4::new(0.1, 0.3, 0.7, 0.9), Vec4::new(0.05, 0.5, 0.75, 0.95)];
/// A thinner solid is a floor or a roof, which lines seldom run through.
const MIN_HEIGHT_M: f64 = 2.0;
/// With less of the plan than this in solids, looking costs more than it saves.
const MIN_SHARE: f64 = 0.1;
const LEVELS: f64 = 250.0;
/// More than single precision can move a point by, in cells or levels.
const SLACK: f32 = 0.01;

#[derive(Debug)]
pub struct Occluders {
    bounds: Bounds,
    /// Cells and levels to the metre.
    scale: DVec3,
    width: usize,
    /// For each square metre, a solid's first whole level and how many it fills.
    cells: Vec<[u8; 2]>,
}

impl Occluders {
    /// Of brushes that never move.
    pub fn new(brushes: &[Brush]) -> Option<Self> {
        let is_thick = |it: &&Brush| it.is_cuboid() && it.mask == Mask::SOLID && it.bounds.size().z >= MIN_HEIGHT_M;
        let all = brushes.iter().fold(Bounds::EMPTY, |all, brush| all.union(brush.bounds));
        let bounds = Bounds { min: all.min.floor(), max: all.max.ceil() };
        let size = Some(bounds.size() + 1.0)
            .filter(|size| size.min_element() > 1.0 && size.max_element() < 1e4 && size.x * size.y < MAX_CELLS)?;
        let (scale, width) = (DVec3::new(1.0, 1.0, LEVELS / size.z), size.x as usize);
        let mut cells = vec![[0; 2]; width * size.y as usize];
        for brush in brushes.iter().filter(is_thick) {
            let low = ((brush.bounds.min - bounds.min) * scale).ceil().as_uvec3();
            let high = ((brush.bounds.max - bounds.min) * scale).floor().as_uvec3();
            let core = [low.z as u8, high.z.saturating_sub(low.z) as u8];
            for index in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| y as usize * width + x as usize)) {
                cells[index] = if core[1] > cells[index][1] { core } else { cells[index] };
            }
        }
        let filled = cells.iter().filter(|[_, levels]| *levels > 0).count();
        (filled as f64 > MIN_SHARE * cells.len() as f64).then_some(Self { bounds, scale, width, cells })
    }

    /// True only if the line is blocked.
    #[inline]
    pub fn is_pierced(&self, from: DVec3, to: DVec3) -> bool {
        if !(from.min(to).cmpge(self.bounds.min) & from.max(to).cmple(self.bounds.max)).all() || (to - from).is_nan() {
            return false;
        }
        let (start, way) = (((from - self.bounds.min) * self.scale).as_vec3(), ((to - from) * self.scale).as_vec3());
        SHARES.iter().any(|&shares| {
            let (x, clear_x) = whole_parts(start.x + way.x * shares);
            let (y, clear_y) = whole_parts(start.y + way.y * shares);
            let (z, clear_z) = whole_parts(start.z + way.z * shares);
            let is_inside = |lane: usize| {
                let [lowest, levels] = self.cells.get(whole(y[lane]) * self.width + whole(x[lane])).unwrap_or(&[0; 2]);
                u32::from((whole(z[lane]) as u8).wrapping_sub(*lowest) < *levels) << lane
            };
            (is_inside(0) | is_inside(1) | is_inside(2) | is_inside(3)) & (clear_x & clear_y & clear_z).bitmask() != 0
        })
    }
}

fn whole(shifted: f32) -> usize {
    usize::from(shifted.to_bits() as u16)
}

/// Rounds down numbers that are not negative, for [`whole`]. The mask has those that rounding cannot have put in the wrong cell.
#[inline(always)]
fn whole_parts(numbers: Vec4) -> (Vec4, BVec4A) {
    // Adding this leaves the nearest whole number in the low bits, which is far quicker than a cast.
    const SHIFT: f32 = 12_582_912.0;
    let (centred, shifted) = (numbers - 0.5, numbers - 0.5 + SHIFT);
    let is_clear = (centred - (shifted - SHIFT)).abs().cmplt(Vec4::splat(0.5 - SLACK));
    (shifted, is_clear)
}
