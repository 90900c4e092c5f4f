//! Points as users write them: `X,Y,Z` in metres.

use glam::DVec3;

pub fn parse_point(text: &str) -> Option<DVec3> {
    let numbers: Vec<f64> = text.split(',').map(|word| word.trim().parse().ok()).collect::<Option<_>>()?;
    Some(DVec3::from_array(numbers.try_into().ok()?))
        .filter(|point| point.abs().max_element() < 1e9 && point.is_finite())
}

/// To the centimetre, in the form that flags take.
pub fn point_text(point: DVec3) -> String {
    // Adding zero turns -0 into 0.
    point.to_array().map(|part| ((part * 100.0).round() / 100.0 + 0.0).to_string()).join(",")
}
