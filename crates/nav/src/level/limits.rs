//! Sizes past which a map is refused. `docs/maps.md` states them.

/// Of a map, also once it is unpacked from an archive.
pub const FILE_MB: u64 = 256;
pub const BRUSHES: usize = 1_000_000;
pub const ENTITIES: usize = 200_000;
pub const FACES_PER_BRUSH: usize = 1024;
/// How far any brush may lie from the origin along an axis.
pub const REACH_M: f64 = 16_384.0;
/// The longest side of the box around all brushes.
pub const EXTENT_M: f64 = 4200.0;
pub const UNITS_PER_METRE: std::ops::RangeInclusive<f64> = 0.01..=10_000.0;
/// The side of a Moving AI grid, in cells.
pub const GRID_CELLS: usize = 4096;
/// Along each side of a patch.
pub const PATCH_POINTS: usize = 129;
/// In one match. A map with more still loads, since its walls are of use without them.
pub const PROPS: usize = 1000;
/// One shader script, or all those in an archive.
pub const SCRIPT_MB: u64 = 16;
