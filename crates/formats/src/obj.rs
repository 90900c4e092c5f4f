//! Wavefront OBJ export of the collision geometry, in metres with Z up and counter-clockwise faces.

use std::fmt::Write;

use defilade_nav::collision::Mask;
use defilade_nav::level::{Level, Substance};

/// Triangulates every brush that blocks movement, except sky. Doors are open and lifts at the bottom, as in planning.
pub fn obj(level: &Level) -> String {
    let (mut text, mut written) = ("# Metres, Z up\n".to_owned(), 0);
    let solids = level
        .space
        .brushes()
        .iter()
        .zip(&level.brush_infos)
        .filter(|(brush, info)| brush.mask.meets(Mask::BODY) && info.substance != Substance::Sky);
    for (brush, _) in solids {
        let vertices = brush.vertices();
        for vertex in &vertices {
            let [x, y, z] = vertex.to_array().map(|part| (part * 1e5).round() / 1e5 + 0.0);
            let _ = writeln!(text, "v {x} {y} {z}");
        }
        for face in brush.faces() {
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
