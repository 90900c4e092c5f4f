//! A team's occupancy map: how likely each cell of the tactical graph is to hold an enemy whom nobody has found.

use std::sync::Arc;

use defilade_nav::agent::stance::Posture;
use defilade_nav::clock::{seconds, ticks};
use defilade_nav::collision::Gaze;
use defilade_nav::mesh::{AreaId, Place};
use glam::DVec3;
use serde::Serialize;

use crate::ai::{Mind, ground_by};
use crate::combat::perception::{FORGET_S, Glimpse, LOOK_EVERY_TICKS, REACTION_S, REACTION_SPREAD};
use crate::planning::{Cell, Stage};

pub const SWEEP_EVERY_TICKS: u64 = 2 * LOOK_EVERY_TICKS;
/// A cell is searched by seeing the chest of one who would kneel in it.
pub const CHEST_M: f64 = 0.7;
const SWEPT_M: f64 = 45.0;
/// This near, in the same room, a prop or a pillar hides nobody.
const BESIDE_M: f64 = 2.0;
/// The belief in a square metre outdoors is 1 at first. These are for one indoors, and for where an enemy was lost.
const INDOORS: f32 = 3.0;
const LOST: f32 = 40.0;
/// A lost enemy's belief spreads by a cell in this time, which is a run, and by so many cells at most.
const RING_S: f64 = 0.5;
const MAX_RINGS: u32 = 12;
/// An order to clear a building does not trust what was seen of it longer ago than this.
const TRUSTED_S: f64 = 5.0;

/// What a soldier has to add to its team's map, besides what it sees.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Lead {
    /// An enemy who was here at this tick is here no longer.
    Lost(DVec3, u64),
    /// Anybody may be in this building.
    Building(u32),
    /// All that can be reached has been searched, so the enemy has moved or been missed.
    Exhausted,
}

#[derive(Debug, Clone, Copy, Default)]
struct Occupancy {
    belief: f32,
    /// Rises while the cell is in view, as awareness of a body there would. At 1 the belief is gone.
    attention: f32,
    viewed_tick: u32,
}

/// The cells to which a lost enemy could just have got.
#[derive(Debug, Clone, Serialize)]
struct Wave {
    front: Vec<u32>,
    behind: Vec<u32>,
    ring: u32,
    tick: u64,
}

#[derive(Debug, Clone, Serialize)]
pub struct OccupancyMap {
    /// A recording hashes every tick, and a city has many cells. Any change to a belief shows in `total`.
    #[serde(skip)]
    cells: Arc<Vec<Occupancy>>,
    total: f64,
    waves: Vec<Wave>,
}

pub fn building_of(stage: &Stage, area: AreaId) -> Option<u32> {
    stage.buildings().indoors(area).map(|indoors| indoors.building)
}

fn prior(stage: &Stage, cell: &Cell) -> f32 {
    cell.area_m2 * if building_of(stage, cell.place.area).is_some() { INDOORS } else { 1.0 }
}

/// What is the same for every cell of one sweep.
struct View<'a> {
    here: Place,
    eye: DVec3,
    facing: DVec3,
    gaze: Gaze<'a>,
}

/// How long the slowest regular soldier would take to notice one who kneels in a cell. `None` if the cell is not all in view.
fn time_to_notice_s(cell: &Cell, view: &View, mind: Mind) -> Option<f64> {
    let &View { here, eye, facing, ref gaze } = view;
    let (body, chest) = (mind.body, cell.place.feet + DVec3::Z * CHEST_M);
    let range_m = Some(chest.distance(eye)).filter(|&range_m| range_m < SWEPT_M)?;
    let is_underfoot = mind.range_m(cell.place.feet) < 0.7;
    let off_centre = body.eyesight.off_centre(facing, chest - eye).or(is_underfoot.then_some(0.0))?;
    let room = |place: Place| mind.world_query.stage.buildings().room(place.area);
    let is_beside = mind.range_m(cell.place.feet) < BESIDE_M && room(cell.place) == room(here);
    let is_whole = || {
        cell.corners.iter().all(|corner| gaze.sees(corner.as_dvec3() + DVec3::Z * CHEST_M))
            && mind.world_query.is_unscreened(eye, chest)
    };
    let height_m = Posture::Kneel.height_m();
    let glimpse = Glimpse { range_m, visible_share: 1.0, height_m, speed_mps: 0.0, is_firing: false, off_centre };
    (is_underfoot || gaze.sees(chest) && (is_beside || is_whole()))
        .then(|| REACTION_S * (1.0 + REACTION_SPREAD) * body.condition.slowness() * glimpse.obscurity())
}

