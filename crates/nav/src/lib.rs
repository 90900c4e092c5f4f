//! Engine-independent game navigation: collision, a navmesh built from it, pathfinding and path following.
//!
//! An [`Area`](mesh::Area) is a navmesh polygon. A [`Gateway`](mesh::Gateway) is a one-way portal or off-mesh link
//! between two areas; a portal is also called a seam. A [`Place`](mesh::Place) is a point together with its polygon,
//! and a [`Route`](path::Route) is a path. Coordinates are in metres with Z up, and an agent's position is that of its
//! feet. "The thesis" is Singh's, whose experiments Defilade repeats; see `docs/thesis.md`.
//!
//! | Module | Contents |
//! |---|---|
//! | [`collision`] | Convex brushes and their spatial indices, raycasts and box sweeps |
//! | [`level`] | A validated level, its builder and its edits: triangle meshes, brushes, materials, doors, lifts and entities |
//! | [`agent`] | Agent profiles, stances and the character controller |
//! | [`mesh`] | The navmesh: building, rebuilding tiles, obstacle carving, nearest-point queries and raycasts |
//! | [`path`] | Routes, path following and trajectory prediction |
//! | [`search`] | Any-angle shortest paths (Polyanya), area costs, partial paths and sliced searches |
//! | [`quartz`] | Hierarchical pathfinding, dynamic obstacles, route tables and a visibility graph |
//! | [`crowd`] | Local avoidance, chokepoints, steering behaviours and the proximity grid |
//! | [`clock`], [`math`], [`random`] | The fixed time step, portable arithmetic and seeded random streams |
//!
//! To find a path, build a level with [`level::Draft`] and pass it to [`mesh::NavMesh::build`]. Then put both ends on
//! the navmesh with [`mesh::NavMesh::snap`], and call [`mesh::NavMesh::shortest_route`]. [`level::TriangleMesh`] has an
//! example.

pub mod agent;
pub mod clock;
pub mod collision;
pub mod crowd;
pub mod level;
pub mod math;
pub mod mesh;
pub mod path;
pub mod quartz;
pub mod random;
pub mod search;
