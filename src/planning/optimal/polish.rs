//! Frees a path from the lattice: leaves out the stops that it can do without, and slides the rest.

use defilade_nav::mesh::{AreaId, GatewayId, NavMesh, Place};
use glam::DVec2;

use super::Stop;
use super::cost::Penalty;

/// How far stops are slid, round by round.
const STEPS_M: [f64; 4] = [0.6, 0.3, 0.15, 0.07];
/// A stop is left out even if that costs this much more, since every turn costs speed.
const TURN_M: f64 = 0.01;

/// As [`NavMesh::walk_straight`], to a place that may lie on the very edge between two areas.
pub fn walk(
    nav: &NavMesh,
    from: Place,
    to: Place,
    mut on_piece: impl FnMut(AreaId, [DVec2; 2], Option<GatewayId>),
) -> Option<()> {
    let point = to.feet.truncate();
    if from.area == to.area {
        on_piece(to.area, [from.feet.truncate(), point], None);
        return Some(());
    }
    let area = nav.walk_straight(from, point, &mut on_piece)?;
    if area != to.area {
        let (id, _) = nav.exits(area).find(|(_, seam)| seam.to == to.area && seam.is_seam() && seam.holds(point))?;
        on_piece(area, [point; 2], Some(id));
    }
    Some(())
}

/// Infinite where the straight way is stopped, or cannot cost less than `limit_m`.
fn leg_m(penalty: &Penalty, from: Place, to: Place, limit_m: f64) -> f64 {
    let mut pieces = smallvec::SmallVec::<[_; 16]>::new();
    let mut cost_m = (to.feet - from.feet).truncate().length();
    if cost_m > limit_m || walk(penalty.nav, from, to, |area, ends, exit| pieces.push((area, ends, exit))).is_none() {
        return f64::INFINITY;
    }
    for (area, ends, exit) in pieces {
        cost_m += penalty.across(area, ends) - ends[0].distance(ends[1]);
        cost_m += exit.map_or(0.0, |id| penalty.through(penalty.nav.gateway(id), ends[1]));
        if cost_m > limit_m {
            return f64::INFINITY;
        }
    }
    cost_m
}

/// A stop, with the cost of the leg that ends at it.
type Priced = (Stop, f64);

/// Whether a stop can be moved or left out: it is at neither end of a crossing.
pub fn is_free(before: &Stop, stop: &Stop) -> bool {
    before.crossing.is_none() && stop.crossing.is_none()
}

/// Leaves out every other stop that it can, again and again, so that a long leg is priced only a few times.
fn thin(penalty: &Penalty, path: &mut Vec<Priced>) {
    let mut is_due = vec![true; path.len()];
    while is_due.contains(&true) {
        let mut index = 1;
        (is_due[0], is_due[path.len() - 1]) = (false, false);
        while index + 1 < path.len() {
            let [(before, _), (stop, in_m), (after, out_m)] = [path[index - 1], path[index], path[index + 1]];
            if std::mem::take(&mut is_due[index]) && is_free(&before, &stop) {
                let joined_m = leg_m(penalty, before.place, after.place, in_m + out_m + TURN_M);
                if joined_m.is_finite() {
                    path.remove(index);
                    is_due.remove(index);
                    (path[index].1, is_due[index - 1], is_due[index]) = (joined_m, true, true);
                }
            }
            index += 1;
        }
    }
}

/// Tries each stop a step to either side of its way, and along each of its legs.
fn slide(penalty: &Penalty, path: &mut [Priced], step_m: f64) {
    for index in 1..path.len() - 1 {
        let [(before, _), (stop, in_m), (after, out_m)] = [path[index - 1], path[index], path[index + 1]];
        if !is_free(&before, &stop) {
            continue;
        }
        let [back, here, on] = [before, stop, after].map(|stop| stop.place.feet.truncate());
        let (back, on) = ((back - here).normalize_or_zero(), (on - here).normalize_or_zero());
        let inward = (back + on).normalize_or(on.perp());
        let better = [inward, -inward, back, on].into_iter().find_map(|way| {
            let point = here + way * step_m;
            let place = penalty.nav.place(penalty.nav.walk_straight(stop.place, point, |_, _, _| {})?, point);
            let limit_m = in_m + out_m - 1e-3;
            let new_in_m =
                leg_m(penalty, before.place, place, limit_m - (after.place.feet - place.feet).truncate().length());
            let new_out_m = leg_m(penalty, place, after.place, limit_m - new_in_m);
            new_out_m.is_finite().then_some((place, new_in_m, new_out_m))
        });
        if let Some((place, in_m, out_m)) = better {
            (path[index].0.place, path[index].1, path[index + 1].1) = (place, in_m, out_m);
        }
    }
}

pub fn polished(penalty: &Penalty, stops: Vec<Stop>) -> Vec<Stop> {
    let is_seam = |id: &GatewayId| penalty.nav.gateway(*id).is_seam();
    let mut path: Vec<Priced> = vec![(stops[0], 0.0)];
    for pair in stops.windows(2) {
        let cost_m = leg_m(penalty, pair[0].place, pair[1].place, f64::INFINITY);
        // A seam is walked through like any floor, so its two sides need not stay where they are.
        let last = path.len() - 1;
        path[last].0.crossing.take_if(|id| is_seam(id) && cost_m.is_finite());
        path.push((pair[1], cost_m));
    }
    thin(penalty, &mut path);
    for step_m in STEPS_M {
        slide(penalty, &mut path, step_m);
    }
    thin(penalty, &mut path);
    path.into_iter().map(|(stop, _)| stop).collect()
}
