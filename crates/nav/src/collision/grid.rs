//! A uniform grid whose cells list the items in them. The thesis calls it the heuristic search space (HSS).

use std::ops::ControlFlow;

use glam::{DVec3, UVec3};

use super::Bounds;

/// The cell size is increased until the grid and its lists fit these limits.
const MAX_CELLS: f64 = 4e6;
const MAX_ENTRIES: f64 = 32e6;
/// An item is also listed in cells that it misses by this much, so that rounding during traversal cannot skip it.
const SLACK_M: f64 = 1e-4;

/// A static spatial index over boxes. Items are identified by their index in the slice that built it.
#[doc(alias = "spatial_index")]
#[derive(Debug, Clone)]
pub struct Grid {
    bounds: Bounds,
    cell_m: f64,
    cells: UVec3,
    /// Cell `i` lists `items[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Grid {
    /// Indexes items by their boxes. `may_touch(item, cell)` can rule out cells within an item's box.
    pub fn new(boxes: &[Bounds], min_cell_m: f64, may_touch: impl Fn(usize, &Bounds) -> bool) -> Self {
        let slack = DVec3::splat(SLACK_M);
        let all = boxes.iter().copied().reduce(Bounds::union).unwrap_or(Bounds { min: DVec3::ZERO, max: DVec3::ZERO });
        let bounds = all.padded(2.0 * slack);
        let count = |bounds: &Bounds, cell_m: f64| (bounds.size() / cell_m + 1.0).element_product();
        let mut cell_m = min_cell_m;
        while count(&bounds, cell_m) > MAX_CELLS
            || boxes.iter().map(|item| count(item, cell_m) - 1.0).sum::<f64>() > MAX_ENTRIES
        {
            cell_m *= 1.25;
        }
        let cells = (bounds.size() / cell_m).as_uvec3() + 1;
        let mut grid =
            Self { bounds, cell_m, cells, starts: vec![0; cells.element_product() as usize + 1], items: Vec::new() };
        let mut entries = Vec::new();
        for (item, item_box) in boxes.iter().enumerate() {
            let touched = grid
                .cells_in(&item_box.padded(slack))
                .filter(|&cell| may_touch(item, &grid.cell_bounds(cell).padded(slack)));
            entries.extend(touched.map(|cell| (grid.slot(cell) as u32, item as u32)));
        }
        for &(slot, _) in &entries {
            grid.starts[slot as usize] += 1;
        }
        for slot in 1..grid.starts.len() {
            grid.starts[slot] += grid.starts[slot - 1];
        }
        grid.items = vec![0; entries.len()];
        for &(slot, item) in entries.iter().rev() {
            grid.starts[slot as usize] -= 1;
            grid.items[grid.starts[slot as usize] as usize] = item;
        }
        grid
    }

    /// The same cells with the items renumbered or left out, and with `added` after them. It is `None` if any of those
    /// lies outside the grid.
    pub(crate) fn edited(
        &self,
        new_id: impl Fn(u32) -> Option<u32>,
        added: impl Iterator<Item = (u32, Bounds)>,
    ) -> Option<Self> {
        let mut entries = Vec::new();
        for (item, bounds) in added.map(|(item, bounds)| (item, bounds.padded(DVec3::splat(SLACK_M)))) {
            if bounds.min.cmplt(self.bounds.min).any() || bounds.max.cmpgt(self.bounds.max).any() {
                return None;
            }
            entries.extend(self.cells_in(&bounds).map(|cell| (self.slot(cell), item)));
        }
        entries.sort_unstable();
        let (mut starts, mut items) = (vec![0], Vec::with_capacity(self.items.len() + entries.len()));
        let mut entries = entries.into_iter().peekable();
        for slot in 0..self.starts.len() - 1 {
            items.extend(self.list(slot).iter().filter_map(|&item| new_id(item)));
            items.extend(std::iter::from_fn(|| entries.next_if(|entry| entry.0 == slot)).map(|(_, item)| item));
            starts.push(items.len() as u32);
        }
        Some(Self { starts, items, ..*self })
    }

