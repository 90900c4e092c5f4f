//! Procedural textures: a pattern and a colour for any texture name, with no image files.

use glam::{UVec2, Vec2};
use xxhash_rust::xxh3::xxh3_64;

/// The side of a pattern in pixels. A pattern covers 2 m.
pub const SIDE_PX: u32 = 512;

/// A tiling brightness pattern that modulates a surface's colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pattern {
    /// Mottled noise, for soil, sand, rock and foliage.
    Grain,
    /// Nearly smooth, with faint stains.
    Plaster,
    /// Fine, high-contrast speckle.
    Asphalt,
    /// Staggered roof tiles, shaded where they overlap.
    Tiles,
    /// Small bricks with light mortar.
    Bricks,
    /// Large staggered blocks with dark joints.
    Blocks,
    /// Small paving stones.
    Setts,
    /// A grid of 1 m squares.
    Slabs,
    /// Horizontal boards with wood grain.
    Planks,
    /// Vertical corrugations.
    Ribs,
    /// A chequerboard of light and dark tiles.
    Checker,
    /// Striped wallpaper.
    Stripes,
    /// Staggered, rounded sacks.
    Sacks,
    /// Soft, high-contrast noise, for smoke and rust.
    Billows,
    /// Uniform, for transparent surfaces.
    Clear,
}

/// Patterns and colours by keyword. The first keyword that a name contains wins.
const LOOKS: [(&str, Pattern, [u8; 3]); 56] = [
    ("glass", Pattern::Clear, [170, 205, 220]),
    ("lava", Pattern::Grain, [255, 110, 20]),
    ("slime", Pattern::Grain, [110, 170, 40]),
    ("water", Pattern::Clear, [24, 104, 132]),
    ("*", Pattern::Clear, [90, 90, 170]),
    ("{", Pattern::Clear, [90, 90, 90]),
    ("plaster_peach", Pattern::Plaster, [236, 176, 140]),
    ("paint_white", Pattern::Plaster, [238, 234, 226]),
    ("paint_cream", Pattern::Plaster, [238, 222, 186]),
    ("paint_sage", Pattern::Plaster, [176, 198, 166]),
    ("paint_sky", Pattern::Plaster, [170, 198, 216]),
    ("paint_rose", Pattern::Plaster, [224, 170, 154]),
    ("paper_gold", Pattern::Stripes, [226, 192, 128]),
    ("paper_green", Pattern::Stripes, [132, 170, 152]),
    ("ceiling", Pattern::Plaster, [236, 232, 224]),
    ("floor_boards_pale", Pattern::Planks, [204, 168, 118]),
    ("floor_boards", Pattern::Planks, [156, 106, 68]),
    ("floor_checker", Pattern::Checker, [222, 214, 198]),
    ("floor_terracotta", Pattern::Setts, [190, 122, 88]),
    ("floor_carpet_blue", Pattern::Grain, [92, 112, 138]),
    ("floor_carpet_red", Pattern::Grain, [150, 84, 76]),
    ("floor_stone", Pattern::Slabs, [196, 184, 162]),
    ("stairs_boards", Pattern::Planks, [166, 116, 74]),
    ("stairs_stone", Pattern::Plaster, [186, 178, 164]),
    ("sandbags_nonav", Pattern::Sacks, [190, 168, 122]),
    ("hedge_nonav", Pattern::Billows, [84, 140, 70]),
    ("fabric_nonav", Pattern::Grain, [130, 110, 110]),
    ("fountain", Pattern::Plaster, [74, 146, 166]),
    ("rust", Pattern::Billows, [128, 80, 56]),
    ("metal_yellow", Pattern::Ribs, [222, 170, 48]),
    ("plaster_ochre", Pattern::Plaster, [232, 190, 118]),
    ("plaster_red", Pattern::Plaster, [204, 112, 92]),
    ("plaster_blue", Pattern::Plaster, [136, 174, 196]),
    ("plaster", Pattern::Plaster, [232, 226, 212]),
    ("brick", Pattern::Bricks, [176, 104, 80]),
    ("roof_slate", Pattern::Tiles, [96, 104, 116]),
    ("roof", Pattern::Tiles, [194, 98, 66]),
    ("cobble", Pattern::Setts, [166, 158, 146]),
    ("asphalt", Pattern::Asphalt, [96, 98, 106]),
    ("concrete_block", Pattern::Blocks, [190, 190, 182]),
    ("concrete", Pattern::Slabs, [190, 184, 174]),
    ("grass", Pattern::Grain, [112, 150, 78]),
    ("leaves", Pattern::Grain, [84, 136, 70]),
    ("bark", Pattern::Ribs, [104, 78, 56]),
    ("fence", Pattern::Ribs, [142, 110, 78]),
    ("crate", Pattern::Planks, [196, 156, 100]),
    ("wood", Pattern::Planks, [160, 120, 82]),
    ("metal_red", Pattern::Ribs, [178, 66, 52]),
    ("metal_blue", Pattern::Ribs, [56, 102, 156]),
    ("metal_green", Pattern::Ribs, [62, 124, 100]),
    ("metal_dark", Pattern::Plaster, [48, 52, 58]),
    ("met", Pattern::Slabs, [132, 134, 138]),
    ("lamp", Pattern::Grain, [255, 244, 200]),
    ("sand", Pattern::Grain, [206, 184, 146]),
    ("rock", Pattern::Grain, [140, 128, 114]),
    ("stone", Pattern::Blocks, [172, 164, 150]),
];

