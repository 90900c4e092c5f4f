//! Plan views of the cases in which the choice of route matters most.

use std::fmt::Write;

use glam::{DVec2, DVec3};

use crate::Result;
use crate::export::{backdrop, svg_points};
use crate::geometry::Bounds;
use crate::study::report::page;
use crate::study::trial::heat::Heat;
use crate::study::trial::{Entry, Trial};

const MOST_SHOWN: usize = 4;
const ASPECT: f64 = 1.3;

fn plan(trial: &Trial, entries: &[Entry]) -> Result<String> {
    let heats = entries.iter().map(|entry| Heat::new(trial, &entry.row, &entry.steps));
    let (heats, first) = (heats.collect::<Result<Vec<_>>>()?, &entries[0].row);
    let around = Bounds::around(heats.iter().flat_map(|heat| heat.route.points()).chain(first.enemies.iter().copied()));
    let width_m = 1.15 * around.size().x.max(around.size().y * ASPECT) + 6.0;
    let (size, unit) = (DVec2::new(width_m, width_m / ASPECT), width_m / 100.0);
    let corner = around.centre().truncate() * DVec2::new(1.0, -1.0) - size / 2.0;
    let mut svg = format!(
        "<svg viewBox=\"{:.2} {:.2} {:.2} {:.2}\" fill=\"none\" stroke-linejoin=\"round\" font-size=\"{:.2}\"><use href=\"#ground\"/>\n",
        corner.x,
        corner.y,
        size.x,
        size.y,
        3.0 * unit
    );
    let mut caption = String::new();
    for (index, (heat, Entry { row, .. })) in heats.iter().zip(entries).enumerate() {
        // The first is the widest, so that routes which share a stretch all show.
        let width = unit * (1.3 - 0.95 * index as f64 / (heats.len().max(2) - 1) as f64);
        let points: Vec<DVec2> = heat.route.points().map(DVec3::truncate).collect();
        let _ = writeln!(
            svg,
            "<polyline points=\"{}\" stroke=\"{}\" stroke-width=\"{width:.2}\"/>",
            svg_points(&points),
            page::hex(index)
        );
        let name =
            format!("{}: {} of {} hit, {:.0} m (row {})", row.planner, row.hits, row.runs, row.length_m, row.row);
        caption += &page::key(index, &name);
    }
    let enemies = first.enemies.iter().map(|&feet| (feet, "enemy", "#b00020"));
    for (feet, name, fill) in [(first.start, "start", "#111"), (first.goal, "goal", "#111")].into_iter().chain(enemies)
    {
        let (x, y) = (feet.x, -feet.y);
        let _ = writeln!(
            svg,
            "<g fill=\"{fill}\" stroke=\"#fff\" stroke-width=\"{:.2}\" paint-order=\"stroke\"><circle cx=\"{x:.2}\" cy=\"{y:.2}\" r=\"{unit:.2}\"/>\
             <text x=\"{x:.2}\" y=\"{:.2}\" text-anchor=\"middle\">{name}, z {:.0}</text></g>",
            0.7 * unit,
            y - 2.0 * unit,
            feet.z + 0.0
        );
    }
    Ok(page::figure(&format!("Case {} ({width_m:.0} m across)", first.case), &(svg + "</svg>"), &caption))
}

/// Under the study's first condition.
pub fn plans(trial: &Trial, entries: &[Entry]) -> Result<String> {
    let design = &trial.design;
    let mut cases: Vec<&[Entry]> =
        entries.chunks(design.rows_a_case() as usize).map(|case| &case[..design.planners.len()]).collect();
    let gap = |case: &[Entry]| {
        let forecasts = || case.iter().map(|entry| entry.row.forecast);
        forecasts().fold(0.0, f64::max) - forecasts().fold(1.0, f64::min)
    };
    cases.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
    let shown = cases.iter().take(MOST_SHOWN).map(|case| plan(trial, case)).collect::<Result<Vec<_>>>()?;
    let ground =
        format!("<svg width=\"0\" height=\"0\"><defs><g id=\"ground\">\n{}</g></defs></svg>\n", backdrop(&trial.stage));
    Ok(ground + &page::figures(shown))
}
