//! `defilade map check`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;

use super::Answer;
use super::flags::Build;
use super::output::{Failure, Output, progress};
use crate::map_validation::{MapReport, Problem};

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    map: PathBuf,
    /// Send a simulated body on this many random trips, and groups both ways through each lift, ladder and door
    #[arg(long, value_name = "N", default_value_t = 0)]
    walk: u64,
    /// Chooses the trips
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    build: Build,
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    let stage = flags.build.load(&flags.map)?;
    let report = {
        let bar = progress(flags.walk, "trips");
        MapReport::of(&stage, flags.walk, flags.seed, || bar.inc(1))?
    };
    output.show(&report, || text(&stage.level.name, &report))?;
    Ok(Answer::Yes)
}

fn text(name: &str, report: &MapReport) -> String {
    const MAX_SHOWN_OF_A_KIND: usize = 10;
    let MapReport {
        entities,
        brushes,
        patches,
        areas,
        gateways,
        walkable_m2,
        spawns,
        spawns_on_area,
        build_s,
        walk,
        ..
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
        "{} with {} and {:.0} m² indoors",
        crate::export::table::counted(report.buildings.into(), "building", "buildings"),
        crate::export::table::counted(report.rooms.into(), "room", "rooms"),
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
        for Problem { place, message, .. } in alike.iter().take(MAX_SHOWN_OF_A_KIND) {
            let _ = writeln!(text, "{place}: {message}");
        }
        if alike.len() > MAX_SHOWN_OF_A_KIND {
            let _ =
                writeln!(text, "  and {} more of this kind; --json lists them all", alike.len() - MAX_SHOWN_OF_A_KIND);
        }
    }
    text
}
