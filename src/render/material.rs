//! How a polygon is shaded, and what it is labelled as.

use std::sync::LazyLock;

use defilade_formats::textures::{self, Pattern};
use glam::{Vec3, Vec3A};

use super::SUN;
use super::images::mipmaps;

/// What each label's number means.
pub const LABELS: [&str; 10] =
    ["nothing", "floor", "wall", "door", "prop", "item", "friend", "enemy", "civilian", "smoke"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Nothing,
    Floor,
    Wall,
    Door,
    Prop,
    Item,
    Friend,
    Enemy,
    Civilian,
    Smoke,
}

pub const TEXTURE_BITS: u32 = 7;
pub const TEXTURE_PX: usize = 1 << TEXTURE_BITS;
/// A pattern repeats over 2 m.
const TEXELS_PER_M: f32 = TEXTURE_PX as f32 / 2.0;
/// A texel of this value leaves a colour as it is.
pub const NEUTRAL_TEXEL: f32 = 128.0;

/// All the mipmaps of a square image, the largest first.
pub enum Texture {
    Grey(Vec<u8>),
    /// A texel is red, green and blue from its lowest byte.
    Colour(Vec<u32>),
}

impl Texture {
    pub fn of(pixels: Vec<[u8; 4]>) -> Self {
        Self::Colour(mipmaps(pixels, TEXTURE_PX).flatten().map(u32::from_le_bytes).collect())
    }

    /// Where each mipmap begins.
    pub const STARTS: [i32; TEXTURE_BITS as usize + 1] = {
        let (mut starts, mut level) = ([0; _], 1);
        while level < starts.len() {
            starts[level] = starts[level - 1] + (TEXTURE_PX as i32 >> (level - 1)).pow(2);
            level += 1;
        }
        starts
    };

    fn of_pattern(pattern: Pattern) -> Self {
        let scale = textures::SIDE_PX / TEXTURE_PX as u32;
        let texel = |index: u32| {
            let [x, y] = [index % TEXTURE_PX as u32, index / TEXTURE_PX as u32].map(|it| it * scale);
            // Along the diagonal, so that no thin joint is missed.
            let sum: f32 = (0..scale).map(|step| pattern.brightness(x + step, y + step)).sum();
            [(sum / scale as f32 * NEUTRAL_TEXEL) as u8; 4]
        };
        let pixels = (0..TEXTURE_PX.pow(2) as u32).map(texel).collect();
        Self::Grey(mipmaps(pixels, TEXTURE_PX).flatten().map(|[grey, ..]| grey).collect())
    }
}

/// By the patterns' numbers. A level's own images are numbered after them.
pub static PATTERNS: LazyLock<[Texture; Pattern::ALL.len()]> = LazyLock::new(|| Pattern::ALL.map(Texture::of_pattern));

#[derive(Debug, Clone, Copy)]
pub struct Material {
    /// In sRGB, from 0 to 255.
    pub colour: Vec3,
    pub texture: u32,
    /// A point's texel is its dot product with each of the axes, and then the offset.
    pub axes: [Vec3; 2],
    pub offset: [f32; 2],
    pub normal: Vec3,
    /// The share of its colour that it has in shadow, and what the sun adds.
    pub ambient: f32,
    pub sunlight: f32,
    pub label: Label,
}

impl Material {
    /// Unlit, and with no texture.
    pub fn flat(colour: [u8; 3], label: Label) -> Self {
        Self {
            colour: Vec3::from(colour.map(f32::from)),
            texture: Pattern::Clear as u32,
            axes: [Vec3::ZERO; 2],
            offset: [0.0; 2],
            normal: Vec3::Z,
            ambient: 1.0,
            sunlight: 0.0,
            label,
        }
    }

    /// Courses of brick and tile run level on every face.
    pub fn patterned(self, pattern: Pattern, normal: Vec3) -> Self {
        let across = Vec3::Z.cross(normal).try_normalize().filter(|_| normal.z.abs() < 0.97).unwrap_or(Vec3::X);
        Self { texture: pattern as u32, axes: [across, normal.cross(across)].map(|it| it * TEXELS_PER_M), ..self }
    }

    /// The ambient light differs with the normal, so that the corners of a room show.
    pub fn lit(self, normal: Vec3, is_roofed: bool) -> Self {
        let ambient = (0.68 + normal.dot(Vec3::new(-0.03, -0.07, 0.06))) * if is_roofed { 0.88 } else { 1.0 };
        let facing = Vec3A::from(normal).dot(SUN.as_vec3a());
        Self { normal, ambient, sunlight: if facing > 0.05 { 0.12 + 0.28 * facing } else { 0.0 }, ..self }
    }
}
