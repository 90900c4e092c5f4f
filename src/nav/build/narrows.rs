//! Ways that are open in theory but too narrow for a body to be steered along.

use crate::nav::{Area, Gateway};

const NARROWEST_M: f64 = 0.02;

/// A gap between two corners.
pub fn is_pinched(gateway: &Gateway) -> bool {
    gateway.is_seam() && gateway.corners.iter().all(Option::is_some) && gateway.width_m() < NARROWEST_M
}

/// A thin strip with no floor along either side, such as a trim on a wall.
pub fn is_sliver(area: &Area, exits: &[Gateway]) -> bool {
    let perimeter_m: f64 = area.outline.edges().map(|(a, b)| a.distance(b)).sum();
    let open_m: f64 = exits.iter().filter(|gateway| gateway.is_seam()).map(Gateway::width_m).sum();
    area.outline.thickness_m() < NARROWEST_M && open_m < perimeter_m / 4.0
}
