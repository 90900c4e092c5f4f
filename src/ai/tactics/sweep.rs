//! Going from one unsearched cell of the occupancy map to the next: the likeliest and nearest, away from friends.

use defilade_nav::agent::stance::Posture;
use defilade_nav::math::square;
use defilade_nav::mesh::Place;
use glam::DVec3;
use serde::Serialize;

use crate::ai::{Intent, Knowledge, OccupancyMap, ground_by};
use crate::planning::{Cell, chest};

/// Cells are weighed up to this much further off than the nearest unsearched one outdoors, and than the nearest indoors.
const WEIGHED_M: f64 = 20.0;
const WAY_OUT_M: f64 = 50.0;
/// Open ground is searched this many times as fast as rooms are, and so a second spent there is likelier to find somebody.
const OUTDOOR_PACE: f64 = 8.0;
/// What it costs to set out at all, so that the very nearest scrap of ground does not always win.
const SETTING_OUT_M: f64 = 8.0;
/// What a quarter turn costs, and the distance from a friend or its goal within which a cell is worth less.
const TURNING_M: f64 = 3.0;
const APART_M: f64 = 20.0;
/// A cell that stays unsearched from this near, in the same room and with no wall between, for this long has something standing on it.
const BESIDE_M: f64 = 3.0;
const BESIDE_S: f64 = 6.0;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Sweep {
    /// With its cell.
    goal: Option<(Place, u32)>,
    beside_tick: Option<u64>,
    /// The cells that it has given up.
    skipped: Vec<u32>,
    /// Whether it found no way to one of them.
    pub was_cut_off: bool,
}

impl Sweep {
    pub fn claim(&self) -> Option<DVec3> {
        self.goal.map(|(place, _)| place.feet)
    }

    fn choose(&self, map: &OccupancyMap, knowledge: &Knowledge, is_wanted: impl Fn(&Cell) -> bool) -> Option<u32> {
        let (stage, here) = (knowledge.stage(), knowledge.here);
        let graph = stage.tactical_graph();
        let start = graph.cell_at(here).or_else(|| graph.cell_at(ground_by(stage, here.feet)?))?;
        let is_open = |&(number, _): &(u32, f64)| {
            let cell = graph.cell(number);
            map.is_unsearched(number)
                && is_wanted(cell)
                && stage.nav.reaches(cell.place.area, graph.cell(start).place.area)
                && !self.skipped.contains(&number)
        };
        let is_outdoors = |number: u32| stage.building_of(graph.cell(number).place.area).is_none();
        let horizon_m = std::cell::Cell::new(f64::MAX);
        let outwards = graph.outwards(start).take_while(|&(_, length_m)| length_m < horizon_m.get());
        let weighed = outwards.filter(is_open).inspect(|&(number, length_m)| {
            horizon_m.update(|old_m| old_m.min(length_m + if is_outdoors(number) { WEIGHED_M } else { WAY_OUT_M }));
        });
        let facing = knowledge.mind.body.aim.direction();
        let merit = |(number, length_m): (u32, f64)| {
            let feet = graph.cell(number).place.feet;
            let share: f64 = graph.links(number).iter().chain([&number]).map(|&cell| map.share(cell)).sum();
            let pace = if is_outdoors(number) { OUTDOOR_PACE } else { 1.0 };
            let turning_m = TURNING_M * (1.0 - facing.dot((feet - here.feet).normalize_or_zero()));
            let apart = square(((knowledge.room_m(feet) + 1.0) / APART_M).min(1.0));
            (number, share * pace * apart / (length_m + turning_m + SETTING_OUT_M))
        };
        weighed.map(merit).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(number, _)| number)
    }

    /// `None` once no wanted cell is left that it can get to.
    pub fn act(
        &mut self,
        map: &OccupancyMap,
        knowledge: &Knowledge,
        is_wanted: impl Fn(&Cell) -> bool,
    ) -> Option<Intent> {
        let graph = knowledge.stage().tactical_graph();
        if let Some((place, number)) = self.goal.filter(|_| knowledge.is_looking()) {
            let room = |place: Place| knowledge.stage().buildings().room(place.area);
            let is_beside = knowledge.mind.range_m(place.feet) < BESIDE_M
                && room(place) == room(knowledge.here)
                && knowledge.stage().has_line_of_sight(knowledge.mind.body.eye(), chest(place.feet, Posture::Kneel));
            self.beside_tick = is_beside.then(|| self.beside_tick.unwrap_or(knowledge.tick()));
            if knowledge.is_cut_off || self.beside_tick.is_some_and(|tick| knowledge.since_s(tick) > BESIDE_S) {
                self.skipped.push(number);
                self.was_cut_off |= !is_beside;
            }
            self.goal.take_if(|_| !map.is_unsearched(number) || self.skipped.last() == Some(&number));
        }
        if self.goal.is_none() {
            let number = self.choose(map, knowledge, is_wanted)?;
            (self.goal, self.beside_tick) = (Some((graph.cell(number).place, number)), None);
        }
        let (place, number) = self.goal?;
        // From this near it may not have all of the cell in view at once, so it stops and looks at each corner in turn.
        let corner = self
            .beside_tick
            .and_then(|_| map.next_corner(number, knowledge.tick()))
            .map(|it| graph.cell(number).corners[it]);
        let chest = chest(corner.map_or(place.feet, |corner| corner.as_dvec3()), Posture::Kneel);
        let look = Some(chest).filter(|&chest| knowledge.has_line_of_sight(knowledge.mind.body.eye(), chest));
        if corner.is_some() && look.is_some() {
            return Some(Intent { look, ..Intent::default() });
        }
        Some(Intent { look, opens_corners: true, avoids_enemies: true, halts_to_fire: true, ..Intent::going(place) })
    }
}
