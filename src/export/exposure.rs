//! An exposure map, as cells and as a plan view.

use defilade_formats::error::{check_range, option};
use defilade_formats::{Error, Result};
use defilade_nav::collision::Polygon;
use defilade_nav::mesh::Hole;
use glam::{DVec2, DVec3};
use maud::{Markup, html};

use super::svg::{backdrop, fixed, flat, picture, points};
use crate::planning::{Conditions, Hazard, Risk, RiskSettings, Stage};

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

/// The feet at the middle of a cell, and the danger there.
pub type ExposureCell = (DVec3, Hazard);

/// The expected hits a second in each square cell of the ground. `cell_m` is the side of a cell.
pub fn exposure_cells(stage: &Stage, conditions: &Conditions, cell_m: f64) -> Result<Vec<ExposureCell>> {
    const MAX_CELLS: f64 = 4e6;
    check_range("cell_m", cell_m, 0.05..=100.0)?;
    if !conditions.has_enemies() {
        let remedy = format!("give {}, {} or {}", option("enemies"), option("enemies_near"), option("patrols"));
        return Err(Error::new(option("enemies"), "there is nobody to be exposed to").with_remedy(remedy));
    }
    let ground_m2 = stage.nav.ground_m2();
    if ground_m2 / (cell_m * cell_m) > MAX_CELLS {
        let remedy = format!("give at least {:.2}", (ground_m2 / MAX_CELLS).sqrt() + 0.01);
        let cause = format!("the ground has more than the limit of {MAX_CELLS} cells");
        return Err(Error::new(option("cell_m"), cause).with_remedy(remedy));
    }
    Ok(conditions.on(stage)?.risk(RiskSettings::default()).exposure_map(cell_m))
}

/// Where floors lie over one another, the lowest is shown.
pub(super) fn exposure_svg(risk: &Risk, mut cells: Vec<ExposureCell>, cell_m: f64) -> Markup {
    let stage = risk.stage;
    let slot = |feet: DVec3| (feet.truncate() / cell_m).floor().as_i64vec2().to_array();
    cells.sort_by(|(a, _), (b, _)| slot(*a).cmp(&slot(*b)).then(a.z.total_cmp(&b.z)));
    cells.dedup_by_key(|(feet, _)| slot(*feet));
    let squares = |colour| -> String {
        let shaded = cells.iter().filter(|(_, hazard)| shade(*hazard) == Some(colour));
        let corners = shaded.map(|(feet, _)| flat(stage, feet.truncate()) - cell_m / 2.0);
        corners.map(|DVec2 { x, y }| format!("M{x:.3} {y:.3}h{cell_m}v{cell_m}h-{cell_m}z")).collect()
    };
    let keys = shade_keys().into_iter().map(|(name, colour)| (name, hex(colour))).chain([("enemy", "#000".to_owned())]);
    picture(stage, keys, |letter_m| {
        html! {
            (backdrop(stage))
            @for (_, colour) in shade_keys() {
                path fill=(hex(colour)) d=(squares(colour)) {}
            }
            @for brush in risk.ground.iter().flat_map(|ground| ground.holes_since(0)).filter_map(Hole::brush) {
                @let outline = Polygon::hull(brush.vertices().into_iter().map(DVec3::truncate).collect());
                path fill="#444" d={ "M" (points(stage, outline.vertices())) "z" } {}
            }
            @for (feet, chance) in risk.enemies().flat_map(|(_, places)| places) {
                @let at = flat(stage, feet.truncate());
                circle cx=(fixed(at.x)) cy=(fixed(at.y)) r=(fixed(letter_m * (0.25 + 0.35 * chance)))
                    fill="#000" stroke="#fff" stroke-width=(fixed(letter_m / 8.0)) {}
            }
        }
    })
}
