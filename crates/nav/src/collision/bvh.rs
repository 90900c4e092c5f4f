//! A bounding volume hierarchy (BVH) for long rays, which would cross too many grid cells.
//!
//! Each node has 16 children, because SIMD tests boxes in parallel, whereas each step down the tree depends on the
//! previous one.

use std::ops::ControlFlow;

use glam::{DVec3, Vec3, Vec4};

use super::Bounds;

/// Set in a child index that refers to an item instead of a node.
const ITEM: u32 = 1 << 31;
const WIDTH: usize = 16;
/// Below this depth, items are split by count instead of by cost, which adds at most eight more levels.
const MAX_FREE_LEVELS: usize = 20;
/// The size of the traversal stack. A power of two avoids bounds checks.
const MAX_LEVELS: usize = 32;

#[derive(Debug, Clone)]
#[repr(align(64))]
struct Node {
    /// The minimum and maximum coordinates of the children, for each group of four and each axis.
    sides: [[[Vec4; 2]; 3]; WIDTH / 4],
    children: [u32; WIDTH],
}

#[derive(Debug, Clone)]
pub struct Bvh {
    /// Rays must lie within this box. The nodes' padding covers single-precision error only inside it.
    reach: Bounds,
    centre: DVec3,
    nodes: Vec<Node>,
}

type Item = (u32, Bounds);

fn around(items: &[Item]) -> Bounds {
    items.iter().fold(Bounds::EMPTY, |all, (_, bounds)| all.union(*bounds))
}

/// The surface area heuristic, with the top face discounted because most rays are nearly horizontal.
fn profile_m2(bounds: &Bounds) -> f64 {
    let size = bounds.size().max(DVec3::ZERO);
    (size.x + size.y) * size.z + 0.1 * size.x * size.y
}

/// Partitions the items by the binned surface area heuristic, and returns the size of the first group.
fn split(items: &mut [Item], depth: usize) -> usize {
    const BINS: usize = 16;
    let centres = Bounds::around(items.iter().map(|(_, bounds)| bounds.centre()));
    let per_metre = (BINS as f64 - 0.5) / centres.size().max(DVec3::splat(1e-9));
    let bin = |bounds: &Bounds, axis: usize| ((bounds.centre()[axis] - centres.min[axis]) * per_metre[axis]) as usize;
    let mut best = None::<(f64, usize, usize)>;
    for axis in (0..3).filter(|_| depth < MAX_FREE_LEVELS) {
        let mut bins = [(0.0, Bounds::EMPTY); BINS];
        let join = |(count, all): (f64, Bounds), (more, bounds): (f64, Bounds)| (count + more, all.union(bounds));
        for (_, bounds) in &*items {
            bins[bin(bounds, axis)] = join(bins[bin(bounds, axis)], (1.0, *bounds));
        }
        let mut above = bins;
        (1..BINS).rev().for_each(|cut| above[cut - 1] = join(above[cut - 1], above[cut]));
        for cut in 1..BINS {
            let (low, high) = (bins[cut - 1], above[cut]);
            bins[cut] = join(bins[cut], low);
            let cost = low.0 * profile_m2(&low.1) + high.0 * profile_m2(&high.1);
            if low.0.min(high.0) > 0.0 && best.is_none_or(|(least, ..)| cost < least) {
                best = Some((cost, axis, cut));
            }
        }
    }
    let Some((_, axis, cut)) = best else { return items.len() / 2 };
    items.sort_by_key(|(_, bounds)| bin(bounds, axis) >= cut);
    items.partition_point(|(_, bounds)| bin(bounds, axis) < cut)
}

impl Bvh {
    pub fn new(boxes: &[Bounds]) -> Self {
        let mut items: Vec<Item> = (0..).zip(boxes.iter().copied()).collect();
        let all = if boxes.is_empty() { Bounds::around([DVec3::ZERO]) } else { around(&items) };
        let reach = all.padded(DVec3::splat(all.size().max_element() + 100.0));
        let mut bvh = Self { reach, centre: all.centre(), nodes: Vec::new() };
        bvh.grow(&mut items, 0);
        bvh
    }

