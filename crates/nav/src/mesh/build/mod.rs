//! Builds the navmesh from the brushes that agents collide with.
//!
//! There is no voxelisation. Every brush is expanded by the agent's box (a Minkowski sum), so the agent becomes a point
//! and the top of an expanded brush is exactly where its feet can be.

mod corners;
mod doorways;
mod escapes;
mod floors;
mod hull;
mod leaps;
mod lifts;
mod merge;
mod probes;
mod rebuild;
mod seams;
mod surfaces;
mod swims;
mod tight_gaps;

use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) use corners::{is_seamless, mark as mark_corners};
use rayon::prelude::*;
pub(super) use seams::shared_edge;
pub(super) use tight_gaps::is_pinched;

use super::index::AreaIndex;
use super::{Action, Area, AreaId, BuildSettings, Gateway, Place};
use crate::agent::AgentProfile;
use crate::agent::body::FORCING_S;
use crate::collision::{Brush, Mask, Upright};
use crate::level::Level;

/// Volumes that do not block movement but are cut out of the navmesh.
const SHUNNED: Mask = Mask::HARM.or(Mask::TRIGGER).or(Mask::NO_GO);
const OBSTACLES: Mask = Mask::BODY.or(SHUNNED);
/// How long a door has been opening by the time that a running agent reaches it.
const DOOR_HEAD_START_S: f64 = 0.3;
const CROUCH_DELAY_S: f64 = 0.7;
/// A climb onto a ledge thinner than this is verified by simulation.
const TOEHOLD_M: f64 = 0.15;
/// The extra cost of crouching or leaping.
const AWKWARD_M: f64 = 3.0;
/// The extra cost of going through a breakable.
const BREAKING_M: f64 = 15.0;
/// How far beyond the agent's box a brush is expanded at most.
const MAX_MARGIN_M: f64 = 0.2;
/// The tile size. It limits the width of an area, so that risk does not vary too much within one.
const TILE_M: f64 = 8.0;

/// The box by which a brush is expanded: the agent's box plus the sweep skin, with a wider margin for hazards and
/// triggers.
fn growth(brush: &Brush, agent: &AgentProfile) -> Upright {
    let margin_m = if brush.mask.meets(Mask::HARM.or(Mask::TRIGGER)) { 0.15 } else { 0.002 };
    Upright { half_width_m: agent.radius_m + margin_m, height_m: agent.height_m + 0.004 }
}

/// The tallest collision box that fits on an area.
fn hull_on(area: &Area, agent: &AgentProfile) -> Upright {
    Upright { height_m: if area.flags.is_low { agent.crouch_height_m } else { agent.height_m }, ..agent.hull() }
}

/// The areas that gateways are to be found between.
#[derive(Clone, Copy)]
struct Ground<'a> {
    areas: &'a [Area],
    index: &'a AreaIndex,
    level: &'a Level,
    agent: &'a AgentProfile,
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

pub(super) fn areas_and_gateways(
    level: &Level,
    settings: &BuildSettings,
    on_progress: &(dyn Fn(f64) + Sync),
) -> (Vec<Area>, Vec<Gateway>) {
    let mut areas = areas_within(&level.space.bounds(), level, settings, on_progress);
    let mut gateways = gateways_between(&areas, level, settings, on_progress);
    tight_gaps::drop_useless_low_places(&mut areas, &mut gateways);
    (areas, gateways)
}

/// The areas of the tiles that geometry within `region` bears on.
fn areas_within(
    region: &crate::collision::Bounds,
    level: &Level,
    settings: &BuildSettings,
    on_progress: &(dyn Fn(f64) + Sync),
) -> Vec<Area> {
    doorways::split(merge::across_tiles(floors::cut(region, level, settings, on_progress)), level)
}

/// Generates the portals and off-mesh links between `areas`, sorted by source area.
pub fn gateways_between(
    areas: &[Area],
    level: &Level,
    settings: &BuildSettings,
    on_progress: &(dyn Fn(f64) + Sync),
) -> Vec<Gateway> {
    let ground = Ground { areas, index: &AreaIndex::new(areas), level, agent: &settings.agent };
    let all: Vec<AreaId> = (0..areas.len() as u32).map(AreaId).collect();
    ground.gateways(&all, &all, settings, on_progress)
}

