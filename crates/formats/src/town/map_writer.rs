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
    pub const WORLD: Self = Self { origin: DVec3::ZERO, along: DVec2::X };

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

/// The textures of a brush. Its front faces its frame's -Y, and its back +Y.
#[derive(Debug, Clone, Copy)]
pub struct Skin {
    pub top: &'static str,
    pub bottom: &'static str,
    pub front: &'static str,
    pub back: &'static str,
    pub ends: &'static str,
}

impl From<&'static str> for Skin {
    fn from(all: &'static str) -> Self {
        Self { top: all, bottom: all, front: all, back: all, ends: all }
    }
}

impl Skin {
    pub fn topped(top: &'static str, others: &'static str) -> Self {
        Self { top, ..others.into() }
    }

    fn facing(&self, normal: DVec3, frame: Frame) -> &'static str {
        match (normal.z, frame.along.perp_dot(normal.truncate())) {
            (0.3.., _) => self.top,
            (..-0.3, _) => self.bottom,
            (_, ..-0.7) => self.front,
            (_, 0.7..) => self.back,
            _ => self.ends,
        }
    }
}

#[derive(Default)]
pub struct Mason {
    brushes: String,
    entities: String,
}

/// Formatting floats is most of the cost of generating a town, so this writes four decimals from an integer.
fn write_units(text: &mut String, point: DVec3) {
    for (part, gap) in point.to_array().into_iter().zip(["", " ", " "]) {
        let fixed = (part * UNITS_PER_METRE * 1e4).round() as i64;
        let (sign, whole, fraction) = (if fixed < 0 { "-" } else { "" }, fixed.abs() / 10_000, fixed.abs() % 10_000);
        let _ = write!(text, "{gap}{sign}{whole}.{fraction:04}");
        text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
    }
}

impl Mason {
    /// Writes the brush that a planar, convex outline sweeps along `by`.
    fn extrude(&mut self, frame: Frame, outline: &[DVec3], by: DVec3, skin: Skin) {
        let inside = outline.iter().sum::<DVec3>() / outline.len() as f64 + by / 2.0;
        let end = [0, 1, 2].map(|third| outline[third * outline.len() / 3]);
        let sides =
            (0..outline.len()).map(|index| [outline[index], outline[(index + 1) % outline.len()], outline[index] + by]);
        self.brushes += "{\n";
        for [a, b, c] in [end, end.map(|corner| corner + by)].into_iter().chain(sides) {
            let on_face = a;
            // Any three points of a level face will do, and these are the shortest to write.
            let [a, b, c] = if a.z == b.z && a.z == c.z {
                [DVec3::ZERO, DVec3::X, DVec3::Y].map(|point| point.with_z(a.z))
            } else {
                [a, b, c]
            };
            let normal = (b - a).cross(c - a).normalize();
            let is_inward = normal.dot(inside - on_face) > 0.0;
            // The points run clockwise from outside.
            for point in if is_inward { [a, b, c] } else { [a, c, b] } {
                self.brushes += "( ";
                write_units(&mut self.brushes, point);
                self.brushes += " ) ";
            }
            self.brushes += skin.facing(if is_inward { -normal } else { normal }, frame);
            self.brushes += " 0 0 0 1 1\n";
        }
        self.brushes += "}\n";
    }

    pub fn prism(&mut self, outline: &[DVec2], bottom_z: f64, top_z: f64, skin: impl Into<Skin>) {
        let corners: Vec<DVec3> = outline.iter().map(|corner| corner.extend(bottom_z)).collect();
        self.extrude(Frame::WORLD, &corners, DVec3::Z * (top_z - bottom_z), skin.into());
    }

    pub fn block(&mut self, frame: Frame, [x0, y0, z0]: [f64; 3], [x1, y1, z1]: [f64; 3], skin: impl Into<Skin>) {
        let corners = [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(|[x, y]| frame.at([x, y, z0]));
        self.extrude(frame, &corners, DVec3::Z * (z1 - z0), skin.into());
    }

    /// Extrudes an outline in the frame's XZ plane from `y0` to `y1`.
    pub fn profile(&mut self, frame: Frame, outline: &[[f64; 2]], [y0, y1]: [f64; 2], skin: impl Into<Skin>) {
        let corners: Vec<DVec3> = outline.iter().map(|&[x, z]| frame.at([x, y0, z])).collect();
        self.extrude(frame, &corners, frame.at([0.0, y1, 0.0]) - frame.at([0.0, y0, 0.0]), skin.into());
    }

    /// A railing along the frame's X axis between two points, each given as its X and its Z.
    pub fn railing(&mut self, frame: Frame, [[x0, z0], [x1, z1]]: [[f64; 2]; 2], y: f64) {
        const HEIGHT_M: f64 = 1.0;
        let outline = [[x0, z0], [x1, z1], [x1, z1 + HEIGHT_M], [x0, z0 + HEIGHT_M]];
        self.profile(frame, &outline, [y - 0.025, y + 0.025], "{railing_nonav");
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
