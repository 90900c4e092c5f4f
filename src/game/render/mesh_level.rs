//! A level that is a triangle mesh, drawn with its own colours and images.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};
use defilade_formats::mesh::Model;
use defilade_formats::textures::{Pattern, look_of};
use defilade_nav::level::{Substance, is_drawn};
use rayon::prelude::*;

use super::scenery::Blocks;
use super::{Coat, Finish};
use crate::render::images::{decoded, mipmaps};

const SIDE_PX: usize = 512;
/// The materials with images beyond this many are drawn in their plain colours.
const MAX_IMAGES: usize = 192;

/// The materials that have an image, in the order of their layers. Layer 0 is plain white.
fn textured(model: &Model) -> Vec<usize> {
    (0..model.looks.len()).filter(|&index| model.looks[index].image.is_some()).take(MAX_IMAGES).collect()
}

/// All the model's images as one array.
pub fn images(model: &Model) -> Image {
    let layer = |bytes: Option<&[u8]>| mipmaps(decoded(bytes, SIDE_PX), SIDE_PX).flat_map(Vec::into_flattened);
    let files: Vec<_> =
        [None].into_iter().chain(textured(model).into_iter().map(|it| model.looks[it].image.as_deref())).collect();
    let size = Extent3d { width: SIDE_PX as u32, height: SIDE_PX as u32, depth_or_array_layers: files.len() as u32 };
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    image.data = Some(files.into_par_iter().flat_map_iter(layer).collect());
    image.texture_descriptor.mip_level_count = SIDE_PX.ilog2() + 1;
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::D2Array), ..default() });
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    Image { sampler: ImageSampler::Descriptor(sampler), ..image }
}

/// Adds its triangles from both sides, as each blocks from both.
pub fn add(model: &Model, blocks: &mut Blocks) {
    /// A back lies this far behind its front. The depth prepass culls neither, so each must be the nearer from its own side.
    const BACK_M: f32 = 0.002;
    let layers = textured(model);
    for (&(corners, number), uvs) in model.mesh.triangles.iter().zip(&model.uvs) {
        let (material, look) = (&model.mesh.materials[number as usize], &model.looks[number as usize]);
        let points = corners.map(|corner| model.mesh.vertices[corner as usize].as_vec3());
        let Some(normal) = (points[1] - points[0]).cross(points[2] - points[0]).try_normalize() else { continue };
        if !is_drawn(&material.name) && material.substance != Some(Substance::Scenery) {
            continue;
        }
        let (pattern, [red, green, blue, alpha]) = look_of(&material.name);
        let colours = corners.map(|corner| model.colours[corner as usize] * look.colour.unwrap_or(Vec4::ONE));
        let is_bare = look.colour.is_none() && colours == [Vec4::ONE; 3];
        for (order, normal, shift_m) in [([0, 1, 2], normal, 0.0), ([0, 2, 1], -normal, BACK_M)] {
            let point = |corner: usize| points[corner] + normal * shift_m;
            if is_bare || pattern == Pattern::Clear {
                // As a brush with this texture would be.
                let coat = Coat::of([red, green, blue]).patterned(pattern).faint(f32::from(alpha) / 255.0);
                let finish = if pattern == Pattern::Clear { Finish::Glass } else { Finish::Masonry };
                blocks.at(points[0], finish).facing(order.map(point), normal, coat);
            } else {
                let layer = layers.binary_search(&(number as usize)).map_or(0, |index| index + 1);
                let corners = order.map(|corner| (point(corner), uvs[corner], colours[corner].with_w(1.0)));
                blocks.at(points[0], Finish::Textured).textured(corners, normal, layer);
            }
        }
    }
}
