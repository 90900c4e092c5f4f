//! The hits a second that a body can expect at any place: the forecast, made additive by averaging out what it
//! carries along a route (the direction of travel, the enemy's awareness and its magazine).

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use defilade_nav::agent::body::{CROUCH_MPS, RUN_MPS};
use defilade_nav::agent::stance::{Posture, Stance};
use defilade_nav::clock::seconds;
use defilade_nav::math::square;
use defilade_nav::mesh::AreaId;
use glam::{DVec2, DVec3, Vec2, Vec4};
use serde::Serialize;

use super::Risk;
use super::forecast::{Target, volley_chance};
use super::visibility::{Screens, Viewshed};
use crate::combat::Weapon;
use crate::combat::aim::TRACKING_LAG_S;
use crate::combat::perception::{Glimpse, REACTION_S, SIGHT_RANGE_M};
use crate::combat::silhouette::Silhouette;

/// How long a body is taken to stay in view, on average. The time to be noticed is set against this.
const DEFAULT_SPELL_S: f64 = 3.0;
/// A body is looked for this far to either side of its axis. Its arms are nearer; the rest allows for error.
const SHOULDER_M: f32 = 0.28;
/// A standing head and trunk, a crouching head, and what is both standing thighs and a crouching trunk.
const HEIGHTS_M: Vec4 = Vec4::new(1.58, 1.155, 0.98, 0.65);
/// How much of a body is in view, in twentieths, standing and crouching, for each set of those that is seen at one side.
const SHARES: [[u8; 2]; 16] = shares([[1, 0], [6, 0], [0, 1], [3, 9]]);
const RANGES: usize = 24;

const fn shares(by_height: [[u8; 2]; 4]) -> [[u8; 2]; 16] {
    let (mut by_set, mut set) = ([[0; 2]; 16], 1_usize);
    while set < 16 {
        let (first, rest) = (by_height[set.trailing_zeros() as usize], by_set[set & (set - 1)]);
        by_set[set] = [first[0] + rest[0], first[1] + rest[1]];
        set += 1;
    }
    by_set
}

/// Expected hits a second at one place.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hazard {
    /// On one who runs upright.
    pub running_per_s: f64,
    /// On one who crouches along.
    pub crouching_per_s: f64,
}

/// One weapon's hits a second, by posture, the root of the range, and the share in view.
struct Rates([[[f32; 21]; RANGES + 1]; 2]);

impl Rates {
    fn of(weapon: &Weapon) -> Self {
        let pull_s = seconds(weapon.pull_ticks());
        let reloading_s =
            (weapon.reload_s - pull_s).max(0.0) / f64::from(weapon.magazine.div_ceil(weapon.shots_a_pull()));
        // A shooter aims at what shows, so a part of the body draws more than its share of the hits.
        let by_share: [f64; 21] = std::array::from_fn(|share| libm::pow(share as f64 / 20.0, 0.75));
        Self([(Posture::Stand, RUN_MPS), (Posture::Kneel, CROUCH_MPS)].map(|(posture, speed_mps)| {
            let body = Silhouette::new(&Stance::of(posture), DVec3::ZERO, 0.0);
            std::array::from_fn(|step| {
                let apart_m = SIGHT_RANGE_M * square(step as f64 / RANGES as f64);
                // Nobody runs past an enemy unhindered at arm's length.
                let (range_m, hindrance) = (apart_m.max(1.0), (4.0 - apart_m).max(1.0));
                let in_the_open = hindrance * hits_a_pull(weapon, &body, range_m, speed_mps) / (pull_s + reloading_s);
                std::array::from_fn(|share| {
                    let (visible_share, height_m) = (share as f64 / 20.0, posture.height_m());
                    let glimpse =
                        Glimpse { range_m, visible_share, height_m, speed_mps, is_firing: false, off_centre: 0.0 };
                    (in_the_open * by_share[share] * libm::exp(-REACTION_S * glimpse.obscurity() / DEFAULT_SPELL_S))
                        as f32
                })
            })
        }))
    }
}

/// On a body in the open, over the directions in which it may move.
fn hits_a_pull(weapon: &Weapon, body: &Silhouette, range_m: f64, speed_mps: f64) -> f64 {
    let target = Target { slabs: body.slabs(), is_open: [[true; 3]; 4], range_m, steepness: 0.0 };
    let hits = |turn: f64| {
        let tracking_rad = TRACKING_LAG_S * speed_mps * libm::sin(turn * FRAC_PI_2) / range_m;
        let chance = volley_chance(weapon, &target, DVec2::Y * body.chest().z, weapon.spread_rad() + tracking_rad);
        // Counted so, hits add up to the chance of not getting through.
        -libm::log(1.0 - chance.min(0.95))
    };
    hits(0.25).midpoint(hits(0.75))
}