    /// The bounds and item count of each non-empty cell in `region`.
    pub fn occupied(&self, region: &Bounds) -> Vec<(Bounds, usize)> {
        let cells = self.cells_in(region).map(|cell| (self.cell_bounds(cell), self.list(self.slot(cell)).len()));
        cells.filter(|&(_, count)| count > 0).collect()
    }

    fn cell_of(&self, point: DVec3) -> UVec3 {
        ((point - self.bounds.min) / self.cell_m).as_uvec3().min(self.cells - 1)
    }

    fn cell_bounds(&self, cell: UVec3) -> Bounds {
        let min = self.bounds.min + cell.as_dvec3() * self.cell_m;
        Bounds { min, max: min + self.cell_m }
    }

    fn slot(&self, cell: UVec3) -> usize {
        ((cell.z * self.cells.y + cell.y) * self.cells.x + cell.x) as usize
    }

    fn list(&self, slot: usize) -> &[u32] {
        &self.items[self.starts[slot] as usize..self.starts[slot + 1] as usize]
    }

    fn cells_in(&self, region: &Bounds) -> impl Iterator<Item = UVec3> + use<> {
        let (low, high) = (self.cell_of(region.min), self.cell_of(region.max) + 1);
        (low.z..high.z)
            .flat_map(move |z| (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| UVec3::new(x, y, z))))
    }

    /// Calls `visit` with every item that may touch `region`, possibly more than once.
    pub fn visit_near(&self, region: &Bounds, mut visit: impl FnMut(usize)) {
        if !region.touches(&self.bounds) {
            return;
        }
        let (low, high) = (self.cell_of(region.min), self.cell_of(region.max));
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                // The lists of a row of cells are contiguous.
                let (first, last) = (self.slot(UVec3::new(low.x, y, z)), self.slot(UVec3::new(high.x, y, z)));
                self.items[self.starts[first] as usize..self.starts[last + 1] as usize]
                    .iter()
                    .for_each(|&item| visit(item as usize));
            }
        }
    }

    /// Every item that may touch `region`, sorted and without duplicates.
    pub fn near(&self, region: &Bounds) -> Vec<usize> {
        let mut found = Vec::new();
        self.visit_near(region, |item| found.push(item));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Traverses the cells along `from + t × delta` in order. `visit` receives each non-empty list and the `t` at which
    /// the ray leaves that cell.
    pub fn walk(
        &self,
        from: DVec3,
        delta: DVec3,
        mut visit: impl FnMut(&[u32], f64) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some((enter, exit)) = self.bounds.clip(from, delta) else { return ControlFlow::Continue(()) };
        let cell = self.cell_of(from + delta * enter);
        let here = self.cell_bounds(cell);
        let strides = [1, self.cells.x as isize, (self.cells.x * self.cells.y) as isize];
        let (mut next, mut per_cell, mut step, mut left) = ([f64::INFINITY; 3], [0.0; 3], [0; 3], [0; 3]);
        for axis in (0..3).filter(|&axis| delta[axis] != 0.0) {
            let forward = delta[axis] > 0.0;
            next[axis] = (if forward { here.max[axis] } else { here.min[axis] } - from[axis]) / delta[axis];
            per_cell[axis] = self.cell_m / delta[axis].abs();
            step[axis] = if forward { strides[axis] } else { -strides[axis] };
            left[axis] = if forward { self.cells[axis] - 1 - cell[axis] } else { cell[axis] };
        }
        let mut slot = self.slot(cell);
        loop {
            let flat = usize::from(next[1] < next[0]);
            let axis = if next[2] < next[flat] { 2 } else { flat };
            let list = self.list(slot);
            if !list.is_empty() {
                visit(list, next[axis])?;
            }
            if next[axis] >= exit || left[axis] == 0 {
                return ControlFlow::Continue(());
            }
            left[axis] -= 1;
            next[axis] += per_cell[axis];
            slot = slot.wrapping_add_signed(step[axis]);
        }
    }
}
