//! `defilade bench rebuild`: rebuilding the tiles that a change touches, against building the whole navmesh.

use defilade_nav::collision::{Bounds, Brush, Mask};
use defilade_nav::level::{BrushInfo, Substance};
use defilade_nav::mesh::{NavMesh, Sampler};
use defilade_nav::random;
use glam::DVec3;
use serde::Serialize;

use crate::experiments::timing::{Timing, time_ms};
use crate::planning::Stage;

const ROUNDS: usize = 5;
const CHANGES_A_ROUND: usize = 20;
const ROUTES: usize = 200;
const BLOCK_M: DVec3 = DVec3::new(2.0, 1.0, 1.2);

#[derive(Serialize)]
pub struct RebuildTimings {
    whole_ms: Timing,
    rebuild_ms: Timing,
    /// Of the means.
    share: f64,
    routes: usize,
    /// Those that only one of the two navmeshes has.
    routes_on_one_only: usize,
    max_length_difference_m: f64,
}

/// Whole builds and changes take turns, so that a change in the machine's speed bears on both.
pub fn measure(stage: &Stage, seed: u64) -> defilade_formats::Result<RebuildTimings> {
    let (mut level, mut nav, mut whole) = (stage.level.clone(), stage.nav.clone(), stage.nav.clone());
    let (ground, mut rng) = (Sampler::new(&nav, nav.ground()), random::stream(seed, "rebuild", [0, 0]));
    if ground.total_m2 == 0.0 {
        return Err(defilade_formats::Error::new(&level.name, "it has no ground to put a block on"));
    }
    let (mut whole_ms, mut rebuild_ms) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        for _ in 0..CHANGES_A_ROUND {
            let min = ground.draw(&mut rng).feet;
            let block = Brush::cuboid(Bounds { min, max: min + BLOCK_M }, Mask::SOLID);
            let changed = level.add(vec![(block, BrushInfo::new(Substance::Masonry, 0, Vec::new()))])?;
            rebuild_ms.push(time_ms(|| nav = nav.rebuilt(&level, &changed)));
        }
        whole_ms.push(time_ms(|| whole = NavMesh::build_with(&level, nav.settings().clone(), &|_| {})));
    }
    let (mut routes_on_one_only, mut max_length_difference_m) = (0, 0.0_f64);
    for _ in 0..ROUTES {
        let [from, to] = [0, 1].map(|_| ground.draw(&mut rng).feet);
        match [&nav, &whole].map(|nav| Some(nav.shortest_route(nav.snap(from)?, nav.snap(to)?)?.length_m())) {
            [Some(ours), Some(theirs)] => max_length_difference_m = max_length_difference_m.max((ours - theirs).abs()),
            [None, None] => {}
            _ => routes_on_one_only += 1,
        }
    }
    let [whole_ms, rebuild_ms] = [whole_ms, rebuild_ms].map(Timing::of);
    let share = rebuild_ms.mean / whole_ms.mean;
    Ok(RebuildTimings { whole_ms, rebuild_ms, share, routes: ROUTES, routes_on_one_only, max_length_difference_m })
}

impl RebuildTimings {
    pub fn text(&self) -> String {
        let Self { whole_ms, rebuild_ms, share, routes, routes_on_one_only, max_length_difference_m } = self;
        format!(
            "A whole build takes {:.0} ms, and a rebuild {:.1} ms: {:.1}% of it.\n\
             Of {routes} routes, {routes_on_one_only} are found on only one of the two navmeshes. \
             The others differ in length by at most {max_length_difference_m:.2} m.",
            whole_ms.mean,
            rebuild_ms.mean,
            100.0 * share,
        )
    }
}
