//! The navmesh as obstacles have left it, with what can be seen among them.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use defilade_nav::level::Level;
use defilade_nav::mesh::{Buildings, Hole, NavMesh};
use defilade_nav::quartz::{DynamicNavMesh, Quartz};

use super::visibility::Visibility;

/// A [`DynamicNavMesh`] whose obstacles also block sight.
#[derive(Debug, Clone)]
pub struct Ground {
    mesh: DynamicNavMesh,
    /// Worked out when it is first asked for, and again after each change.
    visibility: Arc<OnceLock<Visibility>>,
}

impl Ground {
    pub fn new(nav: NavMesh, buildings: &Buildings) -> Self {
        Self { mesh: DynamicNavMesh::new(nav, buildings), visibility: Arc::default() }
    }

    pub fn with_regions(nav: NavMesh, quartz: Quartz) -> Self {
        Self { mesh: DynamicNavMesh::with_regions(nav, quartz), visibility: Arc::default() }
    }

    /// As [`DynamicNavMesh::change`].
    pub fn change(&mut self, changes: impl IntoIterator<Item = (u64, Option<Hole>)>) {
        self.mesh.change(changes);
        self.visibility = Arc::default();
    }

    pub fn visibility(&self, level: &Level) -> &Visibility {
        self.visibility.get_or_init(|| Visibility::new(level, &self.nav, self.holes_since(0)))
    }
}

impl Deref for Ground {
    type Target = DynamicNavMesh;

    fn deref(&self) -> &DynamicNavMesh {
        &self.mesh
    }
}
