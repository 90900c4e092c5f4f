//! Builds the navmesh from the brushes that agents collide with.
//!
//! There is no voxelisation. Every brush is expanded by the agent's box (a Minkowski sum), so the agent becomes a point
//! and the top of an expanded brush is exactly where its feet can be.

mod corners;
mod doorways;
mod floors;
mod leaps;
mod lifts;
mod merge;
mod probes;
mod seams;
mod tight_gaps;

use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) use corners::mark as mark_corners;
use rayon::prelude::*;
pub(super) use seams::shared_edge;
pub(super) use tight_gaps::is_pinched;

use super::navmesh::AreaIndex;
use super::{Action, Area, AreaId, Gateway};
use crate::agent::body::BOX;
use crate::agent::stance::Posture;
use crate::collision::{Brush, Mask, Upright};
use crate::level::Level;

/// Volumes that do not block movement but are cut out of the navmesh.
const SHUNNED: Mask = Mask::HARM.or(Mask::TRIGGER).or(Mask::NO_GO);
const OBSTACLES: Mask = Mask::BODY.or(SHUNNED);
/// The difference in height between a standing and a crouching agent.
const STOOP_M: f64 = BOX.height_m - Posture::Kneel.height_m();
/// How long a door has been opening by the time that a running agent reaches it.
const DOOR_HEAD_START_S: f64 = 0.3;
const CROUCH_DELAY_S: f64 = 0.7;
/// A climb onto a ledge thinner than this is verified by simulation.
const TOEHOLD_M: f64 = 0.15;
/// The extra cost of crouching or leaping.
const AWKWARD_M: f64 = 3.0;
/// The tile size. It limits the width of an area, so that risk does not vary too much within one.
const TILE_M: f64 = 8.0;

/// The box by which a brush is expanded: the agent's box plus the sweep skin, with a wider margin for hazards and
/// triggers.
fn growth(brush: &Brush) -> Upright {
    let margin_m = if brush.mask.meets(Mask::HARM.or(Mask::TRIGGER)) { 0.15 } else { 0.002 };
    Upright { half_width_m: BOX.half_width_m + margin_m, height_m: BOX.height_m + 0.004 }
}

/// The tallest collision box that fits on an area.
fn hull_on(area: &Area) -> Upright {
    Upright { height_m: area.flags.posture().height_m(), ..BOX }
}

/// Runs `work` for each index below `count` in parallel, and reports progress within the range `first` to `last`.
fn in_parallel<T: Send>(
    count: usize,
    (first, last): (f64, f64),
    on_progress: &(dyn Fn(f64) + Sync),
    work: impl Fn(usize) -> Vec<T> + Sync,
) -> Vec<T> {
    const REPORT_EVERY: usize = 256;
    let reports = AtomicUsize::new(0);
    let reported = |index: usize| {
        if index.is_multiple_of(REPORT_EVERY) {
            on_progress(
                first + (last - first) * (reports.fetch_add(1, Ordering::Relaxed) * REPORT_EVERY) as f64 / count as f64,
            );
        }
        work(index)
    };
    (0..count).into_par_iter().flat_map_iter(reported).collect()
}

pub(super) fn areas_and_gateways(level: &Level, on_progress: &(dyn Fn(f64) + Sync)) -> (Vec<Area>, Vec<Gateway>) {
    let mut areas = doorways::split(merge::across_tiles(floors::cut(level, on_progress)), level);
    let mut gateways = gateways_between(&areas, level, on_progress);
    tight_gaps::drop_useless_low_places(&mut areas, &mut gateways);
    (areas, gateways)
}

/// Generates the portals and off-mesh links between `areas`, sorted by source area.
pub fn gateways_between(areas: &[Area], level: &Level, on_progress: &(dyn Fn(f64) + Sync)) -> Vec<Gateway> {
    let index = AreaIndex::new(areas);
    let mut gateways = in_parallel(areas.len(), (0.5, 0.75), on_progress, |id| {
        let mut seams = seams::around(AreaId(id as u32), areas, &index, &level.space);
        let is_cramped = |seam: &Gateway| {
            let is_low = [seam.from, seam.to].iter().any(|id| areas[id.index()].flags.is_low);
            let is_thin = areas[seam.to.index()].outline.thickness_m() < TOEHOLD_M;
            (seam.action != Action::Walk && is_low) || (seam.action == Action::Jump && is_thin)
        };
        seams.retain(|seam| !is_cramped(seam) || probes::can_be_passed(seam, areas, level));
        seams
    });
    gateways.par_sort_by_key(|gateway| gateway.from);
    let probed = in_parallel(areas.len(), (0.75, 1.0), on_progress, |id| {
        let site = probes::Site { id: AreaId(id as u32), areas, index: &index, level };
        let seams = exits(&gateways, site.id).1;
        let mut found = site.probed(seams);
        found.extend(leaps::around(&site, seams, &found));
        found
    });
    gateways.extend(probed);
    gateways.extend(lifts::all(areas, &index, level));
    gateways.par_sort_by_key(|gateway| gateway.from);
    corners::mark(&mut gateways, Gateway::is_seam);
    let is_sliver: Vec<bool> =
        (0..).map(AreaId).zip(areas).map(|(id, area)| tight_gaps::is_sliver(area, exits(&gateways, id).1)).collect();
    gateways.retain(|gateway| !tight_gaps::is_pinched(gateway) && !is_sliver[gateway.to.index()]);
    for gateway in &mut gateways {
        let [before, after] = [gateway.from, gateway.to].map(|id| areas[id.index()].flags);
        let door = after
            .door
            .filter(|_| before.door != after.door)
            .map(|door| (Action::Door, (level.movers[door as usize].time_s - DOOR_HEAD_START_S).max(0.0)));
        if let Some((action, delay_s)) =
            door.or((after.is_low && !before.is_low).then_some((Action::Crouch, CROUCH_DELAY_S)))
        {
            gateway.action = if gateway.action == Action::Walk { action } else { gateway.action };
            gateway.time_s += delay_s;
        }
        // Without this penalty, a route would crouch or leap to save a few centimetres.
        if (after.is_low && (!before.is_low || !gateway.action.is_level())) || gateway.action == Action::Leap {
            gateway.cost_m += AWKWARD_M;
        }
    }
    gateways
}

/// Finds the gateways out of an area in a slice sorted by source area. Returns the index of the first, and all of them.
pub fn exits(sorted: &[Gateway], area: AreaId) -> (usize, &[Gateway]) {
    let first = sorted.partition_point(|gateway| gateway.from < area);
    let count = sorted[first..].iter().take_while(|gateway| gateway.from == area).count();
    (first, &sorted[first..first + count])
}

/// Subtracts an interval from a list of intervals.
fn remove_span(spans: &mut Vec<(f64, f64)>, (low, high): (f64, f64)) {
    *spans = spans.iter().flat_map(|&(a, b)| [(a, b.min(low)), (a.max(high), b)]).filter(|(a, b)| a < b).collect();
}
