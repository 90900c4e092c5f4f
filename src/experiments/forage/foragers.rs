//! The paper's agents and its proposed improvements. They use only what the Quagent protocol offers.

use defilade_nav::clock::ticks;
use defilade_nav::random;
use glam::{DVec2, IVec2};
use rand::RngExt;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::RayMap;
use crate::control::quagent::{Quagent, Sighting};
use crate::world::{BodyId, Simulation};

/// The paper's figures, in Quake units and degrees.
const PROBE_UNITS: f64 = 100.0;
const STRIDE_UNITS: f64 = 50.0;
const STRAYED_UNITS: f64 = 50.0;
const SHORT_UNITS: f64 = 30.0;
const ITEM_SHORT_UNITS: f64 = 15.0;
const VEER_DEG: f64 = -10.0;
const SHY_DEG: f64 = 30.0;
/// Its agents could begin a move every tenth of a second.
const THINKING_S: f64 = 0.1;
/// It does not say how far its random walker went.
const LONGEST_WALK_UNITS: f64 = 500.0;
/// The restless one leaves its wall after so many moves that bring it to no new square.
const BORED_MOVES: u32 = 12;
const SQUARE_UNITS: f64 = 64.0;
const MAPPING_RAYS: u32 = 90;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Forager {
    Random,
    Wall,
    /// A wall follower that takes the nearest item, and not the first that it is told of.
    Nearest,
    /// That one, which then also goes back to where it left the wall, and faces as it did.
    Trail,
    /// Ours: `Nearest`, but it leaves a wall along which it has been before.
    Restless,
}

impl Forager {
    pub const ALL: [(&str, Self); 5] = [
        ("random", Self::Random),
        ("wall", Self::Wall),
        ("nearest", Self::Nearest),
        ("trail", Self::Trail),
        ("restless", Self::Restless),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }
}

fn square_of(position: DVec2) -> IVec2 {
    (position / SQUARE_UNITS).floor().as_ivec2()
}

/// Its moves give `None` once the time is up.
pub struct Foray<'a> {
    pub simulation: Simulation,
    pub quagent: Quagent,
    pub squares: FxHashSet<IVec2>,
    /// Where the items are that it went for in vain, as through a wall.
    given_up: Vec<DVec2>,
    map: Option<&'a mut RayMap>,
}

