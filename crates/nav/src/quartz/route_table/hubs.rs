//! Hub labels (Cohen, Halperin, Kaplan and Zwick, 2003) over the key points.
//!
//! A parent region's *hubs* are the key points between its children. The highest-level hub on a path belongs to a
//! region that contains the whole path, so each key point stores only the paths to and from its ancestors' hubs.

use std::ops::Range;

use smallvec::SmallVec;

use super::labelling::{Direction, Distances};
use super::rows::Rows;
use crate::quartz::{KeyId, Quartz, Region, RegionId};

/// The limit on labels, which take six bytes each.
const MAX_LABELS: usize = 12_000_000;
/// The unit of distance. Distances take 16 bits so that SIMD compares eight at once, which limits them to 4 km.
const UNIT_M: f32 = 0.125;
const NO_WAY: i16 = i16::MAX;
const AT_HUB: u8 = u8::MAX;

/// The distance and next hop between each key point and each hub of its ancestors, in one direction.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
struct Labels {
    /// A row for each key point, with a slot for each hub, from the highest down.
    lengths: Vec<i16>,
    /// The next hops: for each hub, the link that each key point takes towards it. A query uses one hub, so one row.
    steps: Vec<u8>,
    /// The adjacency lists, stored contiguously: the key point at the other end, and the index of that crossing.
    links: Vec<(Stop, u32)>,
    /// Indexed by key point.
    stops: Vec<Stop>,
}

/// The data needed to take the next hop from a key point, stored in each link to avoid a cache miss.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
struct Stop {
    /// The key point's position in an order that keeps those of any region contiguous.
    rank: u32,
    first_link: u32,
}

