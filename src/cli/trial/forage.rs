//! `defilade trial --study forage`.

use rayon::prelude::*;
use serde_json::json;

use super::flags::{Flags, quoted};
use crate::cli::Answer;
use crate::cli::flags::build;
use crate::cli::output::{Failure, Output, progress};
use crate::cli::table::table;
use crate::study::forage::{self, Forager, RayMap, Row};
use crate::study::sheets::Sheets;
use crate::{Error, Result, Scenario, files};

const MOST_RUNS: u64 = 10_000;

fn draw_maps(scenario: &Scenario, seed: u64, folder: &std::path::Path) -> Result<()> {
    Forager::ALL.par_iter().try_for_each(|&(name, agent)| {
        let (mut map, path) = (RayMap::blank(&scenario.stage), folder.join(name).with_extension("png"));
        forage::forage(scenario, agent, seed, Some(&mut map));
        files::write(&path, &map.png().map_err(|error| Error::new(path.display(), error))?)
    })
}

pub fn run(flags: &Flags, output: &mut Output) -> std::result::Result<Answer, Failure> {
    let Flags { runs, seed, .. } = *flags;
    if let Some(flag) = flags.first_for_cases().or(flags.first_for_planners()) {
        return Err(Error::new(flag, "the forage study has no use for this").with_remedy("leave it out").into());
    } else if runs > MOST_RUNS {
        return Err(Error::new("--runs", format!("the forage study makes at most {MOST_RUNS}")).into());
    }
    let map = flags.scale.open(&flags.map)?;
    let stage = build(&map)?;
    let first = forage::scenario(&map, &stage, seed)?;
    let sheets = flags.out.as_deref().map(|folder| Sheets { folder, study: "forage", columns: "agent,seed,items," });
    let pictures = flags.out.iter().filter(|folder| !folder.join("forage.csv").exists());
    let mut pictures =
        pictures.flat_map(|folder| Forager::ALL.map(|(name, _)| folder.join(name).with_extension("png")));
    if let Some(picture) = pictures.find(|picture| picture.exists()) {
        return Err(Error::new(picture.display(), "this is not from a forage study")
            .with_remedy("choose another folder")
            .into());
    }
    sheets.iter().try_for_each(Sheets::claim)?;
    let bar = progress(runs, "seeds");
    let of_seed = |seed: u64| {
        let scenario = forage::scenario(&map, &stage, seed)?;
        Ok(Forager::ALL.map(|(_, agent)| forage::forage(&scenario, agent, seed, None)))
    };
    let rows = (0..runs).into_par_iter().map(|run| of_seed(seed.wrapping_add(run))).inspect(|_| bar.inc(1));
    let rows: Vec<Row> = rows.collect::<Result<Vec<_>>>()?.concat();
    drop(bar);
    let scale = flags.scale.words();
    let command =
        format!("defilade trial {} --study forage --runs {runs} --seed {seed}{scale}", quoted(&flags.map_word()));
    let results = json!({ "version": 1, "command": command, "agents": forage::summaries(&rows), "rows": rows });
    let saved = sheets.iter().try_for_each(|sheets| {
        let terms = format!("Runs of each: {runs}. Seed {seed}");
        sheets.save(&rows, &results, forage::html(&stage.level.name, &terms, &command, &rows))?;
        draw_maps(&first, seed, sheets.folder)
    });
    let heading = format!("100 items and 500 s on {}; means over {runs} seeds", stage.level.name);
    let shown = output.show(&results, || {
        format!("{heading}\n\n{}\n\n{}", table(forage::HEADER, 1, forage::summary_rows(&rows)), forage::KEY)
    });
    super::finish(saved, shown, flags.out.as_deref(), output)
}