impl Foray<'_> {
    fn tick(&mut self) -> Option<Option<f64>> {
        self.quagent.input().into_iter().for_each(|input| self.simulation.apply(input));
        self.simulation.outcome().is_none().then(|| {
            self.simulation.step();
            self.squares.insert(square_of(self.position()));
            self.quagent.follow(&self.simulation)
        })
    }

    fn position(&self) -> DVec2 {
        self.quagent.position(&self.simulation).truncate()
    }

    /// Gives how far short it was stopped.
    fn go(&mut self, turn_deg: f64, units: f64) -> Option<f64> {
        (0..ticks(THINKING_S)).try_for_each(|_| self.tick().map(drop))?;
        self.quagent.turn_by(turn_deg);
        self.quagent.walk_by(units, &self.simulation);
        let gone = loop {
            if let Some(gone) = self.tick()? {
                break gone;
            }
        };
        if let Some(map) = &mut self.map {
            map.add(self.quagent.position(&self.simulation), &self.quagent.rays(MAPPING_RAYS, &self.simulation));
        }
        Some(units - gone)
    }

    fn go_by(&mut self, offset: DVec2) -> Option<f64> {
        self.go(offset.to_angle().to_degrees() - self.quagent.heading_deg(), offset.length())
    }

    fn wanted(&self, agent: Forager) -> Option<Sighting> {
        let is_new =
            |it: &Sighting| self.given_up.iter().all(|at| at.distance(self.position() + it.offset.truncate()) > 1.0);
        let mut items =
            self.quagent.radius(PROBE_UNITS, &self.simulation).into_iter().filter(|it| it.is_item && is_new(it));
        match agent {
            Forager::Random | Forager::Wall => items.next(),
            _ => items.min_by(|a, b| a.offset.length().total_cmp(&b.offset.length())),
        }
    }

    /// Goes from item to item until none is near or one cannot be reached. Tells whether it saw any.
    fn gather(&mut self, agent: Forager) -> Option<bool> {
        let (heading_deg, mut trail) = (self.quagent.heading_deg(), Vec::new());
        while let Some(item) = self.wanted(agent) {
            let at = self.position() + item.offset.truncate();
            trail.push(self.position());
            if self.go_by(item.offset.truncate())? > ITEM_SHORT_UNITS
                || !self.quagent.pick_up(&item.name, &self.simulation)
            {
                self.given_up.push(at);
                break;
            }
            self.tick()?;
        }
        if agent == Forager::Trail {
            trail.iter().rev().try_for_each(|&place| self.go_by(place - self.position()).map(drop))?;
            self.quagent.turn_by(heading_deg - self.quagent.heading_deg());
        }
        Some(!trail.is_empty())
    }

    fn wander(&mut self, seed: u64) -> Option<()> {
        let mut rng = random::stream(seed, "random walk", [0, 0]);
        loop {
            self.go(rng.random_range(0.0..360.0), rng.random_range(0.0..LONGEST_WALK_UNITS))?;
            self.gather(Forager::Random)?;
        }
    }

    /// The turn and the length of the ray that crosses the most squares in which it has not been.
    fn way_to_new_ground(&self) -> Option<(f64, f64)> {
        let novelty = |offset: DVec2| {
            let steps = (1..(offset.length() / SQUARE_UNITS) as u32).map(|step| f64::from(step) * SQUARE_UNITS);
            steps
                .filter(|&units| !self.squares.contains(&square_of(self.position() + offset.clamp_length_max(units))))
                .count()
        };
        let rays = self.quagent.rays(MAPPING_RAYS, &self.simulation).into_iter().map(|ray| ray.offset.truncate());
        let best = rays.max_by_key(|&offset| (novelty(offset), offset.length() as u32))?;
        Some((best.to_angle().to_degrees() - self.quagent.heading_deg(), best.length()))
    }

    /// It keeps the wall on its right.
    fn follow_wall(&mut self, agent: Forager) -> Option<()> {
        let (mut next, mut squares, mut stale_moves) = ((VEER_DEG, STRIDE_UNITS), 0, 0);
        loop {
            stale_moves =
                if std::mem::replace(&mut squares, self.squares.len()) == squares { stale_moves + 1 } else { 0 };
            if agent == Forager::Restless && stale_moves >= BORED_MOVES {
                (next, stale_moves) = (self.way_to_new_ground()?, 0);
            }
            if self.go(next.0, next.1)? >= SHORT_UNITS {
                next = (SHY_DEG, STRIDE_UNITS);
                continue;
            }
            let has_gathered = self.gather(agent)?;
            let right_units = self.quagent.rays(4, &self.simulation).get(3)?.offset.length();
            let has_strayed = right_units >= STRAYED_UNITS && (agent == Forager::Trail || !has_gathered);
            next = if has_strayed { (-90.0, right_units) } else { (VEER_DEG, STRIDE_UNITS) };
        }
    }
}

pub fn live(agent: Forager, simulation: Simulation, seed: u64, map: Option<&mut RayMap>) -> Foray<'_> {
    let heading_rad = random::stream(seed, "forager", [1, 0]).random_range(0.0..std::f64::consts::TAU);
    let mut foray = Foray {
        simulation,
        quagent: Quagent::new(BodyId(0), heading_rad),
        squares: Default::default(),
        given_up: Vec::new(),
        map,
    };
    _ = if agent == Forager::Random { foray.wander(seed) } else { foray.follow_wall(agent) };
    foray
}
