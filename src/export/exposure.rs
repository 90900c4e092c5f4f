//! An exposure map as a plan view.

use std::fmt::Write;

use defilade_nav::collision::Polygon;
use defilade_nav::mesh::Hole;
use glam::{DVec2, DVec3};

use super::svg::{backdrop, flat, frame, legend, points};
use crate::planning::{Hazard, Risk};

/// Each shade with the least hits a second that it stands for. Lightness alone puts them in order.
const SHADES: [(&str, [u8; 3], f64); 5] = [
    ("under 0.05", [253, 227, 120], 0.0),
    ("0.05+", [250, 170, 70], 0.05),
    ("0.15+", [235, 105, 55], 0.15),
    ("0.4+", [190, 45, 65], 0.4),
    ("1+ hits a second", [105, 15, 75], 1.0),
];
const LOW_COVER: (&str, [u8; 3]) = ("safe if crouched", [90, 175, 235]);

/// `None` where a runner is safe.
pub fn shade(hazard: Hazard) -> Option<[u8; 3]> {
    let by_rate = SHADES.iter().rfind(|(.., least)| hazard.running_per_s > *least)?.1;
    Some(if hazard.crouching_per_s == 0.0 { LOW_COVER.1 } else { by_rate })
}

/// Every shade with its name, for a legend.
pub fn shade_keys() -> Vec<(&'static str, [u8; 3])> {
    [LOW_COVER].into_iter().chain(SHADES.map(|(name, colour, _)| (name, colour))).collect()
}

pub fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Where floors lie over one another, the lowest is shown.
pub fn exposure_svg(risk: &Risk, cell_m: f64) -> String {
    let (mut svg, corner, letter_m) = frame(risk.stage);
    svg += &backdrop(risk.stage);
    let mut cells = risk.exposure_map(cell_m);
    let slot = |feet: DVec3| (feet.truncate() / cell_m).floor().as_i64vec2().to_array();
    cells.sort_by(|(a, _), (b, _)| slot(*a).cmp(&slot(*b)).then(a.z.total_cmp(&b.z)));
    cells.dedup_by_key(|(feet, _)| slot(*feet));
    let keys = shade_keys();
    for &(_, colour) in &keys {
        let _ = write!(svg, r#"<path fill="{}" d=""#, hex(colour));
        for (feet, _) in cells.iter().filter(|(_, hazard)| shade(*hazard) == Some(colour)) {
            let DVec2 { x, y } = flat(risk.stage, feet.truncate()) - cell_m / 2.0;
            let _ = write!(svg, "M{x:.3} {y:.3}h{cell_m}v{cell_m}h-{cell_m}z");
        }
        svg += "\"/>\n";
    }
    for brush in risk.ground.iter().flat_map(|ground| ground.holes_since(0)).filter_map(Hole::brush) {
        let outline = Polygon::hull(brush.vertices().into_iter().map(DVec3::truncate).collect());
        let _ = writeln!(svg, r##"<path fill="#444" d="M{}z"/>"##, points(risk.stage, outline.vertices()));
    }
    for (feet, chance) in risk.enemies().flat_map(|(_, places)| places) {
        let (radius_m, rim_m) = (letter_m * (0.25 + 0.35 * chance), letter_m / 8.0);
        let _ = writeln!(
            svg,
            r##"<circle cx="{:.2}" cy="{:.2}" r="{radius_m:.2}" fill="#000" stroke="#fff" stroke-width="{rim_m:.2}"/>"##,
            feet.x,
            flat(risk.stage, feet.truncate()).y
        );
    }
    let keys = keys.into_iter().map(|(name, colour)| (name, hex(colour))).chain([("enemy", "#000".to_owned())]);
    svg + &legend(keys, corner, letter_m) + "</svg>\n"
}
