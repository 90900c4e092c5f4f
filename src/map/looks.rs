//! A pattern and a colour for any texture name. The patterns are computed; no image is loaded.

use xxhash_rust::xxh3::xxh3_64;

/// The side of a pattern, which covers 2 m.
pub const SIDE_PX: u32 = 256;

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

/// A pattern, and red, green, blue and opacity.
pub fn look_of(texture: &str) -> (Pattern, [u8; 4]) {
    /// Unknown names get muted colours of their own, so that a foreign level's surfaces stay distinct.
    const MUTED: [[u8; 3]; 4] = [[176, 156, 140], [170, 164, 140], [148, 160, 172], [164, 150, 144]];
    match LOOKS.iter().find(|(word, ..)| texture.contains(word)) {
        Some(&(_, Pattern::Clear, [red, green, blue])) => {
            (Pattern::Clear, [red, green, blue, if texture.contains("water") { 220 } else { 90 }])
        }
        Some(&(_, pattern, [red, green, blue])) => (pattern, [red, green, blue, 255]),
        None => {
            let [tint, lightness, ..] = xxh3_64(texture.as_bytes()).to_le_bytes();
            let [red, green, blue] = MUTED[usize::from(tint) % MUTED.len()].map(|part| part - 40 + lightness / 4);
            (Pattern::Blocks, [red, green, blue, 255])
        }
    }
}

/// The names that have a look of their own.
pub fn known_textures() -> impl Iterator<Item = &'static str> {
    LOOKS.iter().map(|(word, ..)| *word).filter(|word| word.len() > 3 && !["lava", "slime", "water"].contains(word))
}

/// From 0 to 1, the same for the same cell.
fn noise(x: u32, y: u32, salt: u32) -> f32 {
    (xxh3_64([x, y, salt].map(u32::to_le_bytes).as_flattened()) >> 40) as f32 / (1 << 24) as f32
}

impl Pattern {
    pub fn brightness(self, x: u32, y: u32) -> f32 {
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
}
