//! Navigation for Bevy games: navmeshes, agents, crowds, sight lines and cover.
//!
//! Add [`NavPlugin`], mark the level with [`NavLevel`], and give an entity a [`NavAgent`] and a [`NavTarget`]. Then read its
//! [`DesiredVelocity`], or add [`NavWalker`] to have it moved. Positions are Bevy's: metres, with Y up.
//!
//! ```
//! use bevy::prelude::*;
//! use defilade_bevy_nav::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, TransformPlugin, NavPlugin));
//! let world = app.world_mut();
//! world.spawn((NavLevel, NavTriangles::cuboid(Vec3::new(20.0, 1.0, 20.0)), Transform::from_xyz(0.0, -0.5, 0.0)));
//! let agent = world.spawn((NavAgent::default(), NavTarget::Point(Vec3::new(5.0, 0.0, 0.0)))).id();
//!
//! while app.world().get::<NavStatus>(agent) != Some(&NavStatus::Moving) {
//!     app.update();
//! }
//! assert!(app.world().get::<DesiredVelocity>(agent).unwrap().x > 0.0);
//! ```

mod agent;
mod axes;
mod building;
#[cfg(feature = "rapier")]
mod colliders;
mod geometry;
#[cfg(feature = "gizmos")]
mod gizmos;
mod modifiers;
mod navigation;
mod obstacles;
mod planning;
mod sight;
mod steering;

pub use agent::{Arrived, DesiredVelocity, LinkFinished, LinkReached, NavAgent, NavStatus, NavTarget, NavWalker};
pub use axes::{from_nav, to_nav};
use bevy::prelude::*;
pub use defilade_nav;
pub use defilade_nav::agent::AgentProfile;
pub use defilade_nav::mesh::Action;
pub use geometry::{NavIgnore, NavLevel, NavMaterial, NavTriangles};
#[cfg(feature = "gizmos")]
pub use gizmos::{NavGizmos, NavGizmosPlugin};
pub use modifiers::{NavLink, NavVolume};
pub use navigation::{NavPath, NavQueries, Navigation};
pub use obstacles::NavObstacle;
pub use planning::NavRoute;
pub use sight::{KeepHidden, Watcher};

/// Builds the navmeshes and steers the agents.
#[derive(Debug, Default)]
pub struct NavPlugin;

/// The plugin's systems. They run in [`PreUpdate`], so what [`Update`] reads is of this frame.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub struct NavSystems;

impl Plugin for NavPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Navigation>().init_resource::<building::Builder>().add_systems(
            PreUpdate,
            (geometry::gather, building::build, obstacles::carve, planning::plan, steering::steer)
                .chain()
                .in_set(NavSystems),
        );
    }
}
