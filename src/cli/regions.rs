//! `defilade map regions`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use super::conditions::with_flag_names;
use super::flags::{Build, Force};
use super::output::{Failure, Output};
use super::{Answer, map_files};
use crate::export::table::table;
use crate::export::{Atlas, Sides, regions_file};
use crate::planning::Tag;

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    map: PathBuf,
    /// Draw a plan view instead of listing them
    #[arg(long, value_name = "FILE.svg")]
    to: Option<PathBuf>,
    /// Draw the regions of this level; 0 is the base [default: 0]
    #[arg(long, requires = "to")]
    level: Option<u32>,
    /// Draw this storey of each building [default: 0]
    #[arg(long, requires = "to")]
    storey: Option<u32>,
    /// Where one of the team is; repeat for more
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    friend: Vec<String>,
    /// Where an enemy is known to be; repeat for more
    #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
    enemy: Vec<String>,
    /// The team whose zones are shown, for the map's entities that name one
    #[arg(long, default_value = "blue")]
    team: String,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    build: Build,
}

fn tally(names: impl Iterator<Item = String>) -> String {
    let mut counts = BTreeMap::<String, usize>::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let parts: Vec<String> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

fn text(atlas: &Atlas) -> String {
    let top = atlas.regions.iter().map(|region| region.level).max().unwrap_or(0);
    let rows = (0..=top).map(|level| {
        let regions = || atlas.regions.iter().filter(move |region| region.level == level);
        let mean_m2 = crate::experiments::mean(regions().map(|region| region.area_m2)).unwrap_or(0.0);
        let [sniping, ambush, cover, friendly, enemy] =
            Tag::ALL.map(|(_, tag)| regions().filter(|region| region.tags.contains(&tag)).count().to_string());
        [
            level.to_string(),
            regions().count().to_string(),
            format!("{mean_m2:.0}"),
            sniping,
            ambush,
            cover,
            friendly,
            enemy,
        ]
    });
    format!(
        "points: {}\nedges of the visibility graph: {}\ntagged points: {}\n\n{}",
        tally(atlas.points.iter().map(|point| format!("{:?}", point.kind).to_lowercase())),
        atlas.points.iter().map(|point| point.edges.len()).sum::<usize>(),
        tally(atlas.spots.iter().map(|spot| spot.tag.name().to_owned())),
        table(["level", "regions", "mean m²", "sniping", "ambush", "cover", "friendly", "enemy"], 0, rows)
    )
}

pub fn run(flags: Flags, output: &mut Output) -> Result<Answer, Failure> {
    flags.force.check_use(flags.to.is_some())?;
    let stage = flags.build.load(&flags.map)?;
    let points = |texts: &[String]| texts.iter().map(|text| text.as_str().into()).collect();
    let sides = Sides { team: flags.team, friends: points(&flags.friend), enemies: points(&flags.enemy) };
    if let Some(to) = &flags.to {
        let file = flags.force.file(to, [flags.map]);
        regions_file(&stage, &sides, flags.level.unwrap_or(0), flags.storey.unwrap_or(0), &file)
            .map_err(with_flag_names)?;
        return map_files::announce(to, output);
    }
    let atlas = Atlas::of(&stage, &sides).map_err(with_flag_names)?;
    output.show(&atlas, || text(&atlas))?;
    Ok(Answer::Yes)
}
