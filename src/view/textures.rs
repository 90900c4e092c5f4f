//! A pattern and a colour for any texture name. The patterns are computed; no image is loaded.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use xxhash_rust::xxh3::xxh3_64;

const SIDE_PX: u32 = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pattern {
    Grain,
    Bricks,
    Blocks,
    Setts,
    Slabs,
    Planks,
    Ribs,
    /// Seen through.
    Clear,
}

/// The first word that a name contains decides.
const LOOKS: [(&str, Pattern, [u8; 3]); 32] = [
    ("glass", Pattern::Clear, [170, 205, 220]),
    ("lava", Pattern::Grain, [255, 110, 20]),
    ("slime", Pattern::Grain, [110, 170, 40]),
    ("water", Pattern::Clear, [20, 90, 120]),
    ("*", Pattern::Clear, [90, 90, 170]),
    ("{", Pattern::Clear, [90, 90, 90]),
    ("plaster_ochre", Pattern::Grain, [226, 184, 108]),
    ("plaster_red", Pattern::Grain, [190, 92, 76]),
    ("plaster_blue", Pattern::Grain, [126, 162, 190]),
    ("plaster", Pattern::Grain, [232, 226, 212]),
    ("brick", Pattern::Bricks, [176, 104, 80]),
    ("roof_slate", Pattern::Setts, [96, 104, 116]),
    ("roof", Pattern::Setts, [176, 88, 62]),
    ("cobble", Pattern::Setts, [166, 158, 146]),
    ("asphalt", Pattern::Grain, [88, 90, 96]),
    ("concrete_block", Pattern::Blocks, [190, 190, 182]),
    ("concrete", Pattern::Slabs, [178, 174, 166]),
    ("grass", Pattern::Grain, [112, 150, 78]),
    ("leaves", Pattern::Grain, [84, 136, 70]),
    ("bark", Pattern::Ribs, [104, 78, 56]),
    ("fence", Pattern::Ribs, [142, 110, 78]),
    ("crate", Pattern::Planks, [196, 156, 100]),
    ("wood", Pattern::Planks, [160, 120, 82]),
    ("metal_red", Pattern::Ribs, [178, 66, 52]),
    ("metal_blue", Pattern::Ribs, [56, 102, 156]),
    ("metal_green", Pattern::Ribs, [62, 124, 100]),
    ("metal_dark", Pattern::Grain, [48, 52, 58]),
    ("met", Pattern::Slabs, [132, 134, 138]),
    ("lamp", Pattern::Grain, [255, 244, 200]),
    ("sand", Pattern::Grain, [214, 190, 140]),
    ("rock", Pattern::Grain, [140, 128, 114]),
    ("stone", Pattern::Blocks, [172, 164, 150]),
];

pub fn look_of(texture: &str) -> (Pattern, Color) {
    match LOOKS.iter().find(|(word, ..)| texture.contains(word)) {
        Some(&(_, Pattern::Clear, [red, green, blue])) => {
            (Pattern::Clear, Color::srgba_u8(red, green, blue, if texture.contains("water") { 220 } else { 90 }))
        }
        Some(&(_, pattern, [red, green, blue])) => (pattern, Color::srgb_u8(red, green, blue)),
        // Unknown names get muted colours of their own, so that a foreign level's surfaces stay distinct.
        None => {
            let [hue, lightness, ..] = xxh3_64(texture.as_bytes()).to_le_bytes().map(|byte| f32::from(byte) / 255.0);
            (
                Pattern::Blocks,
                Color::hsl(15.0 + 45.0 * hue + if hue > 0.7 { 150.0 } else { 0.0 }, 0.16, 0.48 + 0.24 * lightness),
            )
        }
    }
}

/// From 0 to 1, the same for the same cell.
fn noise(x: u32, y: u32, salt: u32) -> f32 {
    (xxh3_64([x, y, salt].map(u32::to_le_bytes).as_flattened()) >> 40) as f32 / (1 << 24) as f32
}

impl Pattern {
    fn brightness(self, x: u32, y: u32) -> f32 {
        // A unit's width and height in pixels, and how dark the joints are.
        let (width, height, joint) = match self {
            Self::Grain | Self::Clear => return 0.92 + 0.05 * noise(x / 2, y / 2, 0) + 0.03 * noise(x / 8, y / 8, 1),
            Self::Bricks => (32, 16, 0.72),
            Self::Blocks => (128, 64, 0.74),
            Self::Setts => (32, 32, 0.76),
            Self::Slabs => (256, 256, 0.8),
            Self::Planks => (256, 32, 0.68),
            Self::Ribs => (32, 256, 0.72),
        };
        let is_staggered = height < SIDE_PX && (y / height) % 2 == 1;
        let x = (x + if is_staggered { width / 2 } else { 0 }) % SIDE_PX;
        if x % width < 2 || (y % height < 2 && self != Self::Ribs) {
            joint
        } else {
            0.86 + 0.1 * noise(x / width, y / height, 2) + 0.04 * noise(x / 2, y / 2, 0)
        }
    }

    /// Grey, to be tinted, with the smaller copies that keep it from shimmering far away.
    pub fn image(self) -> Image {
        let mut level: Vec<f32> =
            (0..SIDE_PX * SIDE_PX).map(|index| self.brightness(index % SIDE_PX, index / SIDE_PX)).collect();
        let (mut bytes, mut side) = (Vec::new(), SIDE_PX as usize);
        while side > 0 {
            bytes.extend(
                level.iter().map(|brightness| (brightness * 255.0) as u8).flat_map(|grey| [grey, grey, grey, 255]),
            );
            let half = side / 2;
            let corner = |index: usize| 2 * (index / half * side + index % half);
            level = (0..half * half)
                .map(|index| {
                    [0, 1, side, side + 1].iter().map(|offset| level[corner(index) + offset]).sum::<f32>() / 4.0
                })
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
}
