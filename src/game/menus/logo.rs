//! The name, in stencilled letters.

use bevy_egui::egui::{Sense, Shape, Stroke, Ui, vec2};

use crate::game::theme;

/// Convex pieces on a grid 5 wide and 8 high, with Y down.
type Letter = &'static [&'static [(f32, f32)]];

const STEM: &[(f32, f32)] = &[(0.0, 0.0), (1.5, 0.0), (1.5, 8.0), (0.0, 8.0)];
const TOP: &[(f32, f32)] = &[(1.9, 0.0), (4.8, 0.0), (4.8, 1.4), (1.9, 1.4)];
const MIDDLE: &[(f32, f32)] = &[(1.9, 3.3), (4.2, 3.3), (4.2, 4.7), (1.9, 4.7)];
const FOOT: &[(f32, f32)] = &[(1.9, 6.6), (4.8, 6.6), (4.8, 8.0), (1.9, 8.0)];
const D: Letter = &[
    STEM,
    &[(1.9, 0.0), (3.9, 0.0), (5.2, 1.4), (1.9, 1.4)],
    &[(3.7, 1.3), (5.2, 1.4), (5.2, 6.6), (3.7, 6.7)],
    &[(1.9, 6.6), (5.2, 6.6), (3.9, 8.0), (1.9, 8.0)],
];
const E: Letter = &[STEM, TOP, MIDDLE, FOOT];
const A: Letter = &[
    &[(1.55, 1.3), (2.3, 3.9), (1.1, 8.0), (-0.4, 8.0)],
    &[(1.7, 0.0), (3.3, 0.0), (5.6, 8.0), (4.0, 8.0)],
    &[(2.2, 5.4), (3.6, 5.4), (3.9, 6.6), (1.85, 6.6)],
];
/// Each with its width.
const NAME: [(Letter, f32); 8] = [
    (D, 5.2),
    (E, 4.8),
    (&[STEM, TOP, MIDDLE], 4.6),
    (&[STEM], 1.5),
    (&[STEM, FOOT], 4.8),
    (A, 5.4),
    (D, 5.2),
    (E, 4.8),
];
const GAP: f32 = 1.1;

pub fn show(ui: &mut Ui, width: f32) {
    let scale = width / (NAME.iter().map(|(_, wide)| wide + GAP).sum::<f32>() - GAP);
    let (rect, _) = ui.allocate_exact_size(vec2(width, 8.0 * scale), Sense::hover());
    let mut corner = rect.min;
    for (letter, wide) in NAME {
        for piece in letter {
            let corners = piece.iter().map(|&(x, y)| corner + vec2(x, y) * scale).collect();
            ui.painter().add(Shape::convex_polygon(corners, theme::PAPER, Stroke::NONE));
        }
        corner.x += (wide + GAP) * scale;
    }
}