struct Watcher {
    viewshed: Arc<Viewshed>,
    rates: Arc<Rates>,
    chance: f32,
}

impl Watcher {
    /// Running, and crouching.
    fn hazard(&self, feet: DVec3, screens: &Screens) -> Vec2 {
        let eye = self.viewshed.eye();
        let [left, right] = self.viewshed.sees(feet, SHOULDER_M, HEIGHTS_M, screens);
        let [left, right] = [SHARES[left as usize % 16], SHARES[right as usize % 16]];
        let shares = [usize::from(left[0] + right[0]), usize::from(left[1] + right[1])];
        if shares == [0; 2] {
            return Vec2::ZERO;
        }
        let step = (eye.distance(feet + DVec3::Z) as f32 / SIGHT_RANGE_M as f32).sqrt() * RANGES as f32;
        let at = |step: usize| Vec2::new(self.rates.0[0][step][shares[0]], self.rates.0[1][step][shares[1]]);
        if step < RANGES as f32 {
            at(step as usize).lerp(at(step as usize + 1), step - step as usize as f32) * self.chance
        } else {
            Vec2::ZERO
        }
    }
}

/// How exposed each place is to a set of enemies.
pub struct Exposure<'a> {
    screens: Screens<'a>,
    watchers: Vec<Watcher>,
}

impl<'a> Risk<'a> {
    /// Works out what each enemy sees, after which asking about a place is cheap.
    pub fn exposure(&self) -> Exposure<'a> {
        let (mut known, mut watchers) = (Vec::<(&Weapon, Arc<Rates>)>::new(), Vec::new());
        let screens = self.screens();
        for (weapon, places) in self.enemies() {
            let shared = known.iter().find(|(other, _)| *other == weapon).map(|(_, rates)| rates.clone());
            let rates = shared.unwrap_or_else(|| Arc::new(Rates::of(weapon)));
            watchers.extend(places.iter().map(|&(feet, chance)| Watcher {
                viewshed: screens.visibility.viewshed(&self.stage.level, self.eye_of(feet)),
                rates: rates.clone(),
                chance: chance as f32,
            }));
            known.push((weapon, rates));
        }
        Exposure { screens, watchers }
    }

    /// The hazard at the middle of each cell of a square grid, on every floor of the ground.
    pub(crate) fn exposure_map(&self, cell_m: f64) -> Vec<(DVec3, Hazard)> {
        let (nav, exposure, mut cells) = (&self.stage.nav, self.exposure(), Vec::new());
        let firm: Vec<_> =
            self.ground.iter().flat_map(|ground| ground.holes_since(0)).filter(|it| it.is_firm).collect();
        for (id, area) in nav.ground().map(|id| (id, nav.area(id))) {
            let (min, max) = area.outline.extent();
            let (first, last) = ((min / cell_m).floor().as_i64vec2(), (max / cell_m).floor().as_i64vec2());
            let slots =
                (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| DVec2::new(x as f64, y as f64)));
            // The nudge gives a point on a border to just one of the two areas.
            let within = slots
                .map(|slot| (slot + 0.5) * cell_m)
                .filter(|&point| area.outline.contains(point + DVec2::new(1e-7, 3e-8)));
            let free = within.map(|point| area.floor.lift(point)).filter(|&feet| !firm.iter().any(|it| it.holds(feet)));
            cells.extend(free.map(|feet| (feet, exposure.on(id, feet))));
        }
        cells
    }
}

impl Exposure<'_> {
    /// The hazard with the feet at a point.
    pub fn at(&self, feet: DVec3) -> Hazard {
        self.from(self.watchers.iter(), feet)
    }

    /// The same, sooner, where the point's area is known.
    pub(crate) fn on(&self, area: AreaId, feet: DVec3) -> Hazard {
        self.from(self.watchers.iter().filter(|watcher| watcher.viewshed.may_see(area)), feet)
    }

    /// Whether no enemy sees any of it.
    pub(crate) fn is_hidden(&self, area: AreaId) -> bool {
        !self.watchers.iter().any(|watcher| watcher.viewshed.may_see(area))
    }

    fn from<'a>(&self, watchers: impl Iterator<Item = &'a Watcher>, feet: DVec3) -> Hazard {
        let sum: Vec2 = watchers.map(|watcher| watcher.hazard(feet, &self.screens)).sum();
        Hazard { running_per_s: sum.x.into(), crouching_per_s: sum.y.into() }
    }
}
