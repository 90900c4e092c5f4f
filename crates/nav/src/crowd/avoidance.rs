//! Local avoidance: choosing a velocity among the nearest people and walls, and making way.
//!
//! The choice of direction is the heuristic of Moussaïd, Helbing and Theraulaz (2011): the one that gets nearest to
//! the goal before a collision. Making way passes rank on, as in Okumura and others' priority inheritance (2019).

use std::sync::LazyLock;

use glam::DVec2;
use smallvec::SmallVec;

use super::traffic::{Claim, Notice, Rank, TrafficAccess};
use super::{CrowdAgent, ProximityGrid};
use crate::agent::body::{ELBOW_ROOM_M, SQUEEZE_M};
use crate::mesh::{NavMesh, Place};

const SIGHT_M: f64 = 2.5;
const MAX_NEIGHBOURS: usize = 10;
/// Agents aim to pass each other this far apart.
pub const APART_M: f64 = ELBOW_ROOM_M + 0.07;
/// They keep this much time from a collision.
pub const HEADWAY_S: f64 = 0.45;
/// A claim outlasts the longest interval between two updates of its agent.
const CLAIM_TICKS: u64 = 8;

/// The turns that are tried. Each to the right is a little cheaper than its twin, so that two who meet agree.
static TURNS: LazyLock<[DVec2; 11]> = LazyLock::new(|| {
    [0.0, -12.0, 15.0, -27.0, 31.0, -45.0, 50.0, -65.0, 70.0, -84.0, 88.0]
        .map(|deg: f64| DVec2::from_angle(deg.to_radians()))
});
static ALL_ROUND: LazyLock<[DVec2; 16]> =
    LazyLock::new(|| std::array::from_fn(|turn| DVec2::from_angle(turn as f64 * std::f64::consts::TAU / 16.0)));

/// Another agent, relative to the one that is steered.
#[derive(Debug, Clone, Copy)]
pub struct Neighbour {
    /// Its id in the crowd.
    pub id: u32,
    /// The horizontal vector to it.
    pub offset: DVec2,
    /// Its own velocity, not the relative one.
    pub velocity_mps: DVec2,
    /// How near the two can come.
    pub min_distance_m: f64,
    /// The sum of the two's [`CrowdAgent::extra_radius_m`].
    pub extra_m: f64,
}

/// One agent's surroundings at one tick, on which local avoidance works.
#[doc(alias = "ObstacleAvoidance")]
pub struct Neighbourhood<'a> {
    pub(super) nav: &'a NavMesh,
    pub(super) id: u32,
    /// How much wider than a human the agent is.
    pub(super) extra_width_m: f64,
    /// The current tick.
    pub tick: u64,
    /// Where the agent is.
    pub place: Place,
    /// The ten nearest others within 2.5 m, or further if they are large.
    pub neighbours: SmallVec<[Neighbour; MAX_NEIGHBOURS]>,
}

/// How an agent means to move. The default is to stand.
#[derive(Debug, Clone, Copy, Default)]
pub struct MoveIntent {
    /// The direction in which it would go if nobody were there; zero to stay.
    pub heading: DVec2,
    /// The velocity that it has chosen.
    pub velocity_mps: DVec2,
    /// Its priority.
    pub rank: Rank,
    /// How far ahead it wants the way cleared.
    pub reach_m: f64,
}

/// An agent this far from the line of a claim is out of its way.
const ASIDE_M: f64 = APART_M + 0.03;
/// An agent within this of the line does not move any nearer to it.
const CLEAR_M: f64 = APART_M + 0.3;

impl<'a> Neighbourhood<'a> {
    /// Finds the neighbours of the agent `id`, which is at `place`.
    pub fn new<A: CrowdAgent>(
        nav: &'a NavMesh,
        proximity: &ProximityGrid<A>,
        id: impl Into<u32>,
        place: Place,
        tick: u64,
    ) -> Self {
        let id = id.into();
        let squeezes = proximity.agent(id).is_some_and(CrowdAgent::squeezes);
        let own_m = proximity.agent(id).map_or(0.0, CrowdAgent::extra_radius_m);
        // A press has dozens in range, so only the nearest are read whole. Distances are not negative, so their bits sort
        // as they do.
        let mut near = SmallVec::<[(u64, &A); 64]>::new();
        proximity.visit_beside(id, place.feet, SIGHT_M + own_m + proximity.max_extra_radius_m, |other| {
            let apart_m2 = (other.feet() - place.feet).truncate().length_squared() as f32;
            near.push((u64::from(apart_m2.to_bits()) << 32 | u64::from(other.id()), other));
        });
        if near.len() > MAX_NEIGHBOURS {
            near.select_nth_unstable_by_key(MAX_NEIGHBOURS, |(order, _)| *order);
        }
        let neighbours = near.iter().take(MAX_NEIGHBOURS).map(|(_, other)| {
            let extra_m = own_m + other.extra_radius_m();
            let solid_m = extra_m + if squeezes && other.squeezes() { SQUEEZE_M } else { ELBOW_ROOM_M };
            Neighbour {
                id: other.id(),
                offset: (other.feet() - place.feet).truncate(),
                velocity_mps: other.velocity_mps(),
                min_distance_m: if other.is_solid() { solid_m } else { 0.0 },
                extra_m,
            }
        });
        let neighbours = neighbours.collect();
        Self { nav, id, extra_width_m: 2.0 * own_m, place, tick, neighbours }
    }

