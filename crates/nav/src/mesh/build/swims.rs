//! Joins the surface of deep water to its bottom, and the bottom to ledges too high to climb.

use glam::{DVec2, DVec3};

use super::{Ground, hull_on};
use crate::agent::body::SWIM_MPS;
use crate::agent::controller::{Footing, Motion};
use crate::clock::{seconds, ticks};
use crate::collision::Mask;
use crate::mesh::traversal::{ARRIVAL_M, Crossing};
use crate::mesh::{Action, AreaId, Gateway, Landing, Place};

/// A thinner area is no place to dive to.
const THINNEST_M: f64 = 0.1;
/// A swim to a ledge starts and ends this far from its edge.
const INSET_M: f64 = 0.15;
const DEEPEST_M: f64 = 40.0;

/// Whether a seam can be taken as it is. An agent floats instead of walking or falling to the bottom, and gets from
/// there to the surface only by swimming.
pub fn allows(seam: &Gateway, ground: Ground) -> bool {
    let [from, to] = [seam.from, seam.to].map(|id| ground.area(id));
    if from.flags.is_submerged {
        return !to.flags.is_afloat;
    }
    let [above, below] =
        [(from, 0.01), (to, -0.01)].map(|(area, by_m)| area.floor.lift(seam.centre()) + DVec3::Z * by_m);
    let beyond = seam.outward.extend(0.0) * 0.01;
    !to.flags.is_submerged || ground.level.space.is_clear(above + beyond, below + beyond, Mask::FLOAT)
}

/// The link, if the controller gets from one place to the other.
fn swim(from: Place, to: Place, ground: Ground) -> Option<Gateway> {
    let outward = (to.feet - from.feet).truncate().normalize_or(DVec2::X);
    let is_upward = to.feet.z > from.feet.z;
    let crossing =
        Crossing { action: Action::Swim, from: from.feet, outward, to: Some(to.feet), is_upward, left_s: 0.0 };
    let (mut motion, hull) = (Motion::standing_at(from.feet), hull_on(ground.area(from.area), ground.agent));
    motion.is_afloat = ground.area(from.area).flags.is_afloat;
    let tick = (1..ticks(2.0 + from.feet.distance(to.feet) / SWIM_MPS)).find(|_| {
        motion.advance(crossing.stride(&motion), ground.agent, hull, &ground.level.space, &[]);
        motion.footing == Footing::Floor && motion.feet.distance(to.feet) < ARRIVAL_M
    })?;
    Some(Gateway::link(Action::Swim, (from.area, from.feet), (to.area, to.feet), outward, seconds(tick)))
}

/// The swims that start or end on a submerged area, given the seams that its edges have.
pub fn around(id: AreaId, seams: &[Gateway], ground: Ground) -> Vec<Gateway> {
    let area = ground.area(id);
    if !area.flags.is_submerged || area.outline.thickness_m() < THINNEST_M {
        return Vec::new();
    }
    let place = |area: AreaId, point: DVec2| {
        let (outline, floor) = (&ground.area(area).outline, ground.area(area).floor);
        Place { area, feet: floor.lift(outline.nearest(point).move_towards(outline.centroid(), 0.02)) }
    };
    let (sides, column) = (area.outline.sides().collect::<Vec<_>>(), area.bounds().swept(DVec3::Z * DEEPEST_M));
    let surfaces = ground.index.touching(&column).filter(|&other| ground.area(other).flags.is_afloat);
    let dives = surfaces.flat_map(|other| {
        let overlap = ground.area(other).outline.within(&sides).filter(|it| it.thickness_m() >= THINNEST_M / 2.0);
        let ends =
            overlap.map(|it| [id, other].map(|area| Place { area, feet: ground.area(area).floor.lift(it.centroid()) }));
        ends.into_iter().flat_map(|[bottom, surface]| [(bottom, surface), (surface, bottom)])
    });
    let is_high = |it: &&Gateway| {
        let is_climbed = it.landing == Landing::Edge && it.cost_m < ground.agent.climb_m;
        it.action == Action::Fall && it.from == id && !is_climbed && it.width_m() > 2.0 * INSET_M
    };
    let ascents = seams.iter().filter(is_high).map(|fall| {
        let inset = fall.outward * INSET_M;
        (place(fall.to, fall.centre() + inset), place(id, fall.centre() - inset))
    });
    dives.chain(ascents).filter_map(|(from, to)| swim(from, to, ground)).collect()
}
