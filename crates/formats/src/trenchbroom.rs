//! A game configuration for the TrenchBroom level editor, with the same procedural textures as the game.

use std::collections::BTreeSet;

use crate::textures::{Pattern, SIDE_PX, known_textures, look_of};
use crate::town::{self, Style};

/// At 32 units to the metre a texture of this side covers 2 m, as it does in the game.
const TEXTURE_PX: u32 = 64;
/// Texture names in the built-in harbour map that match a keyword without being one.
const HARBOUR_TEXTURES: [&str; 5] = ["plaster_white", "roof_tile", "wood_crate", "wood_fence", "wood_floor"];
const TOOL_TEXTURES: [(&str, [u8; 3]); 6] = [
    ("clip", [200, 60, 160]),
    ("weapclip", [200, 60, 60]),
    ("trigger", [230, 150, 30]),
    ("ladder", [150, 190, 60]),
    ("caulk", [220, 120, 150]),
    ("sky", [158, 194, 230]),
];

/// Encodes a square RGB image as PNG. `pixel` receives the column and row, counted from the top left.
pub fn png(side_px: u32, pixel: impl Fn(u32, u32) -> [u8; 3]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side_px, side_px);
    encoder.set_color(png::ColorType::Rgb);
    let pixels: Vec<u8> = (0..side_px * side_px).flat_map(|index| pixel(index % side_px, index / side_px)).collect();
    encoder.write_header()?.write_image_data(&pixels)?;
    Ok(bytes)
}

fn patterned(pattern: Pattern, colour: [u8; 3], side_px: u32) -> Result<Vec<u8>, png::EncodingError> {
    const STEP: u32 = SIDE_PX / TEXTURE_PX;
    png(side_px, |x, y| {
        let covered =
            (0..STEP * STEP).map(|index| pattern.brightness(x * STEP + index % STEP, y * STEP + index / STEP));
        let brightness = covered.sum::<f32>() / (STEP * STEP) as f32;
        colour.map(|part| (f32::from(part) * brightness) as u8)
    })
}

/// The configuration's files, each as a path relative to the game's folder and its content.
pub fn editor_files() -> Result<Vec<(String, Vec<u8>)>, png::EncodingError> {
    let mut files = vec![
        ("GameConfig.cfg".to_owned(), include_bytes!("../trenchbroom/GameConfig.cfg").to_vec()),
        ("Defilade.fgd".to_owned(), include_bytes!("../trenchbroom/Defilade.fgd").to_vec()),
        ("Icon.png".to_owned(), patterned(Pattern::Bricks, [176, 104, 80], TEXTURE_PX / 2)?),
    ];
    let liquids = ["water", "slime", "lava"].map(|name| format!("liquids/{name}"));
    let towns = [Style::Market, Style::Metro, Style::Oldtown].map(|style| town::generate(style, 190.0, 1));
    let of_towns =
        towns.iter().flat_map(|text| text.lines()).filter_map(|line| line.rsplit_once(") ")?.1.split(' ').next());
    let mut names: BTreeSet<&str> = of_towns.collect();
    known_textures().chain(HARBOUR_TEXTURES).for_each(|name| _ = names.insert(name));
    for name in names.into_iter().map(str::to_owned).chain(liquids) {
        let (pattern, [red, green, blue, _]) = look_of(&name);
        files.push((format!("textures/{name}.png"), patterned(pattern, [red, green, blue], TEXTURE_PX)?));
    }
    for (name, colour) in TOOL_TEXTURES {
        files.push((
            format!("textures/{name}.png"),
            png(TEXTURE_PX, |x, y| colour.map(|part| if (x + y) / 16 % 2 == 0 { part } else { part / 4 * 3 }))?,
        ));
    }
    Ok(files)
}
