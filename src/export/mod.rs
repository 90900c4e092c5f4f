//! Files for other programs: a mesh, plan views, and what TrenchBroom needs to edit our maps.

mod exposure;
mod regions;
mod svg;

pub use exposure::{exposure_svg, hex, shade, shade_keys};
pub use regions::{Atlas, Region, TAG_COLOURS, painted, region_levels, regions_svg};
pub use svg::{backdrop, flat as svg_flat, points as svg_points, svg};
