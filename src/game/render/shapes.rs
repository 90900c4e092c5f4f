//! Gathers flat, coloured polygons and lines into one mesh.

use std::f32::consts::TAU;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use defilade_formats::textures::Pattern;
use smallvec::SmallVec;

use super::Rgb;

/// Patterns repeat over this distance.
const PATTERN_M: f32 = 2.0;

/// Which of an instance's own colours a surface takes on, as `material.wgsl` numbers them.
#[derive(Clone, Copy)]
pub enum Dye {
    None,
    Tint,
    Trousers,
    Skin,
    /// None, and it gives its own light.
    Glow,
}

#[derive(Clone, Copy)]
pub struct Coat {
    pub colour: Rgb,
    pub opacity: f32,
    pub pattern: Pattern,
    pub dye: Dye,
}

impl Coat {
    pub const fn of(colour: Rgb) -> Self {
        Self { colour, opacity: 1.0, pattern: Pattern::Clear, dye: Dye::None }
    }

    /// The instance's colour, at this lightness.
    pub const fn dyed(dye: Dye, lightness: u8) -> Self {
        Self { dye, ..Self::of([lightness; 3]) }
    }

    pub const fn faint(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }

    pub const fn patterned(self, pattern: Pattern) -> Self {
        Self { pattern, ..self }
    }
}

/// It holds polygons or lines, and not both.
#[derive(Default, Clone)]
pub struct Shapes {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    /// The pattern's number and the dye's.
    coats: Vec<Vec2>,
    colours: Vec<[f32; 4]>,
    indices: Vec<u32>,
    is_lines: bool,
}

/// Boards and tiles on a rectangular floor follow its edges, and on any other floor the X axis.
fn grain_of(outline: &[Vec3]) -> Vec3 {
    let &[a, b, c, _] = outline else { return Vec3::X };
    let [first, second] = [b - a, c - b].map(|edge| edge.with_z(0.0).normalize_or_zero());
    let nearer_x = if first.x.abs() > second.x.abs() { first } else { second };
    if first.dot(second).abs() < 1e-3 && nearer_x != Vec3::ZERO { nearer_x * nearer_x.x.signum() } else { Vec3::X }
}

impl Shapes {
    fn push(&mut self, position: Vec3, normal: Vec3, uv: Vec2, coat: Coat) {
        self.positions.push(position);
        self.normals.push(normal);
        self.uvs.push(uv);
        self.coats.push(Vec2::new(f32::from(coat.pattern as u8), f32::from(coat.dye as u8)));
        self.colours.push(super::colour(coat.colour).with_alpha(coat.opacity).to_linear().to_f32_array());
    }

    /// `outline` is convex, and counter-clockwise seen against `normal`.
    pub fn facing(&mut self, outline: impl IntoIterator<Item = Vec3>, normal: Vec3, coat: Coat) {
        // Courses of brick and tile run level on every face.
        let outline: SmallVec<[Vec3; 8]> = outline.into_iter().collect();
        let across = Vec3::Z
            .cross(normal)
            .try_normalize()
            .filter(|_| normal.z.abs() < 0.97)
            .unwrap_or_else(|| grain_of(&outline));
        let (up, first) = (normal.cross(across), self.positions.len() as u32);
        for corner in outline {
            self.push(corner, normal, Vec2::new(corner.dot(across), corner.dot(up)) / PATTERN_M, coat);
        }
        self.indices.extend((first + 2..self.positions.len() as u32).flat_map(|last| [first, last - 1, last]));
    }

    /// A triangle of a mesh file, with each corner's place, texture coordinates and linear colour. `layer` is its image.
    pub fn textured(&mut self, corners: [(Vec3, Vec2, Vec4); 3], normal: Vec3, layer: usize) {
        for (position, uv, colour) in corners {
            self.indices.push(self.positions.len() as u32);
            self.positions.push(position);
            self.normals.push(normal);
            self.uvs.push(uv);
            self.coats.push(Vec2::new(layer as f32, 0.0));
            self.colours.push(colour.to_array());
        }
    }

    /// Counter-clockwise seen from outside.
    pub fn polygon(&mut self, outline: &[Vec3], coat: Coat) {
        let edges = outline.iter().zip(outline.iter().cycle().skip(1));
        if let Some(normal) = edges.map(|(a, b)| (*a - outline[0]).cross(*b - outline[0])).sum::<Vec3>().try_normalize()
        {
            self.facing(outline.iter().copied(), normal, coat);
        }
    }

    pub fn line(&mut self, ends: [Vec3; 2], coat: Coat) {
        self.is_lines = true;
        for end in ends {
            self.indices.push(self.positions.len() as u32);
            self.push(end, Vec3::Z, Vec2::ZERO, coat);
        }
    }