impl OccupancyMap {
    /// An enemy may be anywhere that can be walked to from `here`.
    pub fn new(stage: &Stage, here: Place) -> Self {
        let cells = vec![Occupancy::default(); stage.tactical_graph().cells().len()];
        let mut map = Self { cells: cells.into(), total: 0.0, waves: Vec::new() };
        map.suspect_all(stage, here);
        map
    }

    fn suspect_all(&mut self, stage: &Stage, here: Place) {
        for (number, cell) in (0..).zip(stage.tactical_graph().cells()) {
            if stage.nav.are_joined(here.area, cell.place.area) {
                self.raise(number, prior(stage, cell));
            }
        }
    }

    /// The share of all belief that is in a cell.
    pub fn share(&self, cell: u32) -> f64 {
        f64::from(self.cells[cell as usize].belief) / self.total.max(1e-6)
    }

    pub fn is_unsearched(&self, cell: u32) -> bool {
        self.cells[cell as usize].belief > 0.0
    }

    fn raise(&mut self, cell: u32, belief: f32) {
        let occupancy = &mut Arc::make_mut(&mut self.cells)[cell as usize];
        self.total += f64::from((belief - occupancy.belief).max(0.0));
        (occupancy.belief, occupancy.attention) = (occupancy.belief.max(belief), 0.0);
    }

    pub fn follow(&mut self, lead: Lead, here: Place, mind: Mind) {
        let (stage, tick) = (mind.world_query.stage, mind.clock.tick);
        let graph = stage.tactical_graph();
        match lead {
            Lead::Lost(feet, tick) => {
                let start = ground_by(stage, feet).and_then(|place| graph.cell_at(place));
                self.waves.extend(start.map(|cell| Wave { front: vec![cell], behind: Vec::new(), ring: 0, tick }));
            }
            Lead::Building(building) => {
                for (number, cell) in (0..).zip(graph.cells()) {
                    let Occupancy { belief, viewed_tick, .. } = self.cells[number as usize];
                    let is_trusted = viewed_tick > 0 && tick < u64::from(viewed_tick) + ticks(TRUSTED_S);
                    if belief == 0.0 && !is_trusted && building_of(stage, cell.place.area) == Some(building) {
                        self.raise(number, prior(stage, cell));
                    }
                }
            }
            Lead::Exhausted => self.suspect_all(stage, here),
        }
    }

    /// Moves each lost enemy's belief on to where it could be by now, except where the team has looked since.
    pub fn spread(&mut self, stage: &Stage, tick: u64) {
        let (graph, mut waves) = (stage.tactical_graph(), std::mem::take(&mut self.waves));
        for wave in &mut waves {
            while wave.ring < MAX_RINGS && wave.tick <= tick {
                for &cell in &wave.front {
                    if u64::from(self.cells[cell as usize].viewed_tick) <= wave.tick {
                        self.raise(cell, graph.cell(cell).area_m2 * LOST / (1 + wave.ring) as f32);
                    }
                }
                wave.behind.extend(&wave.front);
                let next = wave.front.iter().flat_map(|&cell| graph.links(cell));
                let mut next: Vec<u32> = next.copied().filter(|cell| !wave.behind.contains(cell)).collect();
                next.sort_unstable();
                next.dedup();
                (wave.front, wave.ring, wave.tick) = (next, wave.ring + 1, wave.tick + ticks(RING_S));
            }
        }
        waves.retain(|wave| wave.ring < MAX_RINGS);
        self.waves = waves;
    }

    /// Clears the cells that a soldier has had in view for long enough. Call it every [`SWEEP_EVERY_TICKS`].
    pub fn sweep(&mut self, here: Place, mind: Mind) {
        let (graph, tick) = (mind.world_query.stage.tactical_graph(), mind.clock.tick);
        let (eye, cells) = (mind.body.eye(), Arc::make_mut(&mut self.cells));
        let view = View { here, eye, facing: mind.body.aim.direction(), gaze: mind.world_query.space().gaze(eye) };
        for number in graph.around(here.feet, SWEPT_M) {
            let occupancy = &mut cells[number as usize];
            if occupancy.belief > 0.0
                && let Some(notice_s) = time_to_notice_s(graph.cell(number), &view, mind)
            {
                // Two who look at once notice no sooner than one.
                let since_s = seconds(tick - u64::from(occupancy.viewed_tick));
                let viewed_s = since_s.min(seconds(SWEEP_EVERY_TICKS));
                let kept = (f64::from(occupancy.attention) - (since_s - viewed_s) / FORGET_S).max(0.0);
                (occupancy.attention, occupancy.viewed_tick) = ((kept + viewed_s / notice_s) as f32, tick as u32);
                if occupancy.attention >= 1.0 {
                    self.total -= f64::from(std::mem::take(&mut occupancy.belief));
                }
            }
        }
    }
}
