//! What a navmesh is built for, besides its level.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::agent::AgentProfile;
use crate::collision::Brush;
use crate::level::BrushInfo;

/// The agent, the kinds of ground to tell apart, and the user's own links.
#[doc(alias = "rcConfig")]
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct BuildSettings {
    /// The agent. See [`AgentProfile::checked`].
    pub agent: AgentProfile,
    /// Areas are split along the edges of these, so that a [`QueryFilter`](crate::search::QueryFilter) can give each a
    /// cost. Only the first 256 count.
    pub surfaces: Vec<Surface>,
    /// A link is left out if either end is not on the navmesh.
    pub links: Vec<OffMeshLink>,
}

/// A kind of ground.
#[doc(alias("area_type", "nav_modifier", "convex_volume"))]
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Surface {
    /// Floors with this texture or material, in lower case. A texture's folder may be left out.
    Named(String),
    /// All ground within this convex volume.
    Volume(Brush),
}

impl Surface {
    /// Whether it names the face of a brush that looks along `normal`.
    pub fn names(&self, info: &BrushInfo, normal: DVec3) -> bool {
        let Self::Named(name) = self else { return false };
        let texture = info.texture(normal);
        texture == name || texture.rsplit('/').next() == Some(name) || info.substance.name() == Some(name)
    }
}

/// A way between two points that the builder would not find, such as a zip line.
#[doc(alias("off_mesh_connection", "nav_link"))]
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct OffMeshLink {
    /// The feet at each end. They snap as in [`NavMesh::snap`](super::NavMesh::snap).
    pub ends: [DVec3; 2],
    /// Whether it also leads from the second end to the first.
    pub is_two_way: bool,
    /// What it costs beyond its length.
    pub extra_cost_m: f64,
    /// How long it takes.
    pub time_s: f64,
}
