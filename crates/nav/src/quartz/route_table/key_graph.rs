//! The graph of key points in one direction, laid out for running Dijkstra's algorithm from every hub.
//!
//! Each key point links to all those on the far side of a region. These are stored side by side, as are the links'
//! lengths, so that SIMD finds the few links that shorten a path.

use glam::Vec4;

use super::rows::Rows;
use crate::quartz::{KeyId, Quartz, Region};
use crate::search::best_first::{BestFirst, Visited};

const LANES: usize = 4;

#[derive(Debug, Clone, Copy)]
pub enum Sense {
    ToHub,
    FromHub,
}

/// The links of one key point.
#[derive(Debug, Clone, Copy, Default)]
struct Fan {
    /// The position of the first key point that they lead to.
    first: u32,
    /// The number of the link by which each of those comes back to this key point.
    step: u8,
}

pub struct KeyGraph {
    /// The key point at each position. Each region's start at a multiple of `LANES`, with padding between.
    keys: Vec<KeyId>,
    /// These three are indexed by key point.
    positions: Vec<u32>,
    fans: Vec<Fan>,
    lengths_m: Rows<Vec4>,
}

/// The state of one search, which can be used again for the next.
pub struct Tree<'a> {
    graph: &'a KeyGraph,
    /// Indexed by position.
    lengths_m: Vec<Vec4>,
    steps: Vec<u8>,
}

impl Visited<u32> for Tree<'_> {
    type Cost = f32;
    type Edge = u8;

    fn cost(&self, key: u32) -> f32 {
        let position = self.graph.positions[key as usize] as usize;
        self.lengths_m[position / LANES][position % LANES]
    }

    fn reach(&mut self, key: u32, length_m: f32, step: u8) {
        let position = self.graph.positions[key as usize] as usize;
        (self.lengths_m[position / LANES][position % LANES], self.steps[key as usize]) = (length_m, step);
    }
}

impl KeyGraph {
    /// No region may have more than 255 entries or exits.
    pub fn new(quartz: &Quartz, sense: Sense) -> Self {
        let is_backward = matches!(sense, Sense::ToHub);
        let count = quartz.keys.len();
        let (mut keys, mut positions, mut fans) = (Vec::new(), vec![0; count], vec![Fan::default(); count]);
        for Region { entries, exits, .. } in quartz.base_ids().map(|id| quartz.region(id)) {
            let [near, far] = if is_backward { [exits, entries] } else { [entries, exits] };
            let first = keys.len() as u32;
            near.iter().zip(0..=u8::MAX).for_each(|(key, step)| fans[key.0 as usize] = Fan { first, step });
            far.iter().zip(first..).for_each(|(key, position)| positions[key.0 as usize] = position);
            keys.extend_from_slice(far);
            keys.resize(keys.len().next_multiple_of(LANES), KeyId(0));
        }
        let lengths_m = Rows::of(quartz.keys.iter().zip(&fans).map(|(key, fan)| {
            let Region { entries, exits, lengths_m, .. } = quartz.region(if is_backward { key.from } else { key.to });
            let (own, width) = (usize::from(fan.step), exits.len());
            let (count, start, stride) =
                if is_backward { (entries.len(), own, width) } else { (width, own * width, 1) };
            let length_m =
                move |link: usize| if link < count { lengths_m[start + link * stride] } else { f32::INFINITY };
            (0..count)
                .step_by(LANES)
                .map(move |link| Vec4::from_array(std::array::from_fn(|lane| length_m(link + lane))))
        }));
        Self { keys, positions, fans, lengths_m }
    }

    pub fn tree(&self) -> Tree<'_> {
        Tree { graph: self, lengths_m: vec![Vec4::INFINITY; self.keys.len() / LANES], steps: vec![0; self.fans.len()] }
    }
}

impl Tree<'_> {
    /// Each key point that a path through allowed ones joins to `hub`, with that path's length and its first link. The hub
    /// itself has the link `at_hub`.
    pub fn grow(&mut self, hub: KeyId, at_hub: u8, is_allowed: impl Fn(KeyId) -> bool) -> Vec<(KeyId, f32, u8)> {
        let (graph, mut reached, mut search) = (self.graph, Vec::new(), BestFirst::new(&mut *self));
        search.offer(hub.0, 0.0, at_hub);
        while let Some((key, so_far_m)) = search.pop() {
            reached.push((KeyId(key), so_far_m, search.visited().steps[key as usize]));
            let Fan { first, step } = graph.fans[key as usize];
            for (four, &links_m) in (first as usize / LANES..).zip(graph.lengths_m.row(key as usize)) {
                let lengths_m = so_far_m + links_m;
                let mut shorter = lengths_m.cmplt(search.visited().lengths_m[four]).bitmask();
                while shorter != 0 {
                    let lane = shorter.trailing_zeros() as usize;
                    shorter &= shorter - 1;
                    let next = graph.keys[four * LANES + lane];
                    if is_allowed(next) {
                        search.offer(next.0, lengths_m[lane], step);
                    }
                }
            }
        }
        reached.iter().for_each(|(key, ..)| self.reach(key.0, f32::INFINITY, 0));
        reached
    }
}
