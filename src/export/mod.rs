//! Files for other programs: a mesh, plan views, and what TrenchBroom needs to edit our maps.

mod editor;
mod exposure;
mod obj;
mod regions;
mod svg;

pub use editor::{editor_files, png};
pub use exposure::{exposure_svg, hex, shade, shade_keys};
pub use obj::obj;
pub use regions::{Atlas, Region, TAG_COLOURS, painted, region_levels, regions_svg};
pub use svg::{backdrop, flat as svg_flat, points as svg_points, svg};
