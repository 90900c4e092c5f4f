//! Moves civilians. They keep to the surface of the areas, which no solid reaches into, and so need no box traces.
//!
//! Thousands of bodies do not fit a cache, so a civilian's is visited once a tick: here it also obeys its command,
//! and is passed on to the systems of health only if something ails it.

use bevy::ecs::prelude::*;
use defilade_nav::agent::body::{ELBOW_ROOM_M, SQUEEZE_M};
use defilade_nav::agent::controller::closes_in;
use defilade_nav::clock::{TICK_S, seconds};
use defilade_nav::collision::{SKIN_M, Space};
use defilade_nav::crowd::CrowdAgent;
use defilade_nav::math::square;
use defilade_nav::mesh::{Gateway, NavMesh, Place};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use serde::Serialize;
use smallvec::SmallVec;

use super::command::obey;
use super::events::Events;
use super::{Body, BodyId, BodySpec, Clock, Command, Movers, Phase, Proximity, Roster, Simulation, Team, Terrain};
use crate::combat::aim::Aim;
use crate::combat::condition::{Condition, FULL_HEALTH};

const SPEED_UP_MPS2: f64 = 10.0;
const TIRING_MPS: f64 = 2.5;
const TURN_EVERY_TICKS: u64 = 2;
const TURN_RAD_PER_S: f64 = 6.0;

/// Marks a civilian, and tells where on the pavement it is.
#[derive(Component, Debug, Clone, Serialize)]
pub struct Pedestrian {
    pub place: Place,
    /// It can go this far over level floor without leaving its area, and so need not look at that.
    leeway_m: f64,
    /// The body's, for the throng; `None` once it is dead.
    pub(super) velocity_mps: Option<DVec2>,
}

/// The civilians who are hurt, tired or running in this tick, in order.
#[derive(Resource, Default)]
pub struct Ailing(pub Vec<Entity>);

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_component::<Pedestrian>();
    simulation.world.init_resource::<Ailing>();
    simulation.add_systems(Phase::Move, walk.after(super::movement::move_bodies).before(super::movers::operate));
}

impl Simulation {
    /// The simulation must [heed the pavement](Self::heed_ground), and `place` be free on it.
    pub(crate) fn add_civilian(&mut self, name: &str, place: Place, yaw_rad: f64, brain: impl Bundle) -> BodyId {
        let body_spec = BodySpec { name: name.into(), yaw_rad, ..BodySpec::new(Team::CIVILIAN, place.feet) };
        self.add_body(body_spec, (Pedestrian { place, leeway_m: 0.0, velocity_mps: Some(DVec2::ZERO) }, brain)).0
    }
}

impl Pedestrian {
    pub(super) fn move_to(&mut self, place: Place, leeway_m: f64, body: &mut Body) {
        (self.place, self.leeway_m) = (place, leeway_m);
        body.motion.feet = self.feet();
    }

    pub(super) fn feet(&self) -> DVec3 {
        self.place.feet + DVec3::Z * 2.0 * SKIN_M
    }
}

/// Where a step ends, going along the walls and the people that it meets; and the leeway there.
fn step(
    nav: &NavMesh,
    &Pedestrian { place: from, leeway_m, .. }: &Pedestrian,
    mut way: DVec2,
    others: &[(DVec2, f64)],
    movers: &Movers,
) -> (Place, f64) {
    let here = from.feet.truncate();
    for &(other, room_m) in others.iter().chain(others) {
        if closes_in(here, here + way, other, room_m) {
            way = way.reject_from_normalized((other - here).normalize_or_zero());
        }
    }
    let is_open =
        |seam: &Gateway| nav.area(seam.to).flags.door.is_none_or(|door| movers.states[door as usize].shift == 0.0);
    let (to, left_m) = match leeway_m - way.length() {
        left_m @ 0.0.. => (Place { feet: from.feet + way.extend(0.0), ..from }, left_m),
        _ => {
            let to = nav.slide(from, way, is_open);
            (to, nav.area(to.area).leeway_m(to.feet.truncate()))
        }
    };
    let is_blocked = others.iter().any(|&(other, room_m)| closes_in(here, to.feet.truncate(), other, room_m));
    if is_blocked { (from, leeway_m) } else { (to, left_m) }
}

/// What a batch of civilians has to tell the rest of the simulation.
#[derive(Default)]
struct Reports {
    moves: Vec<(BodyId, DVec3)>,
    ailing: Vec<BodyId>,
    events: Events,
}

