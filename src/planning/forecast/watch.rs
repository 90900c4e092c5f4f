//! One enemy's watch over a run: what it sees at each look, and when it would fire.

use std::f64::consts::{PI, TAU};

use defilade_nav::agent::TURN_RAD_PER_S;
use defilade_nav::agent::stance::{Posture, Stance};
use defilade_nav::clock::{TICK_S, seconds, ticks};
use defilade_nav::path::{Moment, Pacing};
use glam::{DVec2, DVec3};

use super::{Target, volley_chance};
use crate::combat::aim::{Aim, TRACKING_LAG_S, angular_speed};
use crate::combat::perception::{
    FORGET_S, Glimpse, LOOK_EVERY_TICKS, LULL_S, REACTION_S, REACTION_SPREAD, SIGHT_RANGE_M,
};
use crate::combat::silhouette::Silhouette;
use crate::combat::{Weapon, ballistics};
use crate::planning::Risk;
use crate::planning::visibility::Screens;

/// How many enemies, each with its own reaction time and first facing, stand for all.
const TEMPERAMENTS: u32 = 21;
/// Their facings go round in steps of this many, which spreads the pairs evenly (a Fibonacci lattice).
const FACING_STEP: u32 = 13;
/// Below this chance of still being unhit, the rest of the run is not worked out.
const HOPELESS: f64 = 1e-4;

/// A look at which some of the body is in view.
struct Sighting {
    tick: u64,
    obscurity: f64,
    point: DVec3,
    aim: Aim,
    is_whole: bool,
    /// For a shot early and late in the time until the next look, once that has been asked.
    chances: [Option<f64>; 2],
}

struct Watch<'a> {
    screens: Screens<'a>,
    eye: DVec3,
    weapon: &'a Weapon,
    moments: &'a [Moment],
    sightings: Vec<Sighting>,
    cover: Option<usize>,
}

fn silhouette(moment: &Moment, feet: DVec3) -> Silhouette {
    Silhouette::new(&Stance { height_m: moment.height_m, ..Stance::of(Posture::Stand) }, feet, 0.0)
}

