//! Collision geometry: planes, convex brushes and polygons, their indices, and raycasts and box sweeps.

mod bounds;
pub mod brush;
mod bvh;
mod grid;
mod line_space;
mod nearby;
mod occluders;
mod plane;
mod polygon;
mod sight_fan;
mod space;
mod trace;

pub use bounds::Bounds;
pub use brush::{Brush, Face, Mask};
pub use grid::Grid;
pub use nearby::Nearby;
pub use plane::{Floor, Plane};
pub use polygon::{HalfPlane, Polygon, nearest_on_segment};
pub use sight_fan::Gaze;
pub use space::{LineHit, Space};
pub use trace::{Hit, SKIN_M, Upright};

/// The acceleration of gravity, which acts along -Z.
pub const GRAVITY_MPS2: f64 = 9.81;