/// Civilians see each other where the tick found them, so they can move in any order, and on several threads.
fn walk(
    (clock, terrain, roster, movers): (Res<Clock>, Res<Terrain>, Res<Roster>, Res<Movers>),
    (mut proximity, mut ailing, mut events): (ResMut<Proximity>, ResMut<Ailing>, ResMut<Events>),
    mut bodies: Query<(&BodyId, &mut Body, &mut Pedestrian, &mut Command)>,
) {
    const BATCH: usize = 512;
    ailing.0.clear();
    let Some(pedestrian_mesh) = &terrain.pedestrian_mesh else { return };
    let street = Street {
        nav: &pedestrian_mesh.nav,
        space: &terrain.space,
        movers: &movers,
        proximity: &proximity,
        clock: &clock,
    };
    let parts = bodies
        .iter_mut()
        .map(|(&id, body, pedestrian, command)| (id, body.into_inner(), pedestrian.into_inner(), command.into_inner()));
    let mut all: Vec<_> = parts.collect();
    all.sort_by_key(|(id, ..)| *id);
    let batches = all.par_chunks_mut(BATCH).map(|batch| {
        let mut reports = Reports { moves: Vec::with_capacity(batch.len()), ..Reports::default() };
        batch
            .iter_mut()
            .for_each(|(id, body, pedestrian, command)| street.advance(*id, body, pedestrian, command, &mut reports));
        reports
    });
    for reports in batches.collect::<Vec<_>>() {
        reports.moves.into_iter().for_each(|(id, feet)| proximity.note_move(id, feet));
        ailing.0.extend(reports.ailing.into_iter().map(|id| roster.all[id.index()]));
        events.0.extend(reports.events.0);
    }
}

struct Street<'a> {
    nav: &'a NavMesh,
    space: &'a Space,
    movers: &'a Movers,
    proximity: &'a Proximity,
    clock: &'a Clock,
}

impl Street<'_> {
    fn advance(
        &self,
        id: BodyId,
        body: &mut Body,
        pedestrian: &mut Pedestrian,
        command: &mut Command,
        reports: &mut Reports,
    ) {
        obey(id, body, command, &mut reports.events);
        if body.condition != Condition::fresh(FULL_HEALTH, 0.0)
            || body.motion.velocity_mps.length_squared() > square(TIRING_MPS)
        {
            reports.ailing.push(id);
        }
        pedestrian.velocity_mps = pedestrian.velocity_mps.filter(|_| body.is_alive());
        body.last_feet = body.motion.feet;
        if body.stance.height_m != command.posture.height_m() {
            body.stance.shift(command.posture, 0.0, (body.motion.feet, body.aim.yaw_rad), self.space);
        }
        if command.movement == DVec2::ZERO && body.motion.velocity_mps == DVec3::ZERO {
            return;
        }
        let top_mps = command.gait.speed_mps().min(body.stance.top_speed_mps(1.0)) * body.condition.briskness();
        let wish_mps = if body.can_act() { command.movement * top_mps } else { DVec2::ZERO };
        let way = body.motion.velocity_mps.truncate().move_towards(wish_mps, SPEED_UP_MPS2 * TICK_S) * TICK_S;
        let mut others = SmallVec::<[(DVec2, f64); 8]>::new();
        // Another civilian may come as far in this tick.
        let squeeze_m = SQUEEZE_M + way.length();
        self.proximity.visit_beside(id, body.motion.feet, ELBOW_ROOM_M + way.length(), |other| {
            let apart_m = if other.team == Team::CIVILIAN { squeeze_m } else { ELBOW_ROOM_M };
            others.extend(other.is_solid().then(|| (other.feet.truncate(), apart_m)));
        });
        let (place, leeway_m) = step(self.nav, pedestrian, way, &others, self.movers);
        pedestrian.move_to(place, leeway_m, body);
        body.motion.velocity_mps = ((body.motion.feet - body.last_feet) / TICK_S).with_z(0.0);
        pedestrian.velocity_mps = pedestrian.velocity_mps.and(Some(body.motion.velocity_mps.truncate()));
        reports.moves.push((id, body.motion.feet));
        if command.aim.is_none() && wish_mps.length_squared() > 0.2 && self.clock.is_due(id, TURN_EVERY_TICKS) {
            let turn_rad = body.aim.turn_to(Aim { yaw_rad: wish_mps.to_angle(), ..body.aim });
            body.aim = body.aim.turned(turn_rad.clamp_length_max(TURN_RAD_PER_S * seconds(TURN_EVERY_TICKS)));
        }
    }
}
