//! `defilade map check`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use defilade_nav::mesh::Opening;
use serde::Serialize;

use super::Answer;
use super::flags::Scale;
use super::output::{Failure, Output, progress};
use crate::map_validation::{Problem, WalkResults, inspect, walk};

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market or metro
    map: PathBuf,
    /// Send a simulated body on this many random trips, and groups both ways through each lift, ladder and door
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
    /// How many gateways have each action.
    actions: BTreeMap<&'static str, usize>,
    doorways: usize,
    windows: usize,
    buildings: u32,
    indoors_m2: f64,
    problems: Vec<Problem>,
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let stage = flags.scale.load(&flags.map)?;
    let (nav, counts) = (&stage.nav, stage.level.counts);
    let walk = {
        let bar = progress(flags.walk, "trips");
        walk(&stage, flags.walk, flags.seed, || bar.inc(1))
    };
    let (mut actions, mut openings) = (BTreeMap::new(), Vec::new());
    for (_, gateway) in nav.ground().flat_map(|id| nav.exits(id)) {
        *actions.entry(gateway.action.name()).or_default() += 1;
        openings.extend(nav.opening(gateway, &stage.level.space));
    }
    let indoors = || nav.ground().filter_map(|id| Some((id, stage.survey().indoors(id)?)));
    let [doorways, windows] =
        [Opening::Doorway, Opening::Window].map(|kind| openings.iter().filter(|&&opening| opening == kind).count());
    let report = Report {
        entities: counts.entities,
        brushes: counts.brushes,
        patches: counts.patches,
        areas: nav.ground().count(),
        gateways: nav.ground().map(|id| nav.exits(id).count()).sum(),
        walkable_m2: nav.ground_m2(),
        spawns: stage.level.spawns().count(),
        spawns_on_area: stage.spawns().count(),
        build_s: stage.build_time.as_secs_f64(),
        warnings: stage.warnings(),
        problems: inspect(&stage, &walk),
        walk,
        actions,
        doorways,
        windows,
        buildings: indoors().map(|(_, place)| place.building + 1).max().unwrap_or(0),
        indoors_m2: indoors().fold(0.0, |sum_m2, (id, _)| sum_m2 + nav.area(id).outline.area_m2()),
    };
    output.show(&report, || text(&stage.level.name, &report))?;
    Ok(Answer::Yes)
}

fn text(name: &str, report: &Report) -> String {
    const MOST_SHOWN_OF_A_KIND: usize = 10;
    let Report {
        entities, brushes, patches, areas, gateways, walkable_m2, spawns, spawns_on_area, build_s, walk, ..
    } = report;
    let mut text = format!(
        "{name}: {entities} entities, {brushes} brushes, {patches} patches\n\
         {areas} areas and {gateways} gateways over {walkable_m2:.0} m² of ground, built in {build_s:.2} s\n\
         {spawns_on_area} of {spawns} spawns stand on an area\n"
    );
    let actions: Vec<String> = report.actions.iter().map(|(name, count)| format!("{count} {name}")).collect();
    let _ = writeln!(
        text,
        "gateways: {}; {} lead into doorways and {} into windows",
        if actions.is_empty() { "none".to_owned() } else { actions.join(", ") },
        report.doorways,
        report.windows
    );
    let _ = writeln!(
        text,
        "{} with {:.0} m² indoors",
        super::table::counted(report.buildings.into(), "building", "buildings"),
        report.indoors_m2
    );
    if walk.trips > 0 {
        let _ = writeln!(text, "{} of {} trips arrived", walk.arrived, walk.trips);
    }
    if walk.groups.passages > 0 {
        let (cleared, passages) = (walk.groups.cleared, walk.groups.passages);
        let _ = writeln!(text, "groups passed both ways through {cleared} of {passages} lifts, ladders and doors");
    }
    text += if report.problems.is_empty() { "no problem found\n" } else { "\n" };
    for alike in report.problems.chunk_by(|a, b| a.kind == b.kind) {
        for Problem { place, message, .. } in alike.iter().take(MOST_SHOWN_OF_A_KIND) {
            let _ = writeln!(text, "{place}: {message}");
        }
        if alike.len() > MOST_SHOWN_OF_A_KIND {
            let _ =
                writeln!(text, "  and {} more of this kind; --json lists them all", alike.len() - MOST_SHOWN_OF_A_KIND);
        }
    }
    text
}
