//! Writes shapes given in metres as `.map` text.

use std::fmt::Write;

use defilade_nav::collision::Polygon;
use glam::{DVec2, DVec3};

/// An editor drops the last line when it saves, so its absence shows that a generated city has been edited.
const HEADER: &str = "// Game: Defilade\n// Format: Standard\n// A generated city\n";
const UNITS_PER_METRE: f64 = 32.0;

/// A local coordinate frame: a position and a rotation about Z.
#[derive(Debug, Clone, Copy)]
pub struct Frame {
    origin: DVec3,
    along: DVec2,
}

impl Frame {
    pub fn new(origin: DVec3, along: DVec2) -> Self {
        Self { origin, along }
    }

    pub fn at(&self, [x, y, z]: [f64; 3]) -> DVec3 {
        self.origin + self.along.rotate(DVec2::new(x, y)).extend(z)
    }

    /// A frame with its origin at the local point `to`, turned counter-clockwise by `quarters` right angles.
    pub fn moved(&self, to: [f64; 3], quarters: u8) -> Self {
        Self { origin: self.at(to), along: (0..quarters).fold(self.along, |along, _| along.perp()) }
    }

    pub fn degrees(&self) -> f64 {
        self.along.to_angle().to_degrees().rem_euclid(360.0)
    }

    pub fn outline(&self, min: DVec2, max: DVec2) -> Polygon {
        Polygon::hull(
            Polygon::rectangle(min, max)
                .vertices()
                .iter()
                .map(|corner| self.at([corner.x, corner.y, 0.0]).truncate())
                .collect(),
        )
    }
}

#[derive(Default)]
pub struct Mason {
    brushes: String,
    entities: String,
}

fn write_units(text: &mut String, point: DVec3) {
    let [x, y, z] = point.to_array().map(|part| (part * UNITS_PER_METRE * 1e4).round() / 1e4 + 0.0);
    let _ = write!(text, "{x} {y} {z}");
}

impl Mason {
    /// Writes the brush that a planar, convex outline sweeps along `by`.
    pub fn extrude(&mut self, outline: &[DVec3], by: DVec3, texture: &str) {
        let inside = outline.iter().sum::<DVec3>() / outline.len() as f64 + by / 2.0;
        let end = [0, 1, 2].map(|third| outline[third * outline.len() / 3]);
        let sides =
            (0..outline.len()).map(|index| [outline[index], outline[(index + 1) % outline.len()], outline[index] + by]);
        self.brushes += "{\n";
        for [a, b, c] in [end, end.map(|corner| corner + by)].into_iter().chain(sides) {
            // The points run clockwise from outside.
            for point in if (b - a).cross(c - a).dot(inside - a) > 0.0 { [a, b, c] } else { [a, c, b] } {
                self.brushes += "( ";
                write_units(&mut self.brushes, point);
                self.brushes += " ) ";
            }
            let _ = writeln!(self.brushes, "{texture} 0 0 0 1 1");
        }
        self.brushes += "}\n";
    }

    pub fn prism(&mut self, outline: &[DVec2], bottom_z: f64, top_z: f64, texture: &str) {
        self.extrude(
            &outline.iter().map(|corner| corner.extend(bottom_z)).collect::<Vec<_>>(),
            DVec3::Z * (top_z - bottom_z),
            texture,
        );
    }

    pub fn block(&mut self, frame: Frame, [x0, y0, z0]: [f64; 3], [x1, y1, z1]: [f64; 3], texture: &str) {
        self.extrude(
            &[[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(|[x, y]| frame.at([x, y, z0])),
            DVec3::Z * (z1 - z0),
            texture,
        );
    }

    /// Extrudes an outline in the frame's XZ plane from `y0` to `y1`.
    pub fn profile(&mut self, frame: Frame, outline: &[[f64; 2]], [y0, y1]: [f64; 2], texture: &str) {
        let corners: Vec<DVec3> = outline.iter().map(|&[x, z]| frame.at([x, y0, z])).collect();
        self.extrude(&corners, frame.at([0.0, y1, 0.0]) - frame.at([0.0, y0, 0.0]), texture);
    }

    /// An entity with whatever brushes `build` makes.
    pub fn entity(&mut self, classname: &str, keys: &[(&str, &str)], build: impl FnOnce(&mut Self)) {
        let mut own = Self::default();
        build(&mut own);
        let keys: String = keys.iter().map(|(key, value)| format!("\"{key}\" \"{value}\"\n")).collect();
        let _ = write!(self.entities, "{{\n\"classname\" \"{classname}\"\n{keys}{}}}\n", own.brushes);
    }

    pub fn point(&mut self, classname: &str, origin: DVec3, keys: &[(&str, &str)]) {
        let mut units = String::new();
        write_units(&mut units, origin);
        self.entity(classname, &[&[("origin", units.as_str())], keys].concat(), |_| {});
    }

    pub fn finish(mut self) -> String {
        self.brushes.insert_str(0, &format!("{HEADER}{{\n\"classname\" \"worldspawn\"\n"));
        self.brushes + "}\n" + &self.entities
    }
}