/// Patterns for keywords in other games' texture names. These names get the fallback colours.
const HINTS: [(&str, Pattern); 14] = [
    ("ground", Pattern::Grain),
    ("dirt", Pattern::Grain),
    ("mud", Pattern::Grain),
    ("light", Pattern::Plaster),
    ("ceil", Pattern::Plaster),
    ("trim", Pattern::Plaster),
    ("door", Pattern::Planks),
    ("plank", Pattern::Planks),
    ("pipe", Pattern::Ribs),
    ("grate", Pattern::Ribs),
    ("tile", Pattern::Setts),
    ("floor", Pattern::Slabs),
    ("tech", Pattern::Slabs),
    ("base", Pattern::Slabs),
];

/// The pattern and RGBA colour for a lower-case texture name.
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
            let hint = HINTS.iter().find(|(word, _)| texture.contains(word));
            (hint.map_or(Pattern::Blocks, |&(_, pattern)| pattern), [red, green, blue, 255])
        }
    }
}

/// The names that have a look of their own.
pub fn known_textures() -> impl Iterator<Item = &'static str> {
    LOOKS.iter().map(|(word, ..)| *word).filter(|word| word.len() > 3 && !["lava", "slime", "water"].contains(word))
}

/// Hashes a cell to a value from 0 to 1.
fn speck(x: u32, y: u32, salt: u32) -> f32 {
    let mixed = (u64::from(x) << 40 | u64::from(y) << 16 | u64::from(salt)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f32 / (1 << 24) as f32
}

/// Tiling value noise from -0.5 to 0.5, with `cells` lattice cells along each axis.
fn cloud(at: Vec2, cells: [u32; 2]) -> f32 {
    let scaled = at * UVec2::from(cells).as_vec2();
    let (cell, within) = (scaled.as_uvec2(), scaled.fract());
    let share = within * within * (3.0 - 2.0 * within);
    let corner = |x: u32, y: u32| speck((cell.x + x) % cells[0], (cell.y + y) % cells[1], cells[0]);
    let row = |y: u32| corner(0, y) + (corner(1, y) - corner(0, y)) * share.x;
    row(0) + (row(1) - row(0)) * share.y - 0.5
}

/// A point's position in a pattern of bricks, tiles or planks.
struct Laid {
    /// A brightness offset from -0.5 to 0.5, constant across one brick.
    tone: f32,
    within: Vec2,
    /// From 1 in a joint to 0 on a brick.
    joint: f32,
}

fn laid(at: Vec2, [columns, rows]: [u32; 2], stagger: f32, joint_m: f32) -> Laid {
    const SIDE_M: f32 = 2.0;
    let (row, counts) = ((at.y * rows as f32) as u32, UVec2::new(columns, rows).as_vec2());
    let scaled = at * counts + Vec2::X * stagger * row as f32;
    let (within, pixel_m) = (scaled.fract(), SIDE_M / SIDE_PX as f32);
    let edge_m = (within.min(1.0 - within) / counts * SIDE_M).min_element();
    let joint = ((joint_m / 2.0 - edge_m) / pixel_m + 0.5).clamp(0.0, 1.0);
    Laid { tone: speck(scaled.x as u32 % columns, row, 1) - 0.5, within, joint }
}

impl Pattern {
    /// Every pattern, in declaration order.
    pub const ALL: [Self; 15] = [
        Self::Grain,
        Self::Plaster,
        Self::Asphalt,
        Self::Tiles,
        Self::Bricks,
        Self::Blocks,
        Self::Setts,
        Self::Slabs,
        Self::Planks,
        Self::Ribs,
        Self::Checker,
        Self::Stripes,
        Self::Sacks,
        Self::Billows,
        Self::Clear,
    ];

    /// The multiplier on a surface's colour at a pixel, about 1 and at most 1.4. On a wall, `y` increases upwards.
    pub fn brightness(self, x: u32, y: u32) -> f32 {
        let at = (UVec2::new(x, y).as_vec2() + 0.5) / SIDE_PX as f32;
        let (grit, stain) = (speck(x / 2, y / 2, 0) - 0.5, cloud(at, [4, 4]) + 0.5 * cloud(at, [13, 13]));
        let units = |counts, stagger, joint_m, joint_brightness: f32, face: &dyn Fn(&Laid) -> f32| {
            let laid = laid(at, counts, stagger, joint_m);
            face(&laid) + (joint_brightness - face(&laid)) * laid.joint + 0.04 * (grit + stain)
        };
        match self {
            Self::Clear => 1.0,
            Self::Grain => 1.0 + 0.035 * stain + 0.05 * cloud(at, [40, 40]) + 0.07 * grit,
            Self::Plaster => 1.0 + 0.025 * stain + 0.02 * cloud(at, [70, 70]) + 0.015 * grit,
            Self::Asphalt => 1.0 + 0.04 * stain + 0.2 * grit,
            Self::Tiles => {
                units([10, 8], 0.5, 0.012, 0.72, &|it| 1.08 + 0.16 * it.tone - 0.26 * libm::powf(it.within.y, 3.0))
            }
            Self::Bricks => units([9, 26], 0.5, 0.011, 1.22, &|it| 0.97 + 0.2 * it.tone),
            Self::Blocks => units([3, 6], 0.5, 0.016, 0.8, &|it| 1.0 + 0.11 * it.tone),
            Self::Setts => units([8, 10], 0.5, 0.02, 0.8, &|it| 1.02 + 0.14 * it.tone),
            Self::Slabs => units([2, 2], 0.0, 0.016, 0.8, &|it| 1.0 + 0.05 * it.tone),
            Self::Planks => {
                units([1, 12], 5.0 / 12.0, 0.008, 0.66, &|it| 1.0 + 0.16 * it.tone + 0.12 * cloud(at, [5, 150]))
            }
            Self::Checker => {
                let is_dark = ((at.x * 6.0) as u32 + (at.y * 6.0) as u32) % 2 == 1;
                units([6, 6], 0.0, 0.008, 0.8, &|it| if is_dark { 0.7 } else { 1.04 } + 0.04 * it.tone)
            }
            Self::Stripes => 0.02 * stain + if (at.x * 14.0).fract() < 0.4 { 0.95 } else { 1.02 },
            Self::Sacks => units([4, 11], 0.5, 0.012, 0.55, &|it| {
                let off = (2.0 * it.within - 1.0 - Vec2::Y * 0.25).abs();
                1.08 + 0.1 * it.tone - 0.3 * (libm::powf(off.x, 6.0) + off.y * off.y).min(1.4)
            }),
            Self::Billows => 0.9 + 0.45 * cloud(at, [5, 5]) + 0.3 * cloud(at, [11, 11]) + 0.15 * cloud(at, [27, 27]),
            Self::Ribs => {
                0.98 + 0.06 * libm::sinf(at.x * 8.0 * std::f32::consts::TAU).clamp(-0.5, 0.5) * 2.0 + 0.03 * stain
            }
        }
    }
}
