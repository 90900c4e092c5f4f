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
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::scenery::Blocks;
use super::{Coat, Finish};

const SIDE_PX: usize = 512;
/// The materials with images beyond this many are drawn in their plain colours.
const MAX_IMAGES: usize = 192;
const WHITE: [u8; 4] = [255; 4];

/// Its width, and its pixels.
fn decode(bytes: &[u8]) -> Option<(usize, Vec<[u8; 4]>)> {
    if !bytes.starts_with(b"\x89PNG") {
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGBA);
        let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options);
        let pixels = decoder.decode().ok()?;
        return Some((decoder.dimensions()?.0, pixels.as_chunks().0.to_vec()));
    }
    let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok()?;
    let mut pixels = vec![0; reader.output_buffer_size().filter(|&size| size <= 1 << 28)?];
    let frame = reader.next_frame(&mut pixels).ok()?;
    let opaque =
        |pixel: &[u8]| if let [red, green, blue, ..] = *pixel { [red, green, blue, 255] } else { [pixel[0]; 4] };
    Some((frame.width as usize, pixels.chunks(frame.color_type.samples()).map(opaque).collect()))
}

/// A square image of this side, each of whose pixels is the mean of those that it covers.
fn resized((width, pixels): (usize, &[[u8; 4]]), side: usize) -> Vec<[u8; 4]> {
    let span = |at: usize, length: usize| at * length / side..((at + 1) * length / side).max(at * length / side + 1);
    let mean = |index: usize| {
        let rows = span(index / side, pixels.len() / width);
        let covered = rows.flat_map(|row| &pixels[row * width..][span(index % side, width)]);
        let (sum, count) =
            covered.fold((UVec4::ZERO, 0), |(sum, count), it| (sum + UVec4::from(it.map(u32::from)), count + 1));
        (sum / count).to_array().map(|part| part as u8)
    };
    (0..side * side).map(mean).collect()
}

/// The materials that have an image, in the order of their layers. Layer 0 is plain white.
fn textured(model: &Model) -> Vec<usize> {
    (0..model.looks.len()).filter(|&index| model.looks[index].image.is_some()).take(MAX_IMAGES).collect()
}

/// All the model's images as one array.
pub fn images(model: &Model) -> Image {
    let layer = |bytes: Option<&[u8]>| {
        let decoded = bytes.and_then(decode).filter(|(width, pixels)| (1..=pixels.len()).contains(width));
        let (width, pixels) = decoded.unwrap_or((1, vec![WHITE]));
        let whole = (SIDE_PX, resized((width, &pixels), SIDE_PX));
        let mips = std::iter::successors(Some(whole), |(side, pixels)| {
            (*side > 1).then(|| (side / 2, resized((*side, pixels), side / 2)))
        });
        mips.flat_map(|(_, pixels)| pixels.into_flattened())
    };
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
