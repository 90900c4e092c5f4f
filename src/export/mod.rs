//! Stages and their regions, exposure and tables, written for people and for other programs.

mod exposure;
mod files;
mod regions;
pub(crate) mod shell;
pub(crate) mod svg;
pub(crate) mod table;

pub use exposure::{ExposureCell, exposure_cells};
pub(crate) use exposure::{hex, shade, shade_keys};
pub use files::{OutputFile, bake_file, exposure_file, generate_town, map_file, operation_files, regions_file};
pub use regions::{Atlas, Sides};
pub(crate) use regions::{Region, TAG_COLOURS, painted, region_levels};
