//! A navmesh and its region hierarchy, kept up to date as obstacles come and go.

use std::sync::Arc;

use glam::DVec3;

use super::Quartz;
use crate::mesh::{Buildings, Hole, NavMesh};

/// A navmesh with dynamic obstacles carved out of it. Clones share everything that obstacles have not changed.
#[doc(alias = "tile_cache")]
#[derive(Debug, Clone)]
pub struct DynamicNavMesh {
    /// The navmesh, with the current holes carved.
    pub nav: NavMesh,
    /// The region hierarchy, repaired to match `nav`.
    pub quartz: Quartz,
    /// Each hole with its owner's id and the revision that added it, oldest first.
    holes: Vec<(u64, u32, Arc<Hole>)>,
    /// Increases by one with each call to [`Self::change`].
    pub revision: u32,
    /// The last revision that added or removed an immovable obstacle. Props do not count, because they move so often.
    pub firm_revision: u32,
}

impl DynamicNavMesh {
    /// Builds the region hierarchy for a navmesh that has no obstacles yet.
    pub fn new(nav: NavMesh, buildings: &Buildings) -> Self {
        let quartz = Quartz::new(&nav, buildings);
        Self::with_regions(nav, quartz)
    }

    /// Like [`Self::new`], with the hierarchy that was built for the navmesh before.
    pub fn with_regions(nav: NavMesh, quartz: Quartz) -> Self {
        Self { quartz, nav, holes: Vec::new(), revision: 0, firm_revision: 0 }
    }

    /// Sets or removes the hole of each given owner id, then recarves the navmesh and repairs the affected regions.
    pub fn change(&mut self, changes: impl IntoIterator<Item = (u64, Option<Hole>)>) {
        let (mut touched, revision) = (Vec::new(), self.revision + 1);
        for (owner, hole) in changes {
            let old = self.holes.iter().position(|(known, ..)| *known == owner).map(|index| self.holes.remove(index).2);
            let new = hole.map(Arc::new);
            self.holes.extend(new.clone().map(|hole| (owner, revision, hole)));
            for hole in old.into_iter().chain(new) {
                self.firm_revision = if hole.is_firm { revision } else { self.firm_revision };
                touched.extend(self.nav.carve(&hole, self.holes.iter().map(|(.., hole)| &**hole)));
            }
        }
        self.revision = revision;
        self.quartz.repair(&self.nav, &touched, revision);
    }

    /// Whether there is any immovable obstacle.
    #[inline]
    pub fn is_obstructed(&self) -> bool {
        self.holes_since(0).any(|hole| hole.is_firm)
    }

    /// The current holes that were added after `revision`.
    #[inline]
    pub fn holes_since(&self, revision: u32) -> impl Iterator<Item = &Hole> + Clone {
        self.holes[self.holes.partition_point(|(_, since, _)| *since <= revision)..].iter().map(|(.., hole)| &**hole)
    }
}

/// Whether any of the segments passes through any of the holes.
pub fn is_crossed<'a>(
    holes: impl Iterator<Item = &'a Hole> + Clone,
    lines: impl IntoIterator<Item = [DVec3; 2]>,
) -> bool {
    holes.clone().next().is_some()
        && lines.into_iter().any(|[from, to]| holes.clone().any(|hole| hole.is_crossed(from, to)))
}
