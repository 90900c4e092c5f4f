//! Local avoidance: choosing a velocity among the nearest people and walls, and making way.
//!
//! The choice of direction is the heuristic of Moussaïd, Helbing and Theraulaz (2011): the one that gets nearest to
//! the goal before a collision. Making way passes rank on, as in Okumura and others' priority inheritance (2019).

use std::sync::LazyLock;

use defilade_nav::agent::body::{ELBOW_ROOM_M, SQUEEZE_M};
use defilade_nav::mesh::{NavMesh, Place};
use glam::DVec2;
use smallvec::SmallVec;

use super::crowd_state::{Claim, CrowdState, Rank};
use crate::world::{BodyId, ProximityGrid, Team};

const SIGHT_M: f64 = 2.5;
const MAX_NEIGHBOURS: usize = 10;
/// People aim to pass each other this far apart.
pub(crate) const APART_M: f64 = ELBOW_ROOM_M + 0.07;
/// They keep this much time from a collision.
pub(crate) const HEADWAY_S: f64 = 0.45;
/// A claim outlasts the longest wait for its maker to think again.
const CLAIM_TICKS: u64 = 8;

/// The turns that are tried. Each to the right is a little cheaper than its twin, so that two who meet agree.
static TURNS: LazyLock<[DVec2; 11]> = LazyLock::new(|| {
    [0.0, -12.0, 15.0, -27.0, 31.0, -45.0, 50.0, -65.0, 70.0, -84.0, 88.0]
        .map(|deg: f64| DVec2::from_angle(deg.to_radians()))
});
static ALL_ROUND: LazyLock<[DVec2; 16]> =
    LazyLock::new(|| std::array::from_fn(|turn| DVec2::from_angle(turn as f64 * std::f64::consts::TAU / 16.0)));

#[derive(Debug, Clone, Copy)]
pub struct Neighbour {
    pub id: BodyId,
    pub offset: DVec2,
    pub velocity_mps: DVec2,
    /// How near the two can come.
    pub least_m: f64,
}

/// One body's surroundings at one tick.
pub struct Neighbourhood<'a> {
    pub(crate) nav: &'a NavMesh,
    pub(crate) id: BodyId,
    pub(crate) place: Place,
    pub(crate) tick: u64,
    pub(crate) neighbours: SmallVec<[Neighbour; 16]>,
}

/// How a body means to move.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct MoveIntent {
    /// Where it would go if nobody were there; zero to stay.
    pub heading: DVec2,
    pub velocity_mps: DVec2,
    pub rank: Rank,
    /// How far ahead it wants the way cleared.
    pub reach_m: f64,
}

/// Who is further than this from the line of a claim is out of its way, and who is within the next stays so.
const ASIDE_M: f64 = APART_M + 0.03;
const CLEAR_M: f64 = APART_M + 0.3;

impl<'a> Neighbourhood<'a> {
    pub fn new(nav: &'a NavMesh, proximity: &ProximityGrid, id: BodyId, place: Place, tick: u64) -> Self {
        let is_civilian = proximity.person(id).is_some_and(|own| own.team == Team::CIVILIAN);
        let mut neighbours = SmallVec::<[Neighbour; 16]>::new();
        proximity.visit_beside(id, place.feet, SIGHT_M, |other| {
            let offset = (other.feet - place.feet).truncate();
            neighbours.push(Neighbour {
                id: other.id,
                offset,
                velocity_mps: other.velocity_mps,
                least_m: if is_civilian && other.team == Team::CIVILIAN { SQUEEZE_M } else { ELBOW_ROOM_M },
            });
        });
        if neighbours.len() > MAX_NEIGHBOURS {
            neighbours.select_nth_unstable_by_key(MAX_NEIGHBOURS, |it| (it.offset.length_squared().to_bits(), it.id));
            neighbours.truncate(MAX_NEIGHBOURS);
        }
        Self { nav, id, place, tick, neighbours }
    }

    /// How far it can go, up to `most_m`, before it comes within `apart_m` of somebody.
    pub(crate) fn free_m(&self, direction: DVec2, pace_mps: f64, apart_m: f64, most_m: f64) -> f64 {
        self.neighbours.iter().fold(most_m, |free_m, other| {
            let closing = direction * pace_mps - other.velocity_mps;
            let (toward, gap) = (closing.dot(other.offset), other.offset.length_squared());
            let apart_m = apart_m.max(other.least_m + 0.03);
            // One who is already too near may be passed, but not neared.
            let root = toward * toward - closing.length_squared() * (gap - (apart_m * apart_m).min(0.97 * gap));
            if toward <= 0.0 || root <= 0.0 {
                return free_m;
            }
            free_m.min(pace_mps * (toward - root.sqrt()) / closing.length_squared())
        })
    }

