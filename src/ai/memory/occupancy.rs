//! A team's occupancy map: how likely each cell of the tactical graph is to hold an enemy whom nobody has found.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use defilade_nav::agent::body::RUN_MPS;
use defilade_nav::agent::stance::Posture;
use defilade_nav::clock::{seconds, ticks};
use defilade_nav::collision::Gaze;
use defilade_nav::math::square;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::ai::{Mind, ground_by};
use crate::combat::perception::{FORGET_S, Glimpse, LOOK_EVERY_TICKS, REACTION_S, REACTION_SPREAD};
use crate::planning::{self, Cell, Stage, TacticalGraph};

pub const SURVEY_EVERY_TICKS: u64 = 2 * LOOK_EVERY_TICKS;
/// Within this, a step changes what is in view too much for the baked sight to be trusted.
const EXACT_M: f64 = 5.0;
/// Cells beyond that take seconds to search, and are looked at less often.
const FAR_EVERY_TICKS: u64 = 3 * SURVEY_EVERY_TICKS;
/// This near, in the same room, a prop or a pillar hides nobody.
const BESIDE_M: f64 = 2.0;
/// This near, somebody at the middle of a cell, or at a corner, is noticed even outside the field of view.
const UNDERFOOT_M: f64 = 0.7;
const ARMS_REACH_M: f64 = 0.9;
/// The belief in a square metre outdoors is 1 at first. These are for one indoors, for one that overlooks where a friend
/// fell, and for where an enemy was lost or sensed.
const INDOORS: f32 = 3.0;
const OVERLOOKING: f32 = 10.0;
const LOST: f32 = 40.0;
/// A lost enemy's belief spreads at a run, for this far, and halves over the next distance.
const SPREAD_M: f64 = 26.0;
const HALVING_M: f64 = 2.2;
/// An enemy who is put out of the fight accounts for what was sensed within this.
const ACCOUNTED_M: f64 = 10.0;
/// An order to clear a building does not trust what was seen of it longer ago than this.
const TRUSTED_S: f64 = 5.0;

/// What a soldier has to add to its team's map, besides what it sees.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Lead {
    /// An enemy who was here at this tick, or was said to be, is here no longer.
    Lost(DVec3, u64),
    /// A sound or a wound has come from within about this distance of a point.
    Sensed(DVec3, f64),
    /// An enemy was put out of the fight here, which accounts for what was sensed nearby.
    Downed(DVec3),
    /// A friend was killed here by nobody known, who must have had the place in view.
    Fell(Place),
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

/// A cell that a lost enemy could get to, and when.
#[derive(Debug, Clone, Copy)]
struct Arrival {
    tick: u64,
    cell: u32,
    belief: f32,
}

#[derive(Debug, Clone, Default)]
struct Beliefs {
    cells: Vec<Occupancy>,
    /// The bit string of the cells that hold any belief.
    unsearched: Vec<u32>,
    /// The latest first.
    arrivals: Vec<Arrival>,
    /// The attention that each corner has had, of the cells in ordered buildings.
    corners: BTreeMap<u32, [f32; 4]>,
}

#[derive(Debug, Clone, Serialize)]
pub struct OccupancyMap {
    /// A recording hashes every tick, and a city has many cells, so `digest` stands for them.
    #[serde(skip)]
    beliefs: Arc<Beliefs>,
    digest: u64,
    total: f64,
    /// The buildings that it has been ordered to clear. A search may miss somebody and try again, but these may not.
    ordered: Vec<u32>,
}

fn within(graph: &TacticalGraph, point: DVec3, range_m: f64) -> impl Iterator<Item = u32> {
    graph.around(point, range_m).filter(move |&number| graph.cell(number).place.feet.distance(point) < range_m)
}

fn prior(stage: &Stage, cell: &Cell) -> f32 {
    cell.area_m2 * if stage.building_of(cell.place.area).is_some() { INDOORS } else { 1.0 }
}

impl Lead {
    /// Whether it calls for a search. The others only correct a map that the team already has.
    pub fn starts_a_search(self) -> bool {
        !matches!(self, Self::Sensed(..) | Self::Downed(_))
    }
}

/// What is the same for every cell of one survey.
struct View<'a> {
    here: Place,
    eye: DVec3,
    facing: DVec3,
    gaze: Gaze<'a>,
}

