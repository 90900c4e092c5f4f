//! A body as the Quagent protocol has it: straight walks, turns on the spot, a radius and a ring of rays.
//!
//! It only reads the match and gives commands, so a recording holds all that it did. Lengths here are Quake units.

use std::f64::consts::TAU;
use std::sync::Arc;

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::agent::controller::{BRAKE_MPS2, Footing};
use defilade_nav::clock::TICK_S;
use glam::{DVec2, DVec3};

use super::Input;
use crate::combat::Aim;
use crate::world::{Act, Body, BodyId, Command, Items, Percepts, RayHit, Simulation};

pub const UNITS_PER_M: f64 = 32.0;
/// A Quake body's position is this far above its feet.
pub const ORIGIN_M: f64 = 0.75;
pub const REACH_UNITS: f64 = 60.0;
pub const WALL: &str = "worldspawn";
const RAY_M: f64 = 256.0;
/// A walk is blocked once it has been pushed this far aside, or has barely moved for so many ticks.
const ASIDE_M: f64 = 0.08;
const STALLED_TICKS: u32 = 6;
/// It waits this long at a door, and no longer than this to come to rest.
const PATIENT_TICKS: u32 = 90;

#[derive(Debug, Clone)]
struct Walk {
    /// Negative for a walk backwards.
    length_m: f64,
    gone_m: f64,
    aside_m: f64,
    last_feet: DVec3,
    stalled_ticks: u32,
    /// For how many ticks it has been coming to rest.
    braking_ticks: Option<u32>,
}

/// Something sensed, with its offset along the map's axes.
#[derive(Debug, Clone, PartialEq)]
pub struct Sighting {
    pub name: String,
    pub offset: DVec3,
    pub is_item: bool,
}

#[derive(Debug, Clone)]
pub struct Quagent {
    pub body: BodyId,
    heading_rad: f64,
    walk: Option<Walk>,
    act: Option<Act>,
    given: Option<Command>,
    pub walked_units: f64,
}

/// With nothing in it that clients split on.
pub fn one_word(name: &str) -> String {
    name.replace(|it: char| it.is_whitespace() || it.is_control() || "()".contains(it), "_")
}

impl Quagent {
    pub fn new(body: BodyId, heading_rad: f64) -> Self {
        Self { body, heading_rad, walk: None, act: None, given: None, walked_units: 0.0 }
    }

    fn feet(&self, simulation: &Simulation) -> DVec3 {
        simulation.get::<Body>(self.body).map_or(DVec3::ZERO, |body| body.motion.feet)
    }

    pub fn position(&self, simulation: &Simulation) -> DVec3 {
        (self.feet(simulation) + DVec3::Z * ORIGIN_M) * UNITS_PER_M
    }

    /// From 0 up to 360.
    pub fn heading_deg(&self) -> f64 {
        self.heading_rad.rem_euclid(TAU).to_degrees() % 360.0
    }

    pub fn turn_by(&mut self, degrees: f64) {
        self.heading_rad = (self.heading_rad + (degrees % 360.0).to_radians()).rem_euclid(TAU);
        self.walk.iter_mut().for_each(|walk| walk.aside_m = 0.0);
    }

    /// In place of any walk that is under way.
    pub fn walk_by(&mut self, units: f64, simulation: &Simulation) {
        let (length_m, last_feet) = (units / UNITS_PER_M, self.feet(simulation));
        self.walk =
            Some(Walk { length_m, gone_m: 0.0, aside_m: 0.0, last_feet, stalled_ticks: 0, braking_ticks: None });
    }

    /// Ends any walk, which reports its distance once the body is at rest.
    pub fn stand(&mut self) {
        self.walk.iter_mut().for_each(|walk| _ = walk.braking_ticks.get_or_insert(0));
    }

