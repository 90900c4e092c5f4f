//! File formats for `defilade-nav`: loaders that produce a [`Level`](defilade_nav::level::Level), exporters, and TOML,
//! XML and CSV readers whose errors name the file and line.
//!
//! As in `defilade-nav`, areas are navmesh polygons, and gateways are portals and off-mesh links.
//!
//! | Module | Contents |
//! |---|---|
//! | [`mesh`] | Triangle meshes: OBJ, glTF and GLB |
//! | [`quake`] | Quake-family `.map` text, `.bsp` files and shader scripts |
//! | [`archive`] | Levels and shader scripts inside `.pk3` archives |
//! | [`moving_ai`] | Moving AI benchmark grids |
//! | [`area_map`] | An XML format for a level and its navmesh, read and written |
//! | [`obj`] | Wavefront OBJ export of the collision geometry |
//! | [`town`] | A seeded town generator |
//! | [`textures`], [`trenchbroom`] | Procedural textures, and a configuration for the TrenchBroom editor |
//! | [`document`] | TOML, XML and CSV values that keep their source locations |
//! | [`files`] | Size-limited reading, atomic writing and overwrite protection |
//! | [`error`] | The error type, with a location, a cause and a remedy |

pub mod archive;
pub mod area_map;
pub mod document;
pub mod error;
pub mod files;
pub mod mesh;
pub mod moving_ai;
pub mod obj;
pub mod quake;
pub mod textures;
pub mod town;
pub mod trenchbroom;

pub use error::{Error, Result};