impl View<'_> {
    /// How long the slowest regular soldier would take to notice one who kneels at `feet`. `None` outside the field of view.
    fn time_to_notice_s(&self, feet: DVec3, felt_m: f64, mind: Mind) -> Option<f64> {
        let (body, offset) = (mind.body, planning::chest(feet, Posture::Kneel) - self.eye);
        let off_centre =
            body.eyesight.off_centre(self.facing, offset).or((mind.range_m(feet) < felt_m).then_some(0.0))?;
        let (range_m, height_m) = (offset.length(), Posture::Kneel.height_m());
        let glimpse = Glimpse { range_m, visible_share: 1.0, height_m, speed_mps: 0.0, is_firing: false, off_centre };
        Some(REACTION_S * (1.0 + REACTION_SPREAD) * body.condition.slowness() * glimpse.obscurity())
    }

    /// Whether nothing hides any of a cell.
    fn is_open(&self, cell: &Cell, mind: Mind) -> bool {
        let (chest, range_m) = (planning::chest(cell.place.feet, Posture::Kneel), mind.range_m(cell.place.feet));
        let room = |place: Place| mind.world_query.stage.buildings().room(place.area);
        let is_beside = range_m < BESIDE_M && room(cell.place) == room(self.here);
        let is_whole = || {
            cell.corners.iter().all(|corner| self.gaze.sees(planning::chest(corner.as_dvec3(), Posture::Kneel)))
                && mind.world_query.is_unscreened(self.eye, chest)
        };
        range_m < UNDERFOOT_M || self.gaze.sees(chest) && (is_beside || is_whole())
    }
}

impl OccupancyMap {
    /// An enemy may be anywhere that can be walked to from `here`, and is likeliest about where one is said to start.
    pub fn new(here: Place, rumours: &[Place], mind: Mind) -> Self {
        let stage = mind.world_query.stage;
        let count = stage.tactical_graph().cells().len();
        let beliefs = Beliefs {
            cells: vec![Occupancy::default(); count],
            unsearched: vec![0; count.div_ceil(u32::BITS as usize)],
            ..Beliefs::default()
        };
        let mut map = Self { beliefs: beliefs.into(), digest: 0, total: 0.0, ordered: Vec::new() };
        map.suspect_all(stage, here);
        rumours.iter().for_each(|start| map.follow(Lead::Lost(start.feet, 0), here, mind));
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
        f64::from(self.get(cell).belief) / self.total.max(1e-6)
    }

    pub fn is_unsearched(&self, cell: u32) -> bool {
        self.get(cell).belief > 0.0
    }

    /// The corner to look at next, of a cell that is searched corner by corner, while nothing hides any of it.
    pub fn next_corner(&self, cell: u32, tick: u64) -> Option<usize> {
        let is_in_view = tick <= u64::from(self.get(cell).viewed_tick) + 2 * SURVEY_EVERY_TICKS;
        self.beliefs.corners.get(&cell).filter(|_| is_in_view)?.iter().position(|&attention| attention < 1.0)
    }

    /// The unsearched cells that are in view of a place, by the baked sight.
    pub fn in_view<'a>(&'a self, stage: &'a Stage, place: Place) -> impl Iterator<Item = u32> + 'a {
        stage.seen_from(place, Posture::Kneel).into_iter().flat_map(|row| row.among(&self.beliefs.unsearched))
    }

    fn get(&self, cell: u32) -> Occupancy {
        self.beliefs.cells[cell as usize]
    }

    fn set(&mut self, cell: u32, new: Occupancy) {
        let Beliefs { cells, unsearched, .. } = Arc::make_mut(&mut self.beliefs);
        self.total += f64::from(new.belief) - f64::from(std::mem::replace(&mut cells[cell as usize], new).belief);
        let (word, bit) = (&mut unsearched[(cell / u32::BITS) as usize], cell % u32::BITS);
        *word = *word & !(1 << bit) | u32::from(new.belief > 0.0) << bit;
        let words = [cell, new.belief.to_bits(), new.attention.to_bits()].map(u32::to_le_bytes);
        self.digest = xxh3_64_with_seed(words.as_flattened(), self.digest);
    }

    fn raise(&mut self, cell: u32, belief: f32) {
        let old = self.get(cell);
        Arc::make_mut(&mut self.beliefs).corners.remove(&cell);
        self.set(cell, Occupancy { belief: old.belief.max(belief), attention: 0.0, ..old });
    }

