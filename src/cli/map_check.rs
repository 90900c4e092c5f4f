//! `defilade map check`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::Answer;
use super::flags::Scale;
use super::output::{Failure, Output, progress};
use crate::stage::point_text;
use crate::study::{WalkResults, walk};

#[derive(Args)]
pub struct Flags {
    /// A .map file, or the built-in `harbour`
    map: PathBuf,
    /// Send a simulated body on this many random trips
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=10_000_000))]
    walk: u64,
    /// Chooses the trips
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    scale: Scale,
}

#[derive(Serialize)]
struct Report<'a> {
    entities: usize,
    brushes: usize,
    patches: usize,
    areas: usize,
    gateways: usize,
    walkable_m2: f64,
    spawns: usize,
    spawns_on_area: usize,
    build_s: f64,
    warnings: &'a [String],
    walk: WalkResults,
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let stage = flags.scale.load(&flags.map)?;
    let (nav, counts) = (&stage.nav, stage.level.counts);
    let report = Report {
        entities: counts.entities,
        brushes: counts.brushes,
        patches: counts.patches,
        areas: nav.ground().count(),
        gateways: nav.ground().map(|id| nav.exits(id).count()).sum(),
        walkable_m2: nav.ground().map(|id| nav.area(id).outline.area_m2()).sum(),
        spawns: stage.level.spawns().count(),
        spawns_on_area: stage.spawns().count(),
        build_s: stage.build_time.as_secs_f64(),
        warnings: stage.warnings(),
        walk: {
            let bar = progress(flags.walk, "trips");
            walk(&stage, flags.walk, flags.seed, || bar.inc(1))
        },
    };
    output.show(&report, || text(&stage.level.name, &report))?;
    Ok(Answer::Yes)
}

fn text(name: &str, report: &Report) -> String {
    const MOST_FAILURES_SHOWN: usize = 10;
    let Report {
        entities, brushes, patches, areas, gateways, walkable_m2, spawns, spawns_on_area, build_s, walk, ..
    } = report;
    let mut text = format!(
        "{name}: {entities} entities, {brushes} brushes, {patches} patches\n\
         {areas} areas and {gateways} gateways over {walkable_m2:.0} m² of ground, built in {build_s:.2} s\n\
         {spawns_on_area} of {spawns} spawns stand on an area\n"
    );
    if walk.trips > 0 {
        let _ = writeln!(text, "{} of {} trips arrived", walk.arrived, walk.trips);
    }
    for trip in walk.failed.iter().take(MOST_FAILURES_SHOWN) {
        let _ = writeln!(
            text,
            "  from {} to {} stopped at {}",
            point_text(trip.from),
            point_text(trip.to),
            point_text(trip.stopped_at)
        );
    }
    text
}