    /// The velocity that makes the most of `heading` within `ahead_m`. `is_walled` says that walls may be in the way.
    pub(crate) fn avoid(&self, heading: DVec2, pace_mps: f64, ahead_m: f64, is_walled: bool, apart_m: f64) -> DVec2 {
        let ahead_m = ahead_m.clamp(0.7, SIGHT_M);
        if !is_walled && self.free_m(heading, pace_mps, apart_m, ahead_m) == ahead_m {
            return heading * pace_mps;
        }
        let gain = |turn: DVec2, free_m: f64| {
            let useful_m = free_m.min(ahead_m * turn.x);
            useful_m * (2.0 * ahead_m * turn.x - useful_m)
        };
        let (mut best_gain, mut best_mps) = (0.0, DVec2::ZERO);
        for (index, &turn) in TURNS.iter().enumerate() {
            let direction = heading.rotate(turn);
            if gain(turn, ahead_m) <= best_gain {
                break;
            }
            let free_m = self.free_m(direction, pace_mps, apart_m, ahead_m);
            if gain(turn, free_m) > best_gain {
                let is_open = index == 0 && !is_walled;
                let room_m = if is_open { free_m } else { self.nav.room_m(self.place, direction * free_m) };
                if gain(turn, room_m) > best_gain {
                    (best_gain, best_mps) = (gain(turn, room_m), direction * pace_mps.min(room_m / HEADWAY_S));
                }
            }
        }
        best_mps
    }

    /// The way out of a claim: aside where there is room, and otherwise back.
    fn way_out(&self, claimant: &Neighbour, claim: &Claim, pace_mps: f64) -> (DVec2, f64) {
        const STEP_M: f64 = 0.5;
        let side_m = claim.heading.perp_dot(-claimant.offset);
        let ways = ALL_ROUND.iter().map(|&turn| claim.heading.rotate(turn));
        let scored = ways.filter(|way| way.dot(claimant.offset) < 0.1).map(|way| {
            let room_m = self.nav.room_m(self.place, way * STEP_M);
            let free_m = self.free_m(way, pace_mps, 0.0, room_m);
            let worth = |step_m: f64| {
                let aside_m = (side_m + claim.heading.perp_dot(way) * step_m).abs().min(APART_M + 0.1) - side_m.abs();
                // To the claimant's left, which for one who meets it is keeping to the right.
                aside_m + 0.3 * claim.heading.perp_dot(way) * step_m + 0.4 * way.dot(claim.heading) * step_m
            };
            // People can be moved and walls cannot.
            (worth(free_m) + 0.5 * worth(room_m), way, free_m / STEP_M)
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or((DVec2::ZERO, 0.0), |(_, way, freedom)| (way, freedom))
    }

    /// Makes way for anybody of a higher rank who claims the spot, tells the street, and gives the velocity to take.
    pub(crate) fn settle(&self, mut intent: MoveIntent, pace_mps: f64, crowd_state: &mut CrowdState) -> DVec2 {
        const SHOVE_M: f64 = 0.85;
        let side_m = |other: &Neighbour, claim: &Claim| claim.heading.perp_dot(-other.offset);
        let claims =
            self.neighbours.iter().filter_map(|other| Some((other, *crowd_state.claim_of(other.id, self.tick)?)));
        let pressing = claims.filter(|(other, claim)| {
            let is_ahead = (0.02..claim.reach_m).contains(&-other.offset.dot(claim.heading));
            claim.rank > intent.rank && claim.rank.shoves > 0 && is_ahead && side_m(other, claim).abs() < CLEAR_M
        });
        let first = pressing.max_by_key(|(other, claim)| (side_m(other, claim).abs() <= ASIDE_M, claim.rank, other.id));
        if let Some((other, claim)) = first {
            let is_leading = intent.heading.dot(claim.heading) > 0.3 && intent.heading.dot(other.offset) < 0.0;
            if !is_leading && side_m(other, &claim).abs() > ASIDE_M {
                let is_closing = claim.heading.perp_dot(intent.velocity_mps) * side_m(other, &claim) < 0.0;
                (intent.velocity_mps, intent.reach_m) =
                    (if is_closing { DVec2::ZERO } else { intent.velocity_mps }, 0.0);
            } else {
                if !is_leading {
                    let (way, freedom) = self.way_out(other, &claim, pace_mps);
                    (intent.heading, intent.velocity_mps) = (way, way * pace_mps.min(1.6) * freedom.max(0.4));
                }
                intent.rank = Rank { shoves: claim.rank.shoves - 1, ..claim.rank };
                intent.reach_m = intent.reach_m.max(SHOVE_M);
            }
        }
        let MoveIntent { heading, rank, reach_m, velocity_mps } = intent;
        let until_tick = if reach_m > 0.0 { self.tick + CLAIM_TICKS } else { 0 };
        crowd_state.set_claim(self.id, Claim { heading, reach_m, rank, until_tick });
        velocity_mps
    }
}
