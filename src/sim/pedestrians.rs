//! Moves civilians. They keep to the surface of the areas, which no solid reaches into, and so need no box traces.

use bevy::ecs::prelude::*;
use glam::{DVec2, DVec3};
use serde::Serialize;
use smallvec::SmallVec;

use super::{Body, BodyId, Command, Movers, Phase, Recruit, Roster, Simulation, Team, Terrain, Throng};
use crate::geometry::SKIN_M;
use crate::nav::{Gateway, NavMesh, Place};
use crate::soldier::TICK_S;
use crate::soldier::aim::Aim;
use crate::soldier::body::ELBOW_ROOM_M;
use crate::soldier::locomotion::closes_in;

const SPEED_UP_MPS2: f64 = 10.0;
const TURN_RAD_PER_S: f64 = 6.0;

/// Marks a civilian, and tells where on the pavement it is.
#[derive(Component, Debug, Clone, Serialize)]
pub struct Pedestrian(pub Place);

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_component::<Pedestrian>();
    simulation.add_systems(Phase::Move, walk.after(super::movement::move_bodies).before(super::movers::operate));
}

impl Simulation {
    /// The simulation must [heed the pavement](Self::heed_ground), and `place` be free on it.
    pub(crate) fn add_civilian(&mut self, name: &str, place: Place, yaw_rad: f64, brain: impl Bundle) -> BodyId {
        let recruit = Recruit { name: name.into(), yaw_rad, ..Recruit::new(Team::CIVILIAN, place.feet) };
        self.add_body(recruit, (Pedestrian(place), brain)).0
    }
}

impl Pedestrian {
    pub(super) fn move_to(&mut self, place: Place, body: &mut Body) {
        (self.0, body.motion.feet) = (place, place.feet + DVec3::Z * 2.0 * SKIN_M);
    }
}

/// Where a step ends, going along the walls and the people that it meets.
fn step(nav: &NavMesh, from: Place, mut way: DVec2, others: &[DVec2], movers: &Movers) -> Place {
    let here = from.feet.truncate();
    for &other in others.iter().chain(others) {
        if closes_in(here, here + way, other) {
            way = way.reject_from_normalized((other - here).normalize_or_zero());
        }
    }
    let is_open =
        |seam: &Gateway| nav.area(seam.to).passage.door.is_none_or(|door| movers.states[door as usize].shift == 0.0);
    let to = nav.slide(from, way, is_open);
    if others.iter().any(|&other| closes_in(here, to.feet.truncate(), other)) { from } else { to }
}

fn walk(
    (terrain, roster, movers): (Res<Terrain>, Res<Roster>, Res<Movers>),
    mut throng: ResMut<Throng>,
    mut bodies: Query<(&BodyId, &mut Body, &mut Pedestrian, &Command)>,
) {
    let Some(pavement) = &terrain.pavement else { return };
    let mut in_order = bodies.iter_many_mut(&roster.all);
    while let Some((&id, body, mut pedestrian, command)) = in_order.fetch_next() {
        let body = body.into_inner();
        body.last_feet = body.motion.feet;
        if body.stance.height_m != command.posture.height_m() {
            body.stance.shift(command.posture, 0.0, (body.motion.feet, body.aim.yaw_rad), &terrain.space);
        }
        if command.movement == DVec2::ZERO && body.motion.velocity_mps == DVec3::ZERO {
            continue;
        }
        let top_mps = command.gait.speed_mps().min(body.stance.top_speed_mps(1.0)) * body.condition.briskness();
        let wish_mps = if body.can_act() { command.movement * top_mps } else { DVec2::ZERO };
        let way = body.motion.velocity_mps.truncate().move_towards(wish_mps, SPEED_UP_MPS2 * TICK_S) * TICK_S;
        let mut others = SmallVec::<[DVec2; 8]>::new();
        throng.visit_beside(id, body.motion.feet, ELBOW_ROOM_M + way.length(), |other| {
            others.push(other.feet.truncate())
        });
        let place = step(&pavement.nav, pedestrian.0, way, &others, &movers);
        pedestrian.move_to(place, body);
        body.motion.velocity_mps = ((body.motion.feet - body.last_feet) / TICK_S).with_z(0.0);
        throng.note_move(id, body.motion.feet);
        if command.aim.is_none() && wish_mps.length_squared() > 0.2 {
            let turn_rad = body.aim.turn_to(Aim { yaw_rad: wish_mps.to_angle(), ..body.aim });
            body.aim = body.aim.turned(turn_rad.clamp_length_max(TURN_RAD_PER_S * TICK_S));
        }
    }
}
