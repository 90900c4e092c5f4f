//! Wavefront OBJ export of the collision geometry, in metres with Z up and counter-clockwise faces.

use std::fmt::Write;

use defilade_nav::collision::Mask;
use defilade_nav::level::{Level, Substance};

/// The first line of an export, by which it loads back the right way up.
pub(crate) const Z_UP_COMMENT: &str = "# Metres, Z up";

/// Triangulates every brush that blocks movement, except sky. Doors are open and lifts at the bottom, as in planning.
pub fn obj(level: &Level) -> String {
    let (mut text, mut written) = (format!("{Z_UP_COMMENT}\n"), 0);
    let solids = level
        .space
        .brushes()
        .iter()
        .zip(&level.brush_infos)
        .filter(|(brush, info)| brush.mask.meets(Mask::BODY) && info.substance != Substance::Sky);
    for (brush, info) in solids {
        let vertices = brush.vertices();
        for vertex in &vertices {
            let [x, y, z] = vertex.to_array().map(|part| (part * 1e5).round() / 1e5 + 0.0);
            let _ = writeln!(text, "v {x} {y} {z}");
        }
        // The back of a sheet would be a second floor.
        let faces = brush.faces().into_iter().filter(|face| {
            !brush.is_sheet() || face.plane.normal.z.abs() <= 0.1 || (face.plane.normal.z < 0.0) == info.faces_down
        });
        for face in faces {
            let number = |corner: &glam::DVec3| {
                vertices.iter().position(|vertex| vertex.abs_diff_eq(*corner, 1e-6)).map(|index| written + index + 1)
            };
            let mut numbers: Vec<usize> = face.outline.iter().filter_map(number).collect();
            numbers.dedup();
            for pair in numbers.windows(2).skip(1).filter(|pair| pair[1] != numbers[0]) {
                let _ = writeln!(text, "f {} {} {}", numbers[0], pair[0], pair[1]);
            }
        }
        written += vertices.len();
    }
    text
}
