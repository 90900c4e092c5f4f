//! Lines and marks over a part of a level's plan.

use defilade_nav::collision::Bounds;
use glam::{DVec2, DVec3};
use maud::{Markup, html};

use super::page;
use crate::export::svg::{self, backdrop, fixed, flat};
use crate::planning::Stage;

const ASPECT: f64 = 1.3;

#[derive(Default)]
pub struct PlanView {
    /// Each with its colour.
    pub lines: Vec<(Vec<DVec3>, usize)>,
    /// Each with its name and fill.
    pub marks: Vec<(DVec3, &'static str, &'static str)>,
}

/// What all the plan views of a page draw on.
pub fn ground(stage: &Stage) -> Markup {
    html! { svg width="0" height="0" { defs { g id="ground" { (backdrop(stage)) } } } }
}

impl PlanView {
    pub fn figure(&self, stage: &Stage, title: &str, caption: Markup) -> Markup {
        let points = self.lines.iter().flat_map(|(line, _)| line).chain(self.marks.iter().map(|(feet, ..)| feet));
        let around = Bounds::around(points.copied());
        let width_m = 1.15 * around.size().x.max(around.size().y * ASPECT) + 6.0;
        let (size, unit) = (DVec2::new(width_m, width_m / ASPECT), width_m / 100.0);
        let corner = flat(stage, around.centre().truncate()) - size / 2.0;
        let view_box = [corner.x, corner.y, size.x, size.y].map(fixed).join(" ");
        // The first line is the widest, so that lines which share a stretch all show.
        let width = |index: usize| unit * (1.3 - 0.95 * index as f64 / (self.lines.len().max(2) - 1) as f64);
        let picture = html! {
            svg viewBox=(view_box) fill="none" stroke-linejoin="round" font-size=(fixed(3.0 * unit)) {
                use href="#ground" {}
                @for (index, (line, colour)) in self.lines.iter().enumerate() {
                    @let points: Vec<DVec2> = line.iter().map(|point| point.truncate()).collect();
                    polyline points=(svg::points(stage, &points)) stroke=(page::hex(*colour)) stroke-width=(fixed(width(index))) {}
                }
                @for &(feet, name, fill) in &self.marks {
                    @let at = flat(stage, feet.truncate());
                    g fill=(fill) stroke="#fff" stroke-width=(fixed(0.7 * unit)) paint-order="stroke" {
                        circle cx=(fixed(at.x)) cy=(fixed(at.y)) r=(fixed(unit)) {}
                        text x=(fixed(at.x)) y=(fixed(at.y - 2.0 * unit)) text-anchor="middle" {
                            (format!("{name}, z {:.0}", feet.z + 0.0))
                        }
                    }
                }
            }
        };
        page::figure(&format!("{title} ({width_m:.0} m across)"), picture, caption)
    }
}
