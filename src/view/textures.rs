//! Patterns as images.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};

use crate::map::looks::{Pattern, SIDE_PX};

/// Grey, to be tinted, with the smaller copies that keep it from shimmering far away.
pub fn image(pattern: Pattern) -> Image {
    let mut level: Vec<f32> =
        (0..SIDE_PX * SIDE_PX).map(|index| pattern.brightness(index % SIDE_PX, index / SIDE_PX)).collect();
    let (mut bytes, mut side) = (Vec::new(), SIDE_PX as usize);
    while side > 0 {
        bytes
            .extend(level.iter().map(|brightness| (brightness * 255.0) as u8).flat_map(|grey| [grey, grey, grey, 255]));
        let half = side / 2;
        let corner = |index: usize| 2 * (index / half * side + index % half);
        level = (0..half * half)
            .map(|index| [0, 1, side, side + 1].iter().map(|offset| level[corner(index) + offset]).sum::<f32>() / 4.0)
            .collect();
        side = half;
    }
    let size = Extent3d { width: SIDE_PX, height: SIDE_PX, depth_or_array_layers: 1 };
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::default());
    image.data = Some(bytes);
    image.texture_descriptor.mip_level_count = SIDE_PX.ilog2() + 1;
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}
