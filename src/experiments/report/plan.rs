//! Lines and marks over a part of a level's plan.

use std::fmt::Write;

use defilade_nav::collision::Bounds;
use glam::{DVec2, DVec3};

use super::page;
use crate::export::{backdrop, svg_flat, svg_points};
use crate::planning::Stage;

const ASPECT: f64 = 1.3;

#[derive(Default)]
pub struct Plan {
    /// Each with its colour.
    pub lines: Vec<(Vec<DVec3>, usize)>,
    /// Each with its name and fill.
    pub marks: Vec<(DVec3, &'static str, &'static str)>,
}

/// What all the plans of a page draw on.
pub fn ground(stage: &Stage) -> String {
    format!("<svg width=\"0\" height=\"0\"><defs><g id=\"ground\">\n{}</g></defs></svg>\n", backdrop(stage))
}

impl Plan {
    /// `caption` is markup.
    pub fn figure(&self, stage: &Stage, title: &str, caption: &str) -> String {
        let points = self.lines.iter().flat_map(|(line, _)| line).chain(self.marks.iter().map(|(feet, ..)| feet));
        let around = Bounds::around(points.copied());
        let width_m = 1.15 * around.size().x.max(around.size().y * ASPECT) + 6.0;
        let (size, unit) = (DVec2::new(width_m, width_m / ASPECT), width_m / 100.0);
        let corner = svg_flat(stage, around.centre().truncate()) - size / 2.0;
        let mut svg = format!(
            "<svg viewBox=\"{:.2} {:.2} {:.2} {:.2}\" fill=\"none\" stroke-linejoin=\"round\" font-size=\"{:.2}\"><use href=\"#ground\"/>\n",
            corner.x,
            corner.y,
            size.x,
            size.y,
            3.0 * unit
        );
        for (index, (line, colour)) in self.lines.iter().enumerate() {
            // The first is the widest, so that lines which share a stretch all show.
            let width = unit * (1.3 - 0.95 * index as f64 / (self.lines.len().max(2) - 1) as f64);
            let points: Vec<DVec2> = line.iter().map(|point| point.truncate()).collect();
            let _ = writeln!(
                svg,
                "<polyline points=\"{}\" stroke=\"{}\" stroke-width=\"{width:.2}\"/>",
                svg_points(stage, &points),
                page::hex(*colour)
            );
        }
        for &(feet, name, fill) in &self.marks {
            let DVec2 { x, y } = svg_flat(stage, feet.truncate());
            let _ = writeln!(
                svg,
                "<g fill=\"{fill}\" stroke=\"#fff\" stroke-width=\"{:.2}\" paint-order=\"stroke\"><circle cx=\"{x:.2}\" cy=\"{y:.2}\" r=\"{unit:.2}\"/>\
             <text x=\"{x:.2}\" y=\"{:.2}\" text-anchor=\"middle\">{name}, z {:.0}</text></g>",
                0.7 * unit,
                y - 2.0 * unit,
                feet.z + 0.0
            );
        }
        page::figure(&format!("{title} ({width_m:.0} m across)"), &(svg + "</svg>"), caption)
    }
}