    fn grow(&mut self, items: &mut [Item], depth: usize) -> u32 {
        let mut groups = vec![(around(items), items)];
        let size = |(bounds, items): &(Bounds, &mut [Item])| {
            if depth < MAX_FREE_LEVELS { profile_m2(bounds) } else { items.len() as f64 }.to_bits()
        };
        while groups.len() < WIDTH
            && let Some(largest) =
                (0..groups.len()).filter(|&at| groups[at].1.len() > 1).max_by_key(|&at| size(&groups[at]))
        {
            let (_, items) = groups.swap_remove(largest);
            let first = split(items, depth);
            let (low, high) = items.split_at_mut(first);
            groups.extend([(around(low), low), (around(high), high)]);
        }
        // The largest child goes first, because it is the most likely to block a ray.
        groups.sort_by_key(|group| std::cmp::Reverse(size(group)));
        let (number, slack_m) = (self.nodes.len(), 1e-6 * self.reach.size().max_element());
        self.nodes.push(Node { sides: [[[Vec4::INFINITY, Vec4::NEG_INFINITY]; 3]; WIDTH / 4], children: [0; WIDTH] });
        for (lane, (bounds, items)) in groups.into_iter().filter(|(_, items)| !items.is_empty()).enumerate() {
            let child = if let [(item, _)] = items { *item | ITEM } else { self.grow(items, depth + 1) };
            let (node, Bounds { min, max }) = (&mut self.nodes[number], bounds.padded(DVec3::splat(slack_m)));
            node.children[lane] = child;
            for (axis, [low, high]) in node.sides[lane / 4].iter_mut().enumerate() {
                (low[lane % 4], high[lane % 4]) = ((min - self.centre)[axis] as f32, (max - self.centre)[axis] as f32);
            }
        }
        number as u32
    }

    pub fn serves(&self, from: DVec3, to: DVec3) -> bool {
        self.reach.touches(&Bounds { min: from, max: from }) && self.reach.touches(&Bounds { min: to, max: to })
    }

    /// Calls `visit` with each item whose box `from + t × delta` may hit. `visit` returns the largest `t` that is still
    /// of interest.
    #[inline(always)]
    pub fn walk(&self, from: DVec3, delta: DVec3, mut visit: impl FnMut(usize) -> ControlFlow<(), f64>) {
        let start = (from - self.centre).as_vec3().to_array().map(Vec4::splat);
        let inverse = delta.as_vec3().recip().clamp(Vec3::splat(-1e25), Vec3::splat(1e25)).to_array();
        let (per_metre, near) = (inverse.map(Vec4::splat), inverse.map(|it| usize::from(it < 0.0)));
        // Each stack entry holds a node and a bit mask of the children that the ray hits and that are not yet visited.
        let (mut waiting, mut count, mut end, mut node) = ([(0_u32, 0_u32); MAX_LEVELS], 0_usize, Vec4::ONE, 0);
        loop {
            let Node { sides, children } = &self.nodes[node as usize];
            let (mut children, mut met) = (children, 0);
            for (four, sides) in sides.iter().enumerate() {
                let at = |axis: usize, side: usize| (sides[axis][side & 1] - start[axis]) * per_metre[axis];
                let enter = at(0, near[0]).max(at(1, near[1])).max(at(2, near[2]).max(Vec4::ZERO));
                let exit = at(0, near[0] ^ 1).min(at(1, near[1] ^ 1)).min(at(2, near[2] ^ 1).min(end));
                met |= enter.cmple(exit).bitmask() << (4 * four);
            }
            node = loop {
                if met == 0 {
                    let Some(left) = count.checked_sub(1) else { return };
                    (count, (node, met)) = (left, waiting[left % MAX_LEVELS]);
                    children = &self.nodes[node as usize].children;
                }
                let child = children[met.trailing_zeros() as usize % WIDTH];
                met &= met - 1;
                if child & ITEM == 0 {
                    // The push is branchless, because whether any child remains is unpredictable.
                    waiting[count % MAX_LEVELS] = (node, met);
                    count += usize::from(met != 0);
                    break child;
                }
                let ControlFlow::Continue(fraction) = visit((child & !ITEM) as usize) else { return };
                end = Vec4::splat(fraction as f32);
            };
        }
    }
}