impl Watch<'_> {
    fn look(&mut self, tick: u64, suspect: &mut Option<usize>) -> Option<Sighting> {
        let moment = &self.moments[tick as usize];
        self.screens.time_s = seconds(tick);
        let range_m = self.eye.distance(moment.feet + DVec3::Z * 0.7 * moment.height_m);
        let marks = silhouette(moment, moment.feet).marks(self.eye).into_iter();
        let mut seen =
            marks.filter(|&(point, _)| range_m <= SIGHT_RANGE_M && self.screens.sees(self.eye, point, suspect));
        let (point, share) = seen.next()?;
        let glimpse = Glimpse {
            range_m,
            visible_share: seen.fold(share, |sum, (_, share)| sum + share).min(1.0),
            height_m: moment.height_m,
            speed_mps: moment.velocity_mps.length(),
            is_firing: false,
            off_centre: 0.0,
        };
        let (obscurity, is_whole) = (glimpse.obscurity(), glimpse.visible_share > 0.99);
        Some(Sighting { tick, obscurity, point, aim: Aim::along(point - self.eye), is_whole, chances: [None; 2] })
    }

    /// The chance of a shot that is aimed by a sighting, `late_ticks` after it.
    fn work_out_shot(&mut self, index: usize, late_ticks: u64) -> f64 {
        let Sighting { tick, point, is_whole, .. } = self.sightings[index];
        let velocity_mps = self.moments[tick as usize].velocity_mps;
        let lead_ticks = late_ticks + ticks(ballistics::flight_s(self.weapon, self.eye.distance(point)));
        let Some(struck) = self.moments.get((tick + lead_ticks) as usize) else { return 0.0 };
        self.screens.time_s = seconds(tick + lead_ticks);
        // The shooter expects the body to keep its velocity; it goes where its route does.
        let (way, range_m) = (point + velocity_mps * seconds(lead_ticks) - self.eye).normalize_and_length();
        let to_body = (struck.feet - self.eye).truncate();
        let (ahead, across) = (to_body.normalize_or(DVec2::X), to_body.normalize_or(DVec2::X).perp());
        let passes = self.eye + way * (to_body.length() / way.truncate().dot(ahead).max(0.05)) - struck.feet;

        let slabs = silhouette(struck, DVec3::ZERO).slabs();
        let stays_whole = self.sightings.get(index + 1).is_some_and(|next| {
            next.is_whole && next.tick == tick + LOOK_EVERY_TICKS && lead_ticks <= 2 * LOOK_EVERY_TICKS
        });
        let mut is_reached = |offset: DVec3| {
            self.screens.lets_through(self.eye, struck.feet + offset, self.weapon.penetration_m, &mut self.cover)
        };
        let is_open = if is_whole && stays_whole && is_reached(DVec3::Z * slabs[1].bottom_m) {
            [[true; 3]; 4]
        } else {
            slabs.map(|slab| {
                let middle_m = slab.bottom_m.midpoint(slab.top_m);
                [-1.0, 0.0, 1.0].map(|side| is_reached((across * side * slab.radius_m * 2.0 / 3.0).extend(middle_m)))
            })
        };
        let spread_rad = self.weapon.spread_rad() + TRACKING_LAG_S * angular_speed(point - self.eye, velocity_mps);
        let aimed_at = DVec2::new(passes.truncate().dot(across), passes.z);
        volley_chance(self.weapon, &Target { slabs, is_open, range_m, steepness: way.z }, aimed_at, spread_rad)
    }

    fn shot(&mut self, index: usize, tick: u64) -> f64 {
        let half = (2 * (tick - self.sightings[index].tick) / LOOK_EVERY_TICKS) as usize;
        self.sightings[index].chances[half].unwrap_or_else(|| {
            let chance = self.work_out_shot(index, 1 + half as u64 * LOOK_EVERY_TICKS / 2);
            *self.sightings[index].chances[half].insert(chance)
        })
    }

    /// The chance of getting past an enemy of this reaction time who starts with this aim.
    fn survival(&mut self, reaction_s: f64, mut aim: Aim) -> f64 {
        let (weapon, turn_rad) = (self.weapon, TURN_RAD_PER_S * TICK_S);
        let (mut awareness, mut unhit, mut loaded) = (0.0, 1.0, weapon.magazine);
        let (mut looked_tick, mut noticed_tick, mut ready_tick) = (0, 0, 0);
        for index in 0..self.sightings.len() {
            let Sighting { tick, obscurity, aim: wanted, .. } = self.sightings[index];
            let unseen_s = seconds(tick.saturating_sub(looked_tick + LOOK_EVERY_TICKS));
            awareness = f64::max(awareness - unseen_s / FORGET_S, 0.0);
            awareness = (awareness + seconds(LOOK_EVERY_TICKS) / (reaction_s * obscurity)).min(1.0);
            looked_tick = tick;
            if awareness < 1.0 {
                continue;
            }
            if tick > noticed_tick + ticks(LULL_S) && 3 * loaded < weapon.magazine {
                (loaded, ready_tick) = (weapon.magazine, noticed_tick + ticks(LULL_S + weapon.reload_s));
            }
            noticed_tick = tick;
            let turn = aim.turn_to(wanted);
            aim = aim.turned(turn.clamp_length_max(turn_rad * LOOK_EVERY_TICKS as f64));
            ready_tick = ready_tick.max(tick + (turn.length() / turn_rad) as u64);
            while ready_tick < tick + LOOK_EVERY_TICKS {
                unhit *= 1.0 - self.shot(index, ready_tick);
                loaded = loaded.saturating_sub(weapon.shots_a_pull());
                let reload_ticks = if loaded == 0 { ticks(weapon.reload_s) + 2 } else { 0 };
                ready_tick += weapon.pull_ticks().max(reload_ticks);
                loaded = if loaded == 0 { weapon.magazine } else { loaded };
            }
            if unhit < HOPELESS {
                break;
            }
        }
        unhit
    }
}

/// `enemy` counts from 0. Enemies look in turn, as they do when they join a match after the runner.
pub fn hit_probability(
    risk: &Risk,
    enemy: usize,
    eye: DVec3,
    weapon: &Weapon,
    Pacing { moments, doors }: &Pacing,
) -> f64 {
    let mut watch = Watch {
        screens: Screens { passing: Some(doors), ..risk.screens() },
        eye,
        weapon,
        moments,
        sightings: Vec::new(),
        cover: None,
    };
    let first_tick = LOOK_EVERY_TICKS - 1 - enemy as u64 % LOOK_EVERY_TICKS;
    let mut suspect = None;
    for tick in (first_tick..moments.len() as u64).step_by(LOOK_EVERY_TICKS as usize) {
        let sighting = watch.look(tick, &mut suspect);
        watch.sightings.extend(sighting);
    }
    let share = |step: u32| (f64::from(step % TEMPERAMENTS) + 0.5) / f64::from(TEMPERAMENTS);
    let survivals = (0..TEMPERAMENTS).map(|step| {
        let reaction_s = REACTION_S * (1.0 + REACTION_SPREAD * (2.0 * share(step) - 1.0));
        watch.survival(reaction_s, Aim { yaw_rad: TAU * share(step * FACING_STEP) - PI, pitch_rad: 0.0 })
    });
    1.0 - survivals.sum::<f64>() / f64::from(TEMPERAMENTS)
}