    /// How far it can go, up to `max_m`, before it comes within `apart_m` of somebody.
    pub(super) fn free_m(&self, direction: DVec2, pace_mps: f64, apart_m: f64, max_m: f64) -> f64 {
        self.neighbours.iter().fold(max_m, |free_m, other| {
            let closing = direction * pace_mps - other.velocity_mps;
            let (toward, gap) = (closing.dot(other.offset), other.offset.length_squared());
            let apart_m = (apart_m + other.extra_m).max(other.min_distance_m + 0.03);
            // One who is already too near may be passed, but not neared.
            let root = toward * toward - closing.length_squared() * (gap - (apart_m * apart_m).min(0.97 * gap));
            if toward <= 0.0 || root <= 0.0 {
                return free_m;
            }
            free_m.min(pace_mps * (toward - root.sqrt()) / closing.length_squared())
        })
    }

    /// The velocity that makes the most of `heading` within `ahead_m`. `is_walled` says that walls may be in the way.
    pub fn avoid(&self, heading: DVec2, pace_mps: f64, ahead_m: f64, is_walled: bool, apart_m: f64) -> DVec2 {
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
                let enough_m = APART_M + 0.1 + claimant.extra_m;
                let aside_m = (side_m + claim.heading.perp_dot(way) * step_m).abs().min(enough_m) - side_m.abs();
                // To the claimant's left, which for one who meets it is keeping to the right.
                aside_m + 0.3 * claim.heading.perp_dot(way) * step_m + 0.4 * way.dot(claim.heading) * step_m
            };
            // People can be moved and walls cannot.
            (worth(free_m) + 0.5 * worth(room_m), way, free_m / STEP_M)
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or((DVec2::ZERO, 0.0), |(_, way, freedom)| (way, freedom))
    }

    /// Makes way for any agent of a higher rank that claims the spot, publishes its own claim, and returns its velocity.
    pub fn settle(&self, mut intent: MoveIntent, pace_mps: f64, traffic: &mut impl TrafficAccess) -> DVec2 {
        const SHOVE_M: f64 = 0.85;
        let side_m = |other: &Neighbour, claim: &Claim| claim.heading.perp_dot(-other.offset);
        let off_line_m = |other: &Neighbour, claim: &Claim| side_m(other, claim).abs() - other.extra_m;
        let claims =
            self.neighbours.iter().filter_map(|other| Some((other, *traffic.read().claim_of(other.id, self.tick)?)));
        let pressing = claims.filter(|(other, claim)| {
            let is_ahead = (0.02..claim.reach_m + other.extra_m).contains(&-other.offset.dot(claim.heading));
            claim.rank > intent.rank && claim.rank.shoves > 0 && is_ahead && off_line_m(other, claim) < CLEAR_M
        });
        let first = pressing.max_by_key(|(other, claim)| (off_line_m(other, claim) <= ASIDE_M, claim.rank, other.id));
        if let Some((other, claim)) = first {
            let is_leading = intent.heading.dot(claim.heading) > 0.3 && intent.heading.dot(other.offset) < 0.0;
            if !is_leading && off_line_m(other, &claim) > ASIDE_M {
                let is_closing = claim.heading.perp_dot(intent.velocity_mps) * side_m(other, &claim) < 0.0;
                (intent.velocity_mps, intent.reach_m) =
                    (if is_closing { DVec2::ZERO } else { intent.velocity_mps }, 0.0);
            } else {
                if !is_leading {
                    let (way, freedom) = self.way_out(other, &claim, pace_mps);
                    (intent.heading, intent.velocity_mps) = (way, way * pace_mps.min(1.6) * freedom.max(0.4));
                }
                intent.rank = claim.rank.inherited();
                intent.reach_m = intent.reach_m.max(SHOVE_M);
            }
        }
        let MoveIntent { heading, rank, reach_m, velocity_mps } = intent;
        let until_tick = if reach_m > 0.0 { self.tick + CLAIM_TICKS } else { 0 };
        traffic.notify(Notice::Claim(self.id, Claim { heading, reach_m, rank, until_tick }));
        velocity_mps
    }
}
