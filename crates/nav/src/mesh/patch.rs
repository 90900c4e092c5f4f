//! An overlay of the areas and gateways that carving has changed, on top of the original navmesh.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Area, AreaId, Gateway, GatewayId};

/// A changed gateway's id consists of this bit, its area's slot, and its index within that slot.
const CHANGED: u32 = 1 << 31;
const SLOT_SHIFT: u32 = 12;

/// An area that has been carved, or that has a gateway affected by carving.
#[derive(Debug, Default)]
pub struct Changed {
    /// The carved pieces, or `None` if the area itself is intact.
    pub pieces: Option<Vec<Area>>,
    /// The gateways out of the area, sorted by source piece.
    pub exits: Vec<Gateway>,
}

#[derive(Debug, Clone, Default)]
pub struct Patch {
    slots: FxHashMap<AreaId, u32>,
    changed: Vec<Arc<Changed>>,
    free_slots: Vec<u32>,
}

impl Patch {
    #[inline]
    fn slot(&self, area: AreaId) -> Option<u32> {
        if self.slots.is_empty() { None } else { self.slots.get(&area.whole()).copied() }
    }

    #[inline]
    pub fn pieces(&self, area: AreaId) -> Option<&[Area]> {
        self.changed[self.slot(area)? as usize].pieces.as_deref()
    }

    #[inline]
    pub fn gateway(&self, GatewayId(id): GatewayId) -> Option<&Gateway> {
        (id >= CHANGED)
            .then(|| &self.changed[((id - CHANGED) >> SLOT_SHIFT) as usize].exits[id as usize % (1 << SLOT_SHIFT)])
    }

    #[inline]
    pub fn exits(&self, area: AreaId) -> Option<Range<u32>> {
        let slot = self.slot(area)?;
        let (exits, first) = (&self.changed[slot as usize].exits, CHANGED | slot << SLOT_SHIFT);
        let [low, high] = [exits.partition_point(|it| it.from < area), exits.partition_point(|it| it.from <= area)];
        Some(first + low as u32..first + high as u32)
    }

    /// Replaces an area's changes. `None` restores the original area.
    pub fn set(&mut self, area: AreaId, changed: Option<Changed>) {
        self.free_slots.extend(self.slots.remove(&area));
        let Some(mut changed) = changed else { return };
        changed.exits.sort_by_key(|gateway| gateway.from);
        changed.exits.truncate((1 << SLOT_SHIFT) - 1);
        let slot = self.free_slots.pop().unwrap_or(self.changed.len() as u32);
        self.changed.resize_with(self.changed.len().max(slot as usize + 1), Arc::default);
        self.changed[slot as usize] = Arc::new(changed);
        self.slots.insert(area, slot);
    }
}
