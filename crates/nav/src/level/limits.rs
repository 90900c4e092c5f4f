//! Size limits beyond which a map is rejected. `docs/maps.md` lists them.

/// The size of a map file in megabytes, which also applies after extraction from an archive.
pub const FILE_MB: u64 = 512;
/// The number of brushes in a map, including the facets of curved patches.
pub const BRUSHES: usize = 1_000_000;
/// The number of entities in a map.
pub const ENTITIES: usize = 200_000;
/// The number of planes that define one brush.
pub const FACES_PER_BRUSH: usize = 1024;
/// How far any brush may lie from the origin along an axis.
pub const REACH_M: f64 = 16_384.0;
/// The longest side of the box around all brushes.
pub const EXTENT_M: f64 = 4200.0;
/// The accepted scales for a map file's coordinates.
pub const UNITS_PER_METRE: std::ops::RangeInclusive<f64> = 0.01..=10_000.0;
/// The side of a Moving AI grid, in cells.
pub const GRID_CELLS: usize = 4096;
/// The number of control points along each side of a curved patch.
pub const PATCH_POINTS: usize = 129;
/// The number of physics props. A map with more still loads, and the surplus is left out with a warning.
pub const PROPS: usize = 1000;
/// The size in megabytes of one shader script, or of all the scripts in an archive together.
pub const SCRIPT_MB: u64 = 16;
/// The number of triangles in a mesh, counting each instance of a node.
pub const TRIANGLES: usize = 4_000_000;

/// If a level within these bounds would be too large, the reason.
pub fn exceeded_by(all: &crate::collision::Bounds) -> Option<String> {
    let (extent_m, reach_m) = (all.size().max_element(), all.min.abs().max(all.max.abs()).max_element());
    if extent_m > EXTENT_M {
        Some(format!("with this brush the level is {extent_m:.0} m across; the limit is {EXTENT_M} m"))
    } else {
        (reach_m > REACH_M).then(|| format!("this brush lies {reach_m:.0} m from the origin; the limit is {REACH_M} m"))
    }
}
