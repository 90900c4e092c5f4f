//! A top-down raster of the interiors of thick solids, used as an early-out for line-of-sight tests. In a dense town,
//! sampling a few points of a ray usually proves that it is blocked.

use glam::{BVec4A, DVec3, Vec4};

use super::{Bounds, Brush, Mask};

const MAX_CELLS: f64 = 4e6;
/// The fractions along a ray at which it is sampled, four at a time.
const SHARES: [Vec4; 3] =
    [Vec4::new(0.2, 0.4, 0.6, 0.8), Vec4::new(0.1, 0.3, 0.7, 0.9), Vec4::new(0.05, 0.5, 0.75, 0.95)];
/// A solid lower than this is a floor or a roof, which rays seldom pass through.
const MIN_HEIGHT_M: f64 = 2.0;
/// If solids cover less of the map than this, the test costs more than it saves.
const MIN_SHARE: f64 = 0.1;
const LEVELS: f64 = 250.0;
/// An upper bound on single-precision error, in cells or height levels.
const SLACK: f32 = 0.01;

#[derive(Debug)]
pub struct Occluders {
    bounds: Bounds,
    /// Cells per metre in X and Y, and height levels per metre in Z.
    scale: DVec3,
    width: usize,
    /// For each square metre, the first height level that a solid fills completely, and the number that it fills.
    cells: Vec<[u8; 2]>,
}

impl Occluders {
    /// Rasterises static brushes. Returns `None` if the map is too large or too open to benefit.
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
            let span = [low.z as u8, high.z.saturating_sub(low.z) as u8];
            for index in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| y as usize * width + x as usize)) {
                cells[index] = if span[1] > cells[index][1] { span } else { cells[index] };
            }
        }
        let filled = cells.iter().filter(|[_, levels]| *levels > 0).count();
        (filled as f64 > MIN_SHARE * cells.len() as f64).then_some(Self { bounds, scale, width, cells })
    }

    /// A conservative test: true means that the ray is blocked, and false means nothing.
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
