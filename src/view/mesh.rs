//! Gathers flat, coloured polygons into one mesh.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use glam::DVec3;

/// Textures repeat over this distance.
const TEXTURE_M: f64 = 2.0;

#[derive(Default)]
pub struct Polygons {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    colours: Vec<[f32; 4]>,
    indices: Vec<u32>,
}

impl Polygons {
    /// `outline` is convex, and counter-clockwise seen against `normal`.
    pub fn add(&mut self, outline: impl IntoIterator<Item = DVec3>, normal: DVec3, colour: Color) {
        // Courses of brick and tile run level on every face.
        let across = DVec3::Z.cross(normal).try_normalize().filter(|_| normal.z.abs() < 0.97).unwrap_or(DVec3::X);
        let up = normal.cross(across);
        let first = self.positions.len() as u32;
        for corner in outline {
            self.positions.push(corner.as_vec3().into());
            self.normals.push(normal.as_vec3().into());
            self.uvs.push([across, up].map(|axis| (corner.dot(axis) / TEXTURE_M) as f32));
            self.colours.push(colour.to_linear().to_f32_array());
        }
        self.indices.extend((first + 2..self.positions.len() as u32).flat_map(|last| [first, last - 1, last]));
    }

    pub fn into_mesh(self) -> Option<Mesh> {
        (!self.indices.is_empty()).then(|| {
            Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
                .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
                .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, self.normals)
                .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, self.uvs)
                .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colours)
                .with_inserted_indices(Indices::U32(self.indices))
        })
    }
}