    pub fn inventory<'a>(&self, simulation: &'a Simulation) -> &'a [Arc<str>] {
        simulation.get::<Body>(self.body).map_or(&[], |body| &body.kit.trophies)
    }

    /// Reaches for the nearest item of this name in the next tick. Tells whether there is one in reach.
    pub fn pick_up(&mut self, name: &str, simulation: &Simulation) -> bool {
        let (items, space) = (simulation.world.resource::<Items>(), simulation.world_query().space());
        let Some(body) = simulation.get::<Body>(self.body) else { return false };
        let range_m = |item: &crate::world::Item| item.at.distance(body.motion.feet);
        let near = items.lying().iter().filter(|item| range_m(item) * UNITS_PER_M <= REACH_UNITS);
        let named = near.filter(|item| one_word(item.goods.label().1).eq_ignore_ascii_case(name));
        let nearest = named
            .filter(|item| items.within_reach(Some(item.id), body, space).is_some())
            .min_by(|a, b| range_m(a).total_cmp(&range_m(b)));
        self.act = nearest.map(|item| Act::PickUp(Some(item.id)));
        self.act.is_some()
    }

    /// Tells whether it carries such an item.
    pub fn put_down(&mut self, name: &str, simulation: &Simulation) -> bool {
        let index = self.inventory(simulation).iter().position(|it| one_word(it).eq_ignore_ascii_case(name));
        self.act = index.map(|index| Act::PutDown(index as u32));
        self.act.is_some()
    }

    /// Every item, walls or no, as the protocol has it; but only the bodies that are in view.
    pub fn radius(&self, units: f64, simulation: &Simulation) -> Vec<Sighting> {
        let (origin, items) = (self.position(simulation), simulation.world.resource::<Items>().lying());
        let items = items.iter().map(|item| (item.goods.label().1, item.at, true));
        let contacts = simulation.get::<Percepts>(self.body).into_iter().flat_map(|percepts| &percepts.contacts);
        let bodies = contacts.filter(|it| it.is_in_view && it.health > 0.0);
        let all = items.chain(bodies.map(|it| ("player", it.feet + DVec3::Z * ORIGIN_M, false)));
        let near = all.filter(|(_, at, _)| (*at * UNITS_PER_M).distance(origin) <= units);
        near.map(|(name, at, is_item)| Sighting { name: one_word(name), offset: at * UNITS_PER_M - origin, is_item })
            .collect()
    }

    /// Level rays, the first ahead and then round to the left. They also find items that lie beneath them.
    pub fn rays(&self, count: u32, simulation: &Simulation) -> Vec<Sighting> {
        const ANKLE_M: f64 = 0.2;
        let Some(percepts) = simulation.get::<Percepts>(self.body) else { return Vec::new() };
        let (world_query, feet) = (simulation.world_query(), self.feet(simulation));
        let cast = |index: u32| {
            let way = DVec2::from_angle(self.heading_rad + TAU * f64::from(index) / f64::from(count)).extend(0.0);
            let high = world_query.feel(percepts, feet + DVec3::Z * ORIGIN_M, way * RAY_M);
            let high_m = high.map_or(RAY_M, |(fraction, _)| fraction * RAY_M);
            let low = world_query.feel(percepts, feet + DVec3::Z * ANKLE_M, way * high_m);
            let (range_m, name, is_item) = match (low, high) {
                (Some((fraction, RayHit::Item(item))), _) => (fraction * high_m, item.goods.label().1, true),
                (_, Some((_, RayHit::Item(item)))) => (high_m, item.goods.label().1, true),
                (_, Some((_, RayHit::Body { .. }))) => (high_m, "player", false),
                _ => (high_m, WALL, false),
            };
            Sighting { name: one_word(name), offset: way * range_m * UNITS_PER_M, is_item }
        };
        (0..count).map(cast).collect()
    }

    /// For the coming tick, if the last command does not still hold.
    pub fn input(&mut self) -> Option<Input> {
        let share = self.walk.as_ref().filter(|walk| walk.braking_ticks.is_none()).map_or(0.0, |walk| {
            let left_m = (walk.length_m.abs() - walk.gone_m).max(0.0);
            (BRAKE_MPS2 * left_m).sqrt().min(left_m / TICK_S).min(RUN_MPS) / RUN_MPS * walk.length_m.signum()
        });
        let command = Command {
            movement: DVec2::from_angle(self.heading_rad) * share,
            aim: Some(Aim { yaw_rad: self.heading_rad, pitch_rad: 0.0 }),
            mind_edges: true,
            act: self.act.take(),
            ..Command::default()
        };
        let is_new = self.given.replace(command.clone()).is_none_or(|given| given != command || command.act.is_some());
        is_new.then_some(Input::Command(self.body, command))
    }

    fn is_at_a_door(&self, way: DVec2, simulation: &Simulation) -> bool {
        let ray_hit = simulation.get::<Percepts>(self.body).and_then(|percepts| {
            simulation.world_query().feel(percepts, self.feet(simulation) + DVec3::Z * ORIGIN_M, way.extend(0.0))
        });
        matches!(ray_hit, Some((_, RayHit::Mover { .. })))
    }

    /// Call it after each tick. Gives the distance gone when a walk has come to rest.
    pub fn follow(&mut self, simulation: &Simulation) -> Option<f64> {
        const ARRIVED_M: f64 = 0.002;
        const STALLED_M: f64 = 0.001;
        let (motion, mut walk) = (simulation.get::<Body>(self.body)?.motion, self.walk.take()?);
        let way = DVec2::from_angle(self.heading_rad) * walk.length_m.signum();
        let moved = (motion.feet - std::mem::replace(&mut walk.last_feet, motion.feet)).truncate();
        // A teleporter ends the walk, and its leap is no part of it.
        let (moved, has_leapt) = if moved.length() > 1.0 { (DVec2::ZERO, true) } else { (moved, false) };
        (walk.gone_m, walk.aside_m) = (walk.gone_m + moved.dot(way), walk.aside_m + way.perp_dot(moved));
        self.walked_units += moved.length() * UNITS_PER_M;
        walk.stalled_ticks = if moved.dot(way) < STALLED_M { walk.stalled_ticks + 1 } else { 0 };
        let is_stalled = walk.stalled_ticks >= STALLED_TICKS
            && (walk.stalled_ticks >= PATIENT_TICKS || !self.is_at_a_door(way, simulation));
        let is_over = walk.gone_m >= walk.length_m.abs() - ARRIVED_M || walk.aside_m.abs() > ASIDE_M;
        walk.braking_ticks = walk.braking_ticks.map(|it| it + 1).or((is_over || is_stalled || has_leapt).then_some(0));
        let is_at_rest = motion.footing == Footing::Floor && motion.velocity_mps.length() < 0.1;
        if walk.braking_ticks.is_some_and(|ticks| is_at_rest || ticks >= PATIENT_TICKS) {
            return Some(walk.gone_m.max(0.0) * UNITS_PER_M);
        }
        self.walk = Some(walk);
        None
    }
}