/// The positions of a region's hubs in the rows of distances, and of its key points in the rows of next hops.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
struct Layout {
    slots: Range<usize>,
    ranks: Range<usize>,
    first_step: usize,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Hubs {
    layouts: Vec<Layout>,
    first_labels: Vec<u32>,
    to_hubs: Labels,
    from_hubs: Labels,
}

/// A path between two base regions.
pub struct Way {
    pub length_m: f32,
    pub first_exit: usize,
    /// The crossings of the regions in between, numbered by entry and then by exit.
    pub crossings: Vec<u32>,
    pub last_entry: usize,
}

fn units(length_m: f32) -> i16 {
    (length_m / UNIT_M + 0.5) as i16
}

impl Quartz {
    fn common_parent(&self, [mut a, mut b]: [RegionId; 2]) -> Option<RegionId> {
        while a != b {
            let lower = if a < b { &mut a } else { &mut b };
            *lower = self.regions[lower.index()].parent?;
        }
        Some(a)
    }
}

/// Computes the layout of every region. `hubs` holds each region's own hubs.
fn layouts(quartz: &Quartz, hubs: &[Vec<KeyId>]) -> Vec<Layout> {
    let mut sizes: Vec<usize> = hubs.iter().map(Vec::len).collect();
    for (index, region) in quartz.regions.iter().enumerate() {
        sizes[index] += region.children.iter().map(|child| sizes[child.index()]).sum::<usize>();
    }
    let (mut layouts, mut next_ranks) = (vec![Layout::default(); hubs.len()], vec![0; hubs.len()]);
    let mut first_step = 0;
    for (index, region) in quartz.regions.iter().enumerate().rev() {
        let (first_slot, first_rank) = region.parent.map_or((0, 0), |parent| {
            next_ranks[parent.index()] += sizes[index];
            (layouts[parent.index()].slots.end, next_ranks[parent.index()] - sizes[index])
        });
        let (slots, ranks) = (first_slot..first_slot + hubs[index].len(), first_rank..first_rank + sizes[index]);
        next_ranks[index] = first_rank + hubs[index].len();
        layouts[index] = Layout { slots, ranks, first_step };
        first_step += hubs[index].len() * sizes[index];
    }
    layouts
}

impl Layout {
    /// The offset that, added to a key point's rank with wrapping, indexes its next hop towards the hub in this slot.
    fn step_offset(&self, slot: usize) -> usize {
        (self.first_step + (slot - self.slots.start) * self.ranks.len()).wrapping_sub(self.ranks.start)
    }
}

impl Quartz {
    /// For each key point, the exits of the region ahead, and the entries of the region behind.
    fn links(&self) -> [Rows<(KeyId, u32)>; 2] {
        let onward = Rows::of(self.keys.iter().map(|key| self.region(key.to).exits.iter().copied()));
        let numbered = |key: usize| {
            onward.span(key).map(|number| number as u32).zip(onward.row(key)).map(|(number, &exit)| (exit, number))
        };
        let onward = Rows::of((0..self.keys.len()).map(numbered));
        let back = Rows::of((0..).map(KeyId).zip(&*self.keys).map(|(id, key)| {
            let (Region { entries, exits, .. }, onward) = (self.region(key.from), &onward);
            let column = exits.partition_point(|&exit| exit < id);
            entries.iter().map(move |&entry| (entry, onward.row(entry.0 as usize)[column].1))
        }));
        [onward, back]
    }
}

impl Hubs {
    pub fn new(quartz: &Quartz) -> Option<Self> {
        let (mut hubs, mut homes) = (vec![Vec::new(); quartz.regions.len()], Vec::new());
        for (id, key) in (0..).map(KeyId).zip(&*quartz.keys) {
            let home = quartz.common_parent([key.from, key.to])?;
            homes.push((home, hubs[home.index()].len()));
            hubs[home.index()].push(id);
        }
        let (layouts, mut first_labels, mut count) = (layouts(quartz, &hubs), vec![0], 0);
        for (home, _) in &homes {
            count = Some(count + layouts[home.index()].slots.end).filter(|&count| count <= MAX_LABELS)?;
            first_labels.push(count as u32);
        }
        let max_links =
            quartz.base_ids().map(|id| quartz.region(id)).map(|it| it.exits.len().max(it.entries.len())).max();
        max_links.filter(|&most| most < usize::from(AT_HUB))?;
        let ranks: Vec<u32> =
            homes.iter().map(|(home, index)| (layouts[home.index()].ranks.start + index) as u32).collect();
        let [mut to_hubs, mut from_hubs] = quartz.links().map(|links| Labels::blank(count, &links, &ranks));
        let label = |labels: &mut Labels, direction| {
            let distances = Distances::new(quartz, &hubs, direction);
            // Key points of one region are taken together, because their next hops share cache lines.
            for (home, &key) in quartz.ids().zip(&hubs).flat_map(|(id, own)| own.iter().map(move |key| (id, key))) {
                let (first, rank) = (first_labels[key.0 as usize] as usize, ranks[key.0 as usize] as usize);
                for (length, &length_m) in labels.lengths[first..].iter_mut().zip(distances.row_m(key)) {
                    *length = units(length_m);
                }
                let hops = distances.next_hops(key, AT_HUB);
                for layout in quartz.lineage(home).map(|id| &layouts[id.index()]) {
                    for slot in layout.slots.clone() {
                        labels.steps[layout.step_offset(slot).wrapping_add(rank)] = hops[slot];
                    }
                }
            }
        };
        rayon::join(|| label(&mut to_hubs, Direction::ToHub), || label(&mut from_hubs, Direction::FromHub));
        Some(Self { layouts, first_labels, to_hubs, from_hubs })
    }

    fn row(&self, key: KeyId) -> Range<usize> {
        self.first_labels[key.0 as usize] as usize..self.first_labels[key.0 as usize + 1] as usize
    }

