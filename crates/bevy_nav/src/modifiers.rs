//! Links and volumes that a game adds to its navmeshes. Adding, moving or removing one rebuilds them whole.

use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;
use defilade_nav::collision::{Brush, Mask};
use defilade_nav::mesh::{OffMeshLink, Surface};

use crate::{NavTriangles, to_nav};

/// A way that the builder would not find, such as a zip line, from the entity's position to another point.
///
/// Each end must be within 1 m of a navmesh. See [`LinkReached`](crate::LinkReached).
#[derive(Component, Debug, Clone, Copy, PartialEq)]
#[require(Transform)]
pub struct NavLink {
    /// The other end, in the entity's own space.
    pub end: Vec3,
    /// Whether it also leads back.
    pub is_two_way: bool,
    /// What it costs beyond its length.
    pub extra_cost_m: f32,
}

impl NavLink {
    /// A one-way link with no extra cost.
    pub fn to(end: Vec3) -> Self {
        Self { end, is_two_way: false, extra_cost_m: 0.0 }
    }
}

/// Names the ground within a box about the entity, for [`NavAgent::costs`](crate::NavAgent::costs). It goes before a material's name.
#[derive(Component, Debug, Clone, PartialEq)]
#[require(Transform)]
pub struct NavVolume {
    /// Case does not matter, and several volumes may share a name.
    pub name: String,
    /// The box's size, in the entity's own space.
    pub size: Vec3,
}

/// All that a navmesh depends on, besides the geometry and the agent.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Modifiers {
    pub links: Vec<(Entity, OffMeshLink)>,
    /// Each name that has a cost, in lower case, with the corners of its volume if it has one.
    pub surfaces: Vec<(String, Vec<DVec3>)>,
}

impl Modifiers {
    pub fn surfaces(&self) -> Vec<Surface> {
        let surface = |(name, corners): &(String, Vec<DVec3>)| {
            Brush::convex_hull(corners, Mask::NONE).map_or_else(|| Surface::Named(name.clone()), Surface::Volume)
        };
        self.surfaces.iter().map(surface).collect()
    }
}

#[derive(SystemParam)]
pub struct ModifierEntities<'w, 's> {
    links: Query<'w, 's, (Entity, &'static NavLink, &'static GlobalTransform)>,
    volumes: Query<'w, 's, (Entity, &'static NavVolume, &'static GlobalTransform)>,
}

impl ModifierEntities<'_, '_> {
    /// `names` are those that have a cost.
    pub fn current(&self, names: &[String]) -> Modifiers {
        let link = |(entity, link, transform): (Entity, &NavLink, &GlobalTransform)| {
            let ends = [Vec3::ZERO, link.end].map(|end| to_nav(transform.transform_point(end)));
            let (is_two_way, extra_cost_m) = (link.is_two_way, link.extra_cost_m.into());
            (entity, OffMeshLink { ends, is_two_way, extra_cost_m, time_s: 0.0 })
        };
        let volume = |(_, volume, transform): (Entity, &NavVolume, &GlobalTransform)| {
            let corners = NavTriangles::cuboid(volume.size).vertices.into_iter();
            (volume.name.to_lowercase(), corners.map(|corner| to_nav(transform.transform_point(corner))).collect())
        };
        let volumes = self.volumes.iter().sort::<Entity>().map(volume).filter(|(name, _)| names.contains(name));
        Modifiers {
            links: self.links.iter().sort::<Entity>().map(link).collect(),
            surfaces: volumes.chain(names.iter().map(|name| (name.clone(), Vec::new()))).collect(),
        }
    }
}
