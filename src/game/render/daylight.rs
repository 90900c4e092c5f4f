//! The level's fixed light as height maps, worked out once: what the sun reaches, what is roofed, and what is hemmed in.

use bevy::asset::RenderAssetUsages;
use bevy::image::ImageSampler;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use glam::DVec3;

use crate::planning::Stage;
use crate::render::{Raster, SUN, heights};

const TEXEL_M: f64 = 0.06;
/// Walls darken the ground about this far out.
const HEMMED_M: f64 = 1.1;

pub struct HeightMap {
    pub image: Image,
    /// Its origin, its texels to the metre, and its side in texels.
    pub frame: Vec4,
}

pub struct Daylight {
    /// The highest surface along each ray of the sun, by where the ray meets the height 0.
    pub sun: HeightMap,
    pub roofs: HeightMap,
    /// The roofs, blurred, as shares of `heights_m`.
    pub skyline: Image,
    /// The least height, and the span.
    pub heights_m: Vec2,
}

fn image(side: usize, bytes: Vec<u8>, format: TextureFormat) -> Image {
    let size = Extent3d { width: side as u32, height: side as u32, depth_or_array_layers: 1 };
    Image::new(size, TextureDimension::D2, bytes, format, RenderAssetUsages::RENDER_WORLD)
}

impl HeightMap {
    fn of(raster: &Raster<f32>) -> Self {
        let bytes = raster.texels.iter().flat_map(|z| z.to_le_bytes()).collect();
        let frame = raster.origin.extend(1.0 / raster.texel_m).extend(raster.side as f64).as_vec4();
        Self { image: image(raster.side, bytes, TextureFormat::R32Float), frame }
    }
}

/// Each row's running mean, written as a column.
fn blurred_and_turned(texels: &[f32], side: usize, radius: usize) -> Vec<f32> {
    let mut turned = vec![0.0; texels.len()];
    for (row, values) in texels.chunks(side).enumerate() {
        let at = |index: isize| values[index.clamp(0, side as isize - 1) as usize];
        let radius = radius as isize;
        let mut sum: f32 = (-radius..=radius).map(at).sum();
        for column in 0..side as isize {
            turned[column as usize * side + row] = sum / (2 * radius + 1) as f32;
            sum += at(column + radius + 1) - at(column - radius);
        }
    }
    turned
}

impl Daylight {
    pub fn of(stage: &Stage) -> Self {
        let (sun, roofs) = rayon::join(|| heights(stage, SUN, TEXEL_M), || heights(stage, DVec3::Z, TEXEL_M));
        let bounds = stage.level.space.bounds();
        let (min_m, span_m) = (bounds.min.z as f32, bounds.size().z.max(1.0) as f32);
        let (side, radius) = (roofs.side / 2, (HEMMED_M / roofs.texel_m / 2.0).round().max(1.0) as usize);
        let halved = (0..side * side).map(|index| roofs.texels[2 * (index / side * roofs.side + index % side)]);
        let blurred = (0..4).fold(halved.map(|z| z.max(min_m)).collect::<Vec<_>>(), |texels, _| {
            blurred_and_turned(&texels, side, radius)
        });
        // Two bytes a height, since filtering is not offered everywhere for anything wider than one.
        let bytes = blurred.iter().flat_map(|z| (((z - min_m) / span_m * 65_280.0) as u16).to_be_bytes());
        let mut skyline = image(side, bytes.collect(), TextureFormat::Rg8Unorm);
        skyline.sampler = ImageSampler::linear();
        Self { sun: HeightMap::of(&sun), roofs: HeightMap::of(&roofs), skyline, heights_m: Vec2::new(min_m, span_m) }
    }
}