    /// Looks up the shortest path between two base regions. `outs_m` holds the distances from the start to the far side
    /// of each exit of the first, and `ins_m` those from each entry of the second to the goal.
    pub fn way(
        &self,
        quartz: &Quartz,
        regions: [RegionId; 2],
        outs_m: impl Iterator<Item = f32>,
        ins_m: impl Iterator<Item = f32>,
    ) -> Option<Way> {
        let parent = quartz.common_parent(regions)?;
        let slot_count = self.layouts[parent.index()].slots.end;
        let [first, last] = regions.map(|id| &quartz.regions[id.index()]);
        let (mut outs, mut ins) = (Ends::new(), Ends::new());
        outs.extend(first.exits.iter().map(|&key| self.row(key)).zip(outs_m.map(units)));
        ins.extend(last.entries.iter().map(|&key| self.row(key)).zip(ins_m.map(units)));
        let mut lengths = vec![NO_WAY; 2 * slot_count];
        let (totals, rests) = lengths.split_at_mut(slot_count);
        self.to_hubs.shorten(totals, &outs);
        self.from_hubs.shorten(rests, &ins);
        totals.iter_mut().zip(rests).for_each(|(total, rest)| *total = total.saturating_add(*rest));
        let length = Some(totals.iter().fold(NO_WAY, |least, &total| least.min(total))).filter(|&it| it < NO_WAY)?;
        let slot = totals.iter().position(|&total| total == length)?;
        let (first_exit, last_entry) = (self.to_hubs.best_end(&outs, slot)?, self.from_hubs.best_end(&ins, slot)?);

        let mut layouts = quartz.lineage(parent).map(|id| &self.layouts[id.index()]);
        let offset = layouts.find(|layout| layout.slots.contains(&slot))?.step_offset(slot);
        let mut out = self.to_hubs.follow(first.exits[first_exit], offset);
        let mut back = self.from_hubs.follow(last.entries[last_entry], offset);
        let (mut crossings, mut after_hub) = (Vec::with_capacity(128), SmallVec::<[u32; 64]>::new());
        // Follow the two halves alternately, so that their cache misses overlap.
        while let (next, previous) = (out.next(), back.next())
            && next.or(previous).is_some()
        {
            next.into_iter().for_each(|crossing| crossings.push(crossing));
            previous.into_iter().for_each(|crossing| after_hub.push(crossing));
        }
        crossings.extend(after_hub.iter().rev());
        Some(Way { length_m: f32::from(length) * UNIT_M, first_exit, crossings, last_entry })
    }
}

/// The label rows of several key points, each with the distance between that key point and one end of the route.
type Ends = SmallVec<[(Range<usize>, i16); 32]>;

impl Labels {
    fn blank(count: usize, links: &Rows<(KeyId, u32)>, ranks: &[u32]) -> Self {
        let stop = |(key, &rank)| Stop { rank, first_link: links.span(key).start as u32 };
        let stops: Vec<Stop> = ranks.iter().enumerate().map(stop).collect();
        let links =
            (0..ranks.len()).flat_map(|key| links.row(key)).map(|&(to, crossing)| (stops[to.0 as usize], crossing));
        Self { lengths: vec![NO_WAY; count], steps: vec![AT_HUB; count], links: links.collect(), stops }
    }

    /// The crossings between a key point and the hub whose steps are at `offset`.
    fn follow(&self, key: KeyId, offset: usize) -> impl Iterator<Item = u32> {
        let mut stop = self.stops[key.0 as usize];
        std::iter::from_fn(move || {
            let step = Some(self.steps[offset.wrapping_add(stop.rank as usize)]).filter(|&step| step != AT_HUB)?;
            let (next, crossing) = self.links[stop.first_link as usize + usize::from(step)];
            stop = next;
            Some(crossing)
        })
    }

    /// Lowers each hub's entry in `lengths` to its shortest distance through any of `ends`.
    fn shorten(&self, lengths: &mut [i16], ends: &Ends) {
        for (row, length) in ends {
            for (least, label) in lengths.iter_mut().zip(&self.lengths[row.clone()]) {
                *least = (*least).min(label.saturating_add(*length));
            }
        }
    }

    fn best_end(&self, ends: &Ends, slot: usize) -> Option<usize> {
        let by = |(row, length): &(Range<usize>, i16)| {
            self.lengths[row.clone()].get(slot).map_or(NO_WAY, |it| it.saturating_add(*length))
        };
        (0..ends.len()).min_by_key(|&index| by(&ends[index]))
    }
}