impl Ground<'_> {
    fn area(&self, id: AreaId) -> &Area {
        &self.areas[id.index()]
    }

    /// Finds the seams about the areas in `seamed`, and the links out of those in `probed`, which are among them.
    fn gateways(
        self,
        seamed: &[AreaId],
        probed: &[AreaId],
        settings: &BuildSettings,
        on_progress: &(dyn Fn(f64) + Sync),
    ) -> Vec<Gateway> {
        let mut gateways = in_parallel(seamed.len(), (0.5, 0.75), on_progress, |index| {
            let mut seams = seams::around(seamed[index], self);
            let is_cramped = |seam: &Gateway| {
                let is_low = [seam.from, seam.to].iter().any(|&id| self.area(id).flags.is_low);
                let is_thin = || self.area(seam.to).outline.thickness_m() < TOEHOLD_M;
                (seam.action != Action::Walk && is_low) || (seam.action == Action::Jump && is_thin())
            };
            seams.retain(|seam| swims::allows(seam, self) && (!is_cramped(seam) || probes::can_be_passed(seam, self)));
            seams.extend(swims::around(seamed[index], &seams, self));
            seams
        });
        gateways.par_sort_by_key(|gateway| gateway.from);
        let links = in_parallel(probed.len(), (0.75, 1.0), on_progress, |index| {
            let site = probes::Site { id: probed[index], ground: self };
            let seams = exits(&gateways, site.id).1;
            let mut found = site.probed(seams);
            found.extend(leaps::around(&site, seams, &found));
            found
        });
        gateways.extend(links.into_iter().chain(lifts::all(self)).chain(self.own_links(settings)));
        gateways.par_sort_by_key(|gateway| gateway.from);
        corners::mark(&mut gateways, Gateway::is_seam);
        let mut is_sliver = vec![false; self.areas.len()];
        for &id in seamed {
            is_sliver[id.index()] = tight_gaps::is_sliver(self.area(id), exits(&gateways, id).1);
        }
        gateways.retain(|gateway| !tight_gaps::is_pinched(gateway) && !is_sliver[gateway.to.index()]);
        gateways.iter_mut().for_each(|gateway| self.charge(gateway));
        gateways
    }

    fn own_links(self, settings: &BuildSettings) -> Vec<Gateway> {
        let mut gateways = Vec::new();
        for link in &settings.links {
            let [Some(start), Some(end)] = link.ends.map(|it| self.index.snap(it, |id| self.area(id), |_| true)) else {
                continue;
            };
            let one_way = |from: Place, to: Place| {
                let outward = (to.feet - from.feet).truncate().normalize_or(glam::DVec2::X);
                let plain =
                    Gateway::link(Action::Link, (from.area, from.feet), (to.area, to.feet), outward, link.time_s);
                Gateway { cost_m: plain.cost_m + link.extra_cost_m.max(0.0), ..plain }
            };
            gateways.extend([one_way(start, end)].into_iter().chain(link.is_two_way.then(|| one_way(end, start))));
        }
        gateways
    }

    /// Gives a gateway the action, time and cost of entering its destination.
    fn charge(self, gateway: &mut Gateway) {
        let [before, after] = [gateway.from, gateway.to].map(|id| self.area(id).flags);
        let door = after.door.filter(|_| before.door != after.door);
        let breaks = after.is_breakable && !before.is_breakable;
        let entry = door
            .map(|door| (Action::Door, (self.level.movers[door as usize].time_s - DOOR_HEAD_START_S).max(0.0)))
            .or(breaks.then_some((Action::Break, FORCING_S)))
            .or((after.is_low && !before.is_low).then_some((Action::Crouch, CROUCH_DELAY_S)));
        if let Some((action, delay_s)) = entry {
            gateway.action = if gateway.action == Action::Walk { action } else { gateway.action };
            gateway.time_s += delay_s;
        }
        // Without this penalty, a route would crouch or leap to save a few centimetres.
        if (after.is_low && (!before.is_low || !gateway.action.is_level())) || gateway.action == Action::Leap {
            gateway.cost_m += AWKWARD_M;
        }
        if breaks {
            gateway.cost_m += BREAKING_M;
        }
    }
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
