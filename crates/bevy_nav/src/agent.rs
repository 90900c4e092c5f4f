//! What a game puts on an agent, and what it reads back.

use bevy::prelude::*;
use defilade_nav::agent::AgentProfile;
use defilade_nav::mesh::Action;

use crate::planning::NavRoute;

/// An entity that finds its way, and that other agents avoid. One navmesh is built for each distinct profile.
#[derive(Component, Debug, Clone, PartialEq)]
#[require(Transform, NavTarget, NavStatus, NavRoute, DesiredVelocity)]
pub struct NavAgent {
    /// Its size, and what it can climb, jump and crouch through.
    pub profile: AgentProfile,
    /// Its top speed.
    pub speed_mps: f32,
    /// How far the entity's origin is above its feet.
    pub origin_height_m: f32,
    /// What a metre costs on each [`NavMaterial`](crate::NavMaterial) or [`NavVolume`](crate::NavVolume) of these names.
    /// Other ground costs 1, and an infinite cost keeps it off.
    pub costs: Vec<(String, f32)>,
    /// The kinds of link that it does not take.
    pub avoided: Vec<Action>,
}

impl NavAgent {
    /// An agent of this size that only walks. For one that also jumps, drops and climbs, set [`Self::profile`].
    pub fn new(radius_m: f32, height_m: f32) -> Self {
        Self { profile: AgentProfile::walker(radius_m.into(), height_m.into()), ..Self::default() }
    }
}

/// A human who only walks, at 3 m/s, with its origin at its feet.
impl Default for NavAgent {
    fn default() -> Self {
        let profile = AgentProfile::walker(0.3, 1.7);
        Self { profile, speed_mps: 3.0, origin_height_m: 0.0, costs: Vec::new(), avoided: Vec::new() }
    }
}

/// Where an agent is going. It may be set on every frame: only a target that has moved is planned for again.
#[derive(Component, Debug, Clone, Copy, Default, PartialEq)]
pub enum NavTarget {
    /// It stands, and steps aside for others.
    #[default]
    None,
    /// The ground at or below a point.
    Point(Vec3),
    /// Wherever an entity is.
    Entity(Entity),
}

/// What an agent is doing.
#[derive(Component, Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum NavStatus {
    /// It has no target, or its target has been despawned.
    #[default]
    Idle,
    /// Its navmesh or its route is not ready yet.
    Waiting,
    /// It follows its route, or waits for its turn at a door.
    Moving,
    /// It follows its route through a place that is too low to stand in.
    Crouching,
    /// It crosses a link. See [`LinkReached`].
    OnLink(Action),
    /// It is at its target, or as near as the agents who stand there allow.
    Arrived,
    /// No route leads to its target, and it has come as near as it can. It goes on if a way opens.
    Blocked,
    /// There is no navmesh near it.
    OffNavMesh,
}

/// The velocity that an agent should have, in metres a second. It is level, except on a link.
#[derive(Component, Debug, Clone, Copy, Default, PartialEq, Deref)]
pub struct DesiredVelocity(pub Vec3);

/// Has the plugin move the agent's [`Transform`] over the navmesh, for a game with no character controller.
#[derive(Component, Debug, Clone, Copy, Default)]
#[require(NavAgent)]
pub struct NavWalker;

/// An agent has reached its target. It comes once, until the target moves.
#[derive(EntityEvent, Debug, Clone, Copy)]
pub struct Arrived {
    /// The agent.
    pub entity: Entity,
}

/// An agent is at the start of a jump, a drop, a ladder or a [`NavLink`](crate::NavLink).
///
/// Its desired velocity now points straight at `to`. Follow that, or animate or teleport it there.
#[derive(EntityEvent, Debug, Clone, Copy)]
pub struct LinkReached {
    /// The agent.
    pub entity: Entity,
    /// The kind of link.
    pub action: Action,
    /// Where its feet leave the navmesh.
    pub from: Vec3,
    /// Where they land.
    pub to: Vec3,
    /// The entity of the [`NavLink`](crate::NavLink), if it is one.
    pub link: Option<Entity>,
}

/// An agent has come within 0.3 m of the end of its link, or has not come nearer for 5 s and given it up.
#[derive(EntityEvent, Debug, Clone, Copy)]
pub struct LinkFinished {
    /// The agent.
    pub entity: Entity,
    /// Whether it reached the end.
    pub is_across: bool,
}
