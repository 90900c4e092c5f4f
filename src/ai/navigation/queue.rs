//! Lifts, ladders and leaps take one body at a time. The two ends take turns, and at each the nearest goes first.

use defilade_nav::agent::body::{BOX, STEP_M};
use defilade_nav::clock::ticks;
use defilade_nav::collision::Bounds;
use defilade_nav::level::MoverKind;
use defilade_nav::mesh::Action;
use defilade_nav::path::Route;
use glam::DVec3;
use serde::Serialize;

use crate::ai::Mind;
use crate::world::BodyId;

/// The line forms this far from a ladder or a platform, which leaves room to get off.
const LINE_M: f64 = 2.2;
/// One whose turn it is waits this far from a platform that is away: clear of it, but near enough to call it.
const CALLING_M: f64 = 1.2;
/// One who is this far from where it got off has cleared the way.
const CLEARED_M: f64 = 1.0;
/// Links whose anchors are nearer together are of one lift, ladder or gap.
const SAME_M: f64 = 1.0;
/// What somebody has said holds this long, so that nothing is left behind by the dead or by a change of plan.
const LEASE_TICKS: u64 = 15;
/// One who has not set out this long after its turn came is passed over.
const PATIENCE_S: f64 = 15.0;

/// Whether a body is on a lift or in its way, where it must not stop unless it means to ride.
pub fn is_in_shaft(mind: Mind) -> bool {
    let (level, mut is_in) = (&mind.world_query.stage.level, false);
    let body = BOX.at(mind.body.motion.feet).padded(DVec3::splat(0.1));
    level.space.visit_moving(&body, |brush| {
        let mover = level.brush_infos[brush].mover.map(|id| &level.movers[id as usize]);
        is_in |= mover.is_some_and(|it| it.kind == MoverKind::Lift && it.bounds.swept(it.travel).touches(&body));
    });
    is_in
}

/// A ride, a climb or a leap on a route. Two who leap together knock each other into the gap.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct QueuedLink {
    ends: [DVec3; 2],
    lift: Option<u32>,
    is_leap: bool,
    /// The way that is left to where it begins.
    off_m: f64,
}

impl QueuedLink {
    /// The next on a route, once the body has come as far as its line.
    pub fn ahead(route: &Route, passed: usize, mind: Mind) -> Option<Self> {
        const FURTHEST_M: f64 = 12.0;
        let (feet, mut off_m) = (mind.body.motion.feet, 0.0);
        for (index, leg) in route.legs().skip(passed).enumerate() {
            if matches!(leg.action, Action::Lift | Action::Ladder | Action::Leap) {
                let is_leap = leg.action == Action::Leap;
                let link = Self { ends: [leg.from, leg.to], lift: leg.lift, is_leap, off_m };
                let deck_m = link
                    .platform(mind)
                    .filter(|_| link.is_upward())
                    .map_or(0.0, |it| it.size().truncate().length() / 2.0);
                return (off_m < LINE_M + deck_m).then_some(link);
            }
            off_m += (leg.to - if index == 0 { feet } else { leg.from }).truncate().length();
            if off_m > FURTHEST_M {
                break;
            }
        }
        None
    }

    fn is_upward(&self) -> bool {
        self.ends[1].z > self.ends[0].z
    }

    /// A point that is the same from either end.
    fn anchor(&self) -> DVec3 {
        if self.is_leap { self.ends[0].midpoint(self.ends[1]) } else { self.ends[usize::from(!self.is_upward())] }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.anchor().distance(other.anchor()) < SAME_M
    }

    /// At the bottom of its travel.
    fn platform(&self, mind: Mind) -> Option<Bounds> {
        Some(mind.world_query.stage.level.movers[self.lift? as usize].bounds)
    }

    /// How far the body is from the platform, as seen from above.
    fn gap_m(&self, mind: Mind) -> Option<f64> {
        let (Bounds { min, max }, feet) = (BOX.grow(&self.platform(mind)?), mind.body.motion.feet);
        Some((feet - feet.clamp(min, max)).truncate().length())
    }

    /// One who is on the platform goes on, whoever has the turn.
    pub fn is_aboard(&self, mind: Mind) -> bool {
        let deck_z = |lift: u32| {
            let mover = &mind.world_query.stage.level.movers[lift as usize];
            mover.bounds.max.z + mover.travel.z * mind.world_query.shift(lift)
        };
        self.gap_m(mind) == Some(0.0)
            && self.lift.is_some_and(|lift| (mind.body.motion.feet.z - deck_z(lift)).abs() < STEP_M)
    }

    /// Whether going on would take the body beneath the platform.
    pub fn awaits_platform(&self, mind: Mind) -> bool {
        self.is_upward()
            && self.gap_m(mind).is_some_and(|gap_m| gap_m < CALLING_M)
            && self.lift.is_some_and(|lift| mind.world_query.shift(lift) > 0.0)
    }

    /// Whether one who has got off is out of the way of the next.
    pub fn is_cleared(&self, mind: Mind) -> bool {
        self.gap_m(mind).unwrap_or(mind.range_m(self.ends[1])) > CLEARED_M
    }
}

/// Somebody in line, as it last spoke up.
#[derive(Debug, Clone, Copy, Serialize)]
struct Ticket {
    id: BodyId,
    off_m: f64,
    until_tick: u64,
}

#[derive(Debug, Clone, Serialize)]
struct Queue {
    /// That of whoever has the turn, or last had it.
    link: QueuedLink,
    holder: Ticket,
    since_tick: u64,
    /// The first in line to go down, and to go up.
    firsts: [Option<Ticket>; 2],
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Queues(Vec<Queue>);

impl Queues {
    /// Takes or keeps the turn, or else a place in line. Tells whether the body has the turn.
    pub fn ask(&mut self, link: &QueuedLink, id: BodyId, tick: u64) -> bool {
        let own = Ticket { id, off_m: link.off_m, until_tick: tick + LEASE_TICKS };
        let fresh = Queue { link: *link, holder: own, since_tick: tick, firsts: [None; 2] };
        let Some(queue) = self.0.iter_mut().find(|queue| queue.link.is_same(link)) else {
            self.0.push(fresh);
            return true;
        };
        let has_dawdled = queue.holder.off_m > 0.0 && tick > queue.since_tick + ticks(PATIENCE_S);
        let is_taken = tick < queue.holder.until_tick && !has_dawdled;
        if is_taken && queue.holder.id == id {
            queue.holder = own;
            return true;
        }
        queue.firsts.iter_mut().for_each(|first| _ = first.take_if(|first| tick >= first.until_tick));
        let (end, last_end) = (usize::from(link.is_upward()), usize::from(queue.link.is_upward()));
        let is_first = queue.firsts[end].is_none_or(|first| first.id == id || own.off_m < first.off_m);
        if is_first {
            queue.firsts[end] = Some(own);
        }
        let has_turn = !is_taken && is_first && (end != last_end || queue.firsts[1 - end].is_none());
        if has_turn {
            queue.firsts[end] = None;
            *queue = Queue { firsts: queue.firsts, ..fresh };
        }
        has_turn
    }
}
