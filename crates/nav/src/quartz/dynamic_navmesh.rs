//! Areas and regions as obstacles have left them. A copy shares all that they have not touched.

use std::sync::Arc;

use glam::DVec3;

use super::Quartz;
use crate::mesh::{Buildings, Hole, NavMesh};

#[derive(Debug, Clone)]
pub struct DynamicNavMesh {
    pub nav: NavMesh,
    pub quartz: Quartz,
    /// Each with its owner's number and the revision that brought it, oldest first.
    holes: Vec<(u64, u32, Arc<Hole>)>,
    /// Counts the changes.
    pub revision: u32,
    /// The last revision at which an obstacle came or went. Props do not count, since they move so often.
    pub firm_revision: u32,
}

impl DynamicNavMesh {
    pub fn new(nav: NavMesh, buildings: &Buildings) -> Self {
        Self { quartz: Quartz::new(&nav, buildings), nav, holes: Vec::new(), revision: 0, firm_revision: 0 }
    }

    /// Gives each of some owners another hole, or none, and repairs the regions that this touches.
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

    /// Whether anything stands on it that cannot be kicked aside.
    pub fn is_obstructed(&self) -> bool {
        self.holes_since(0).any(|hole| hole.is_firm)
    }

    /// Those that have come since a revision, and are still there.
    pub fn holes_since(&self, revision: u32) -> impl Iterator<Item = &Hole> + Clone {
        self.holes[self.holes.partition_point(|(_, since, _)| *since <= revision)..].iter().map(|(.., hole)| &**hole)
    }
}

/// Whether a line through some points goes through any of some holes.
pub fn is_crossed<'a>(
    holes: impl Iterator<Item = &'a Hole> + Clone,
    lines: impl IntoIterator<Item = [DVec3; 2]>,
) -> bool {
    holes.clone().next().is_some()
        && lines.into_iter().any(|[from, to]| holes.clone().any(|hole| hole.is_crossed(from, to)))
}
