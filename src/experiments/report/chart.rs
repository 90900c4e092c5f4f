//! Plots as SVG. Names from users go in the captions, never in here.

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

use super::page;
use crate::experiments::statistics::{interval, mean};

#[derive(Clone, Copy)]
pub struct Estimate {
    pub x: f64,
    pub y: f64,
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// The mean of some values that cannot be negative, with its 95% interval.
    pub fn of(x: f64, values: &[f64]) -> Option<Self> {
        let interval = interval(values).map(|[low, high]| [low.max(0.0), high]);
        Some(Self { x, y: mean(values.iter().copied())?, interval })
    }
}

pub struct Series {
    pub name: String,
    pub colour: usize,
    pub points: Vec<Estimate>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Axis<'a> {
    /// Points stand at 0, 1, 2 and so on.
    Groups(&'a [&'a str]),
    /// Points are joined by lines.
    Scale(&'a str),
    /// Both axes run from 0 to 1, with the diagonal drawn.
    Agreement(&'a str),
}

fn draw(svg: &mut String, axis: Axis, y_label: &str, all: &[Series]) -> Result<(), Box<dyn std::error::Error>> {
    let points = || all.iter().flat_map(|series| &series.points);
    let ends = || points().flat_map(|point| point.interval.unwrap_or([point.y; 2]));
    let (least, most) = (ends().fold(f64::MAX, f64::min), ends().fold(1e-3, f64::max));
    let widest = points().map(|point| point.x).fold(1.0, f64::max);
    let (xs, ys) = match axis {
        Axis::Groups(names) => (-0.5..names.len() as f64 - 0.5, 0.0..1.05 * most),
        Axis::Scale(_) => {
            (-0.03 * widest..1.03 * widest, (2.0 * least - most - 1e-3).clamp(0.0, 0.9 * most)..1.03 * most)
        }
        Axis::Agreement(_) => (0.0..1.0, 0.0..1.0),
    };
    // Series stand a little apart, so that their intervals do not hide each other.
    let apart = match axis {
        Axis::Groups(_) => 0.6 / all.len() as f64,
        Axis::Scale(_) => widest / 160.0,
        Axis::Agreement(_) => 0.0,
    };
    let root = SVGBackend::with_string(svg, (540, 340)).into_drawing_area();
    let mut chart =
        ChartBuilder::on(&root).margin(12).x_label_area_size(42).y_label_area_size(60).build_cartesian_2d(xs, ys)?;
    let group = |x: &f64| match axis {
        Axis::Groups(names) if (x - x.round()).abs() < 1e-6 => names.get(x.round() as usize).unwrap_or(&"").to_string(),
        _ => String::new(),
    };
    let plain = |value: &f64| ((value * 1e6).round() / 1e6 + 0.0).to_string();
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .label_style(("sans-serif", 16))
        .y_labels(7)
        .y_label_formatter(&plain)
        .y_desc(y_label);
    match axis {
        Axis::Groups(names) => mesh.disable_x_mesh().x_labels(names.len() + 1).x_label_formatter(&group),
        Axis::Scale(x_label) | Axis::Agreement(x_label) => mesh.x_labels(8).x_label_formatter(&plain).x_desc(x_label),
    }
    .draw()?;
    let is_cloud = matches!(axis, Axis::Agreement(_));
    if is_cloud {
        chart.draw_series(LineSeries::new([(0.0, 0.0), (1.0, 1.0)], BLACK.mix(0.5)))?;
    }
    for (index, series) in all.iter().enumerate() {
        let ([red, green, blue], shift) =
            (page::colour(series.colour), apart * (index as f64 - (all.len() - 1) as f64 / 2.0));
        let colour = RGBColor(red, green, blue).mix(if is_cloud { 0.5 } else { 1.0 });
        let places = || series.points.iter().map(|point| (point.x + shift, point.y));
        if matches!(axis, Axis::Scale(_)) {
            chart.draw_series(LineSeries::new(places(), colour.stroke_width(2)))?;
        }
        let bars = series.points.iter().filter_map(|point| Some(point.interval?.map(|end| (point.x + shift, end))));
        chart.draw_series(bars.map(|ends| PathElement::new(ends, colour.mix(0.6).stroke_width(2))))?;
        chart.draw_series(places().map(|place| Circle::new(place, if is_cloud { 3 } else { 4 }, colour.filled())))?;
    }
    Ok(root.present()?)
}

pub fn chart(title: &str, axis: Axis, y_label: &str, all: &[Series]) -> Markup {
    let mut svg = String::new();
    let picture = match draw(&mut svg, axis, y_label, all) {
        Ok(()) => PreEscaped(svg),
        Err(error) => html! { p { "The plot could not be drawn: " (error) } },
    };
    let named = all.iter().filter(|series| !series.name.is_empty());
    page::figure(title, picture, html! { @for series in named { (page::key(series.colour, &series.name)) } })
}
