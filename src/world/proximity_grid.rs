//! Where the living are, indexed by place. It is made anew each tick, and is no part of the state.

use bevy::ecs::prelude::*;
use glam::{DVec2, DVec3, IVec2};

use super::{Body, BodyId, Pedestrian, Phase, Roster, Simulation, Team};

const CELL_M: f64 = 2.0;
/// Nobody on foot gets further from its cell within a tick.
const DRIFT_M: f64 = 0.15;

#[derive(Debug, Clone, Copy)]
pub struct Person {
    pub feet: DVec3,
    pub velocity_mps: DVec2,
    pub id: BodyId,
    pub team: Team,
}

/// The cells form a square that wraps round, so its size depends on the people and not on the map.
#[derive(Resource, Default)]
pub struct ProximityGrid {
    /// By cell, and within one by id. Cell `i` has those from `starts[i]` up to `starts[i + 1]`.
    people: Vec<Person>,
    starts: Vec<u32>,
    side: i32,
    /// For each body, its place in `people`.
    slots: Vec<u32>,
    unsorted: Vec<(u32, Person)>,
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.world.init_resource::<ProximityGrid>();
    simulation.add_systems(Phase::Sense, gather.after(super::obstacles::reshape).before(super::senses::look));
}

fn cell_of(point: DVec2) -> IVec2 {
    // The offset makes the cast round down, which is quicker than `floor`.
    (point / CELL_M + 1e8).as_ivec2()
}

fn gather(
    roster: Res<Roster>,
    bodies: Query<(&BodyId, &Body)>,
    civilians: Query<(&BodyId, &Pedestrian)>,
    mut proximity: ResMut<ProximityGrid>,
) {
    let ProximityGrid { people, starts, side, slots, unsorted } = &mut *proximity;
    *side = ((2 * roster.all.len()).isqrt() + 1).next_power_of_two() as i32;
    starts.clear();
    starts.resize((*side * *side + 1) as usize, 0);
    unsorted.clear();
    let soldiers = bodies.iter_many(&roster.soldiers).filter(|(_, body)| body.is_alive()).map(|(&id, body)| Person {
        feet: body.motion.feet,
        velocity_mps: body.motion.velocity_mps.truncate(),
        id,
        team: body.team,
    });
    let civilians = civilians.iter_many(&roster.all).filter_map(|(&id, civilian)| {
        Some(Person { feet: civilian.feet(), velocity_mps: civilian.velocity_mps?, id, team: Team::CIVILIAN })
    });
    for person in soldiers.chain(civilians) {
        let cell = cell_of(person.feet.truncate()) & (*side - 1);
        let cell = (cell.y * *side + cell.x) as u32;
        starts[cell as usize] += 1;
        unsorted.push((cell, person));
    }
    (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
    people.clear();
    people.extend(unsorted.iter().map(|(_, person)| *person));
    slots.clear();
    slots.resize(roster.all.len(), u32::MAX);
    for &(cell, person) in unsorted.iter().rev() {
        starts[cell as usize] -= 1;
        (people[starts[cell as usize] as usize], slots[person.id.index()]) = (person, starts[cell as usize]);
    }
}

impl ProximityGrid {
    /// Calls `visit` with each person within a distance of a point in plan, on any storey.
    #[inline]
    pub fn visit_near(&self, centre: DVec3, radius_m: f64, mut visit: impl FnMut(&Person)) {
        let (centre, last) = (centre.truncate(), self.side - 1);
        let low = cell_of(centre - radius_m - DRIFT_M);
        let count = (cell_of(centre + radius_m + DRIFT_M) - low + 1).min(IVec2::splat(self.side));
        let first = low.x & last;
        let spans = [first..(first + count.x).min(self.side), 0..(first + count.x - self.side).max(0)];
        for row in (low.y..low.y + count.y).map(|y| (y & last) * self.side) {
            for span in spans.iter().filter(|span| span.start < span.end) {
                let [from, to] = [span.start, span.end].map(|x| self.starts[(row + x) as usize] as usize);
                let near = self.people[from..to]
                    .iter()
                    .filter(|it| it.feet.truncate().distance_squared(centre) <= radius_m * radius_m);
                near.for_each(&mut visit);
            }
        }
    }

    /// The same for those on about the same floor, other than `own`.
    #[inline]
    pub fn visit_beside(&self, own: BodyId, feet: DVec3, radius_m: f64, mut visit: impl FnMut(&Person)) {
        const FLOOR_M: f64 = 1.6;
        self.visit_near(feet, radius_m, |person| {
            if person.id != own && (person.feet.z - feet.z).abs() < FLOOR_M {
                visit(person)
            }
        });
    }

    /// `None` for the dead.
    pub fn person(&self, id: BodyId) -> Option<&Person> {
        self.people.get(*self.slots.get(id.index())? as usize)
    }

    pub(super) fn note_move(&mut self, id: BodyId, feet: DVec3) {
        if let Some(person) = self.slots.get(id.index()).and_then(|&slot| self.people.get_mut(slot as usize)) {
            person.feet = feet;
        }
    }
}
