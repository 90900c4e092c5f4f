//! `defilade bench routes` and `bench sight`: one question for each of many pairs of points.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use defilade_formats::{Error, Result};
use defilade_nav::agent::body::eye;
use defilade_nav::collision::Mask;
use defilade_nav::mesh::Sampler;
use defilade_nav::random;
use glam::DVec3;
use rapier3d::parry::query::Ray;
use serde::Serialize;

use crate::cli::flags::Build;
use crate::cli::queries;
use crate::experiments::time_ms;
use crate::physics;
use crate::planning::{Planner, Risk, RiskSettings, Stage};

#[derive(Args)]
pub struct Flags {
    /// A map file, FILE.pk3:NAME, or harbour, market, metro or oldtown
    #[arg(default_value = "harbour")]
    map: PathBuf,
    /// A CSV file with from_x, from_y, from_z, to_x, to_y and to_z, or a Moving AI .scen [default: 2,000 random pairs]
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// Chooses the random pairs
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    build: Build,
}

impl Flags {
    fn load(&self) -> Result<(Arc<Stage>, Vec<[DVec3; 2]>)> {
        let stage = self.build.load(&self.map)?;
        let Some(path) = &self.queries else {
            let (ground, mut rng) =
                (Sampler::new(&stage.nav, stage.nav.largest_component()), random::stream(self.seed, "pairs", [0, 0]));
            let pairs = (0..2000).map(|_| [(); 2].map(|()| ground.draw(&mut rng).feet)).collect();
            return Ok((stage, pairs));
        };
        let pairs = Some(queries::read(path)?).filter(|pairs| !pairs.is_empty());
        Ok((stage, pairs.ok_or_else(|| Error::new(path.display(), "there are no rows to time"))?))
    }
}

/// Goes through the pairs again and again, for a second.
fn per_s<T>(pairs: &[[DVec3; 2]], ask: impl Fn([DVec3; 2]) -> T) -> f64 {
    let (began, mut asked) = (Instant::now(), 0);
    while began.elapsed().as_secs() < 1 {
        pairs.iter().for_each(|&pair| _ = black_box(ask(black_box(pair))));
        asked += pairs.len();
    }
    asked as f64 / began.elapsed().as_secs_f64()
}

#[derive(Serialize)]
pub struct Routes {
    routes_per_s: f64,
    routes: usize,
    found: usize,
    mean_length_m: f64,
    /// The first pass, in which the planner makes whatever it keeps for the map.
    first_pass_s: f64,
}

pub fn routes(flags: Flags, planner: Planner) -> Result<Routes> {
    let (stage, pairs) = flags.load()?;
    let (risk, mut lengths_m) = (Risk::new(&stage, &[], RiskSettings::default()), Vec::new());
    let plan = |[from, to]: [DVec3; 2]| planner.plan(&risk, stage.snap(from)?, stage.snap(to)?);
    let first_pass_ms = time_ms(|| lengths_m.extend(pairs.iter().filter_map(|&pair| Some(plan(pair)?.length_m()))));
    Ok(Routes {
        routes_per_s: per_s(&pairs, plan),
        routes: pairs.len(),
        found: lengths_m.len(),
        mean_length_m: crate::experiments::mean(lengths_m).unwrap_or(0.0),
        first_pass_s: first_pass_ms / 1000.0,
    })
}

impl Routes {
    pub fn text(&self) -> String {
        let Self { routes_per_s, routes, found, mean_length_m, first_pass_s } = self;
        format!(
            "{routes_per_s:.0} routes a second; {found} of {routes} found, {mean_length_m:.2} m long on average\n\
             the first pass, with the planner's tables, took {first_pass_s:.2} s"
        )
    }
}

#[derive(Serialize)]
pub struct Sights {
    sight_lines_per_s: f64,
    blocked_share: f64,
    /// Rapier's ray cast against the same brushes.
    rapier_lines_per_s: f64,
    rapier_blocked_share: f64,
}

pub fn sight(flags: Flags) -> Result<Sights> {
    let (stage, pairs) = flags.load()?;
    let opaque = stage.level.space.brushes().iter().filter(|brush| brush.mask.meets(Mask::SIGHT));
    let (lines, shape) = (Vec::from_iter(pairs.iter().map(|pair| pair.map(eye))), physics::compound_shape(opaque));
    let ours = |[from, to]: [DVec3; 2]| !stage.has_line_of_sight(from, to);
    let rapiers = |[from, to]: [DVec3; 2]| {
        shape.as_ref().is_some_and(|it| {
            it.intersects_local_ray(&Ray::new(physics::to_rapier(from), physics::to_rapier(to - from)), 1.0)
        })
    };
    let share = |is_blocked: &dyn Fn([DVec3; 2]) -> bool| {
        lines.iter().filter(|&&line| is_blocked(line)).count() as f64 / lines.len() as f64
    };
    Ok(Sights {
        sight_lines_per_s: per_s(&lines, ours),
        blocked_share: share(&ours),
        rapier_lines_per_s: per_s(&lines, rapiers),
        rapier_blocked_share: share(&rapiers),
    })
}

impl Sights {
    pub fn text(&self) -> String {
        let row = |name: &str, per_s: f64, share: f64| {
            [name.to_owned(), format!("{:.2}", per_s / 1e6), format!("{:.1}%", 100.0 * share)]
        };
        let rows = [
            row("ours", self.sight_lines_per_s, self.blocked_share),
            row("Rapier's", self.rapier_lines_per_s, self.rapier_blocked_share),
        ];
        crate::export::table::table(["index", "million lines a second", "blocked"], 1, rows)
    }
}
