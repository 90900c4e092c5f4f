//! Reading and writing files: the level formats that become a [`defilade_nav::level::Level`], and the TOML, XML and CSV
//! documents whose errors name their file and line.

pub mod archive;
pub mod area_map;
pub mod document;
pub mod error;
pub mod files;
pub mod moving_ai;
pub mod obj;
pub mod quake;
pub mod textures;
pub mod town;
pub mod trenchbroom;

pub use error::{Error, Result};