    /// A closed solid through rings of as many corners each, which go counter-clockwise about the way that it runs.
    pub fn loft(&mut self, rings: &[Vec<Vec3>], coat: Coat) {
        for pair in rings.windows(2) {
            let count = pair[0].len();
            for (this, next) in (0..count).map(|index| (index, (index + 1) % count)) {
                self.polygon(&[pair[0][this], pair[0][next], pair[1][next], pair[1][this]], coat);
            }
        }
        self.polygon(&rings[0].iter().rev().copied().collect::<Vec<_>>(), coat);
        self.polygon(&rings[rings.len() - 1], coat);
    }

    /// A box along the axes of `frame`.
    pub fn block_in(&mut self, frame: Transform, centre: [f32; 3], size: [f32; 3], coat: Coat) {
        let corner = |x, y, z| frame * (Vec3::from(centre) + Vec3::new(x, y, z) * Vec3::from(size));
        let ring = |z| vec![corner(-0.5, -0.5, z), corner(0.5, -0.5, z), corner(0.5, 0.5, z), corner(-0.5, 0.5, z)];
        self.loft(&[ring(-0.5), ring(0.5)], coat);
    }

    pub fn block(&mut self, centre: [f32; 3], size: [f32; 3], coat: Coat) {
        self.block_in(Transform::IDENTITY, centre, size, coat);
    }

    /// Rings about an upright axis, from the lowest: each its height, its shift along X, and its two half widths.
    pub fn lathe_in(&mut self, frame: Transform, sides: usize, rings: &[[f32; 4]], coat: Coat) {
        let ring = |&[z, x, half_x, half_y]: &[f32; 4]| {
            let reach = Vec2::new(half_x, half_y) / libm::cosf(TAU / 2.0 / sides as f32);
            let corner = |index| Vec2::from_angle(TAU * (index as f32 + 0.5) / sides as f32) * reach + Vec2::X * x;
            (0..sides).map(|index| frame * corner(index).extend(z)).collect()
        };
        self.loft(&rings.iter().map(ring).collect::<Vec<_>>(), coat);
    }

    pub fn lathe(&mut self, sides: usize, rings: &[[f32; 4]], coat: Coat) {
        self.lathe_in(Transform::IDENTITY, sides, rings, coat);
    }

    pub fn rod(&mut self, [from, to]: [Vec3; 2], radius: f32, coat: Coat) {
        let (way, length) = (to - from).normalize_and_length();
        let frame = Transform::from_translation(from).with_rotation(Quat::from_rotation_arc(Vec3::Z, way));
        self.lathe_in(frame, 8, &[[0.0, 0.0, radius, radius], [length, 0.0, radius, radius]], coat);
    }

    pub fn disc(&mut self, centre: Vec3, radius: f32, coat: Coat) {
        let corners = (0..12).map(|index| centre + Vec2::from_angle(TAU * index as f32 / 12.0).extend(0.0) * radius);
        self.facing(corners, Vec3::Z, coat);
    }

    /// A disc that fades to nothing at its rim.
    pub fn halo(&mut self, coat: Coat) {
        let (first, sides) = (self.positions.len() as u32, 12);
        self.push(Vec3::ZERO, Vec3::Z, Vec2::ZERO, coat);
        for index in 0..sides {
            let rim = Vec2::from_angle(TAU * index as f32 / sides as f32).extend(0.0);
            self.push(rim, Vec3::Z, Vec2::ZERO, coat.faint(0.0));
            self.indices.extend([first, first + 1 + index, first + 1 + (index + 1) % sides]);
        }
    }

    /// A square that the shader turns to the camera. Its corners differ in height only so that its bounds hold it at any turn.
    pub fn billboard(&mut self, coat: Coat) {
        let first = self.positions.len() as u32;
        for corner in [[-1.0, -1.0, -1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0], [-1.0, 1.0, 1.0]].map(Vec3::from_array) {
            self.push(corner, Vec3::Z, corner.truncate(), coat);
        }
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|index| first + index));
    }

    pub fn append(&mut self, other: &Self, frame: Transform) {
        self.indices.extend(other.indices.iter().map(|index| index + self.positions.len() as u32));
        self.positions.extend(other.positions.iter().map(|&position| frame * position));
        self.normals.extend(other.normals.iter().map(|&normal| frame.rotation * normal));
        self.uvs.extend(&other.uvs);
        self.coats.extend(&other.coats);
        self.colours.extend(&other.colours);
    }

    pub fn into_mesh(self) -> Option<Mesh> {
        let topology = if self.is_lines { PrimitiveTopology::LineList } else { PrimitiveTopology::TriangleList };
        (!self.indices.is_empty()).then(|| {
            Mesh::new(topology, RenderAssetUsages::default())
                .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
                .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, self.normals)
                .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, self.uvs)
                .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, self.coats)
                .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colours)
                .with_inserted_indices(Indices::U32(self.indices))
        })
    }
}