    pub fn follow(&mut self, lead: Lead, here: Place, mind: Mind) {
        let (stage, tick) = (mind.world_query.stage, mind.clock.tick);
        let graph = stage.tactical_graph();
        match lead {
            Lead::Lost(feet, lost_tick) => {
                let Some(start) = ground_by(stage, feet).and_then(|place| graph.cell_at(place)) else { return };
                let reached = graph.outwards(start).take_while(|&(_, length_m)| length_m < SPREAD_M);
                let arrivals = &mut Arc::make_mut(&mut self.beliefs).arrivals;
                arrivals.extend(reached.map(|(cell, length_m)| Arrival {
                    tick: lost_tick + ticks(length_m / RUN_MPS),
                    cell,
                    belief: graph.cell(cell).area_m2 * LOST / (1.0 + length_m / HALVING_M) as f32,
                }));
                arrivals.sort_by_key(|arrival| Reverse(arrival.tick));
            }
            Lead::Sensed(point, error_m) => {
                for number in within(graph, point, (2.0 * error_m).max(BESIDE_M)) {
                    let cell = graph.cell(number);
                    if stage.nav.are_joined(here.area, cell.place.area) {
                        let misfit = cell.place.feet.distance(point) / (1.0 + error_m);
                        self.raise(number, cell.area_m2 * LOST / (1.0 + square(misfit)) as f32);
                    }
                }
            }
            Lead::Downed(feet) => {
                for number in within(graph, feet, ACCOUNTED_M) {
                    let old = self.get(number);
                    self.set(number, Occupancy { belief: old.belief.min(prior(stage, graph.cell(number))), ..old });
                }
            }
            Lead::Fell(place) => {
                for cell in stage.seen_from(place, Posture::Stand).into_iter().flat_map(planning::CellSet::iter) {
                    if stage.nav.are_joined(here.area, graph.cell(cell).place.area) {
                        self.raise(cell, graph.cell(cell).area_m2 * OVERLOOKING);
                    }
                }
            }
            Lead::Building(building) => {
                let was_ordered = self.ordered.contains(&building);
                self.ordered.extend((!was_ordered).then_some(building));
                for (number, cell) in (0..).zip(graph.cells()) {
                    let Occupancy { belief, viewed_tick, .. } = self.get(number);
                    let is_trusted = was_ordered && viewed_tick > 0 && tick < u64::from(viewed_tick) + ticks(TRUSTED_S);
                    if belief == 0.0 && !is_trusted && stage.building_of(cell.place.area) == Some(building) {
                        self.raise(number, prior(stage, cell));
                    }
                }
            }
            Lead::Exhausted => self.suspect_all(stage, here),
        }
    }

    /// Moves each lost enemy's belief on to where it could be by now, except where the team has looked since.
    pub fn spread(&mut self, tick: u64) {
        while let Some(&arrival) = self.beliefs.arrivals.last().filter(|arrival| arrival.tick <= tick) {
            Arc::make_mut(&mut self.beliefs).arrivals.pop();
            if u64::from(self.get(arrival.cell).viewed_tick) <= arrival.tick {
                self.raise(arrival.cell, arrival.belief);
            }
        }
    }

    /// Clears the cells that a soldier has had in view for long enough. Call it every [`SURVEY_EVERY_TICKS`].
    ///
    /// The baked sight gives the candidates, and raycasts then allow for doors, smoke, obstacles and its exact place.
    pub fn survey(&mut self, here: Place, mind: Mind) {
        let (stage, tick, eye) = (mind.world_query.stage, mind.clock.tick, mind.body.eye());
        let graph = stage.tactical_graph();
        let view = View { here, eye, facing: mind.body.aim.direction(), gaze: mind.world_query.space().gaze(eye) };
        let near = graph.around(here.feet, EXACT_M).filter(|&number| self.is_unsearched(number));
        let looks_afar = mind.clock.is_due(mind.id, FAR_EVERY_TICKS);
        let far = looks_afar.then(|| self.in_view(stage, here)).into_iter().flatten();
        let candidates: Vec<u32> = far.chain(near).collect();
        for number in candidates {
            let (cell, Occupancy { belief, attention, viewed_tick }) = (graph.cell(number), self.get(number));
            let is_ordered = self.ordered.iter().any(|&ordered| stage.building_of(cell.place.area) == Some(ordered));
            let middle_s = view.time_to_notice_s(cell.place.feet, UNDERFOOT_M, mind);
            // Somebody at one end of a cell may be outside a view that has the middle well in it.
            let corners_s =
                is_ordered.then(|| cell.corners.map(|it| view.time_to_notice_s(it.as_dvec3(), ARMS_REACH_M, mind)));
            let is_in_view = corners_s.map_or(middle_s.is_some(), |times_s| times_s.iter().any(Option::is_some));
            if u64::from(viewed_tick) >= tick || !is_in_view || !view.is_open(cell, mind) {
                continue;
            }
            // Two who look at once notice no sooner than one.
            let since_s = seconds(tick - u64::from(viewed_tick));
            let is_near = mind.range_m(cell.place.feet) < EXACT_M;
            let look_s = since_s.min(seconds(if is_near { SURVEY_EVERY_TICKS } else { FAR_EVERY_TICKS }));
            let attended = |attention: f32, notice_s: Option<f64>| {
                let (viewed_s, gain) = notice_s.map_or((0.0, 0.0), |notice_s| (look_s, look_s / notice_s));
                ((f64::from(attention) - (since_s - viewed_s) / FORGET_S).max(0.0) + gain) as f32
            };
            let attention = if let Some(corners_s) = corners_s {
                let corners = Arc::make_mut(&mut self.beliefs).corners.entry(number).or_default();
                for (attention, notice_s) in corners.iter_mut().zip(corners_s).filter(|(it, _)| **it < 1.0) {
                    *attention = attended(*attention, notice_s);
                }
                corners.iter().copied().fold(1.0, f32::min)
            } else {
                attended(attention, middle_s)
            };
            let belief = if attention >= 1.0 { 0.0 } else { belief };
            self.set(number, Occupancy { belief, attention, viewed_tick: tick as u32 });
        }
    }
}
