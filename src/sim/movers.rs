//! Doors open for whoever comes near. Lifts carry whoever stands still on them, and come to whoever waits above.

use bevy::ecs::prelude::*;
use glam::DVec3;
use serde::Serialize;

use super::{Body, Clock, Phase, Roster, Simulation, Team, Terrain, Throng};
use crate::geometry::{Bounds, Brush, Mask, Space};
use crate::map::{Level, Mover, MoverKind};
use crate::soldier::body::BOX;
use crate::soldier::body::STEP_M;
use crate::soldier::locomotion::Footing;
use crate::soldier::triggers::{MOVER_LINGER_S, MOVER_REACH};
use crate::soldier::{TICK_S, ticks};

/// How long a rider stands still before a lift leaves: after getting on, and after a ride.
const BOARDING_S: f64 = 0.3;
const ALIGHTING_S: f64 = 3.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct MoverState {
    /// Along its travel: a door from open at 0 to closed at 1, a lift from bottom to top.
    pub shift: f64,
    pub goal: f64,
    /// For how long a rider has stood still, and nobody has been about.
    still_ticks: i32,
    lonely_ticks: u64,
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Movers {
    /// One for each of the level's.
    pub states: Vec<MoverState>,
    /// Those that are not at rest in their usual place, in order.
    active: Vec<u32>,
    pub(super) locked: Vec<u32>,
}

impl Movers {
    pub fn astir(&self) -> impl Iterator<Item = (u32, f64)> + '_ {
        self.active.iter().map(|&id| (id, self.states[id as usize].shift))
    }
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Movers::default());
    simulation.add_systems(Phase::Move, operate.after(super::movement::move_bodies).before(super::props::shove));
}

fn place(mover: &Mover, shift: f64, space: &mut Space) {
    mover.brushes.clone().for_each(|brush| space.shift(brush, mover.travel * shift));
}

impl Simulation {
    pub(super) fn close_doors(&mut self) {
        let Terrain { stage, space, .. } = &mut *self.world.resource_mut::<Terrain>();
        let resting = stage.level.movers.iter().map(|mover| {
            place(mover, mover.resting_shift(), space);
            MoverState { shift: mover.resting_shift(), goal: mover.resting_shift(), ..MoverState::default() }
        });
        let states = resting.collect();
        self.world.insert_resource(Movers { states, ..Movers::default() });
    }
}

fn solids<'a>(mover: &Mover, space: &'a Space) -> impl Iterator<Item = &'a Brush> + use<'a> {
    mover.brushes.clone().map(|index| space.brush(index)).filter(|brush| brush.mask.meets(Mask::BODY))
}

fn is_in(mover: &Mover, body: &Body, feet: DVec3, space: &Space) -> bool {
    solids(mover, space).any(|brush| brush.overlaps(body.stance.hull(), feet))
}

/// A platform may rest a little below the floor around it.
fn is_riding(mover: &Mover, body: &Body, depth_m: f64, space: &Space) -> bool {
    body.motion.footing == Footing::Floor && is_in(mover, body, body.motion.feet - DVec3::Z * depth_m, space)
}

impl MoverState {
    fn decide<'a>(&mut self, mover: &Mover, near: impl Iterator<Item = &'a Body> + Clone, space: &Space) {
        let is_still = |body: &&Body| body.motion.velocity_mps == DVec3::ZERO;
        let living = near.filter(|body| body.is_alive());
        let mut riders = living
            .clone()
            .filter(|body| is_riding(mover, body, if self.shift == 0.0 { STEP_M } else { 0.02 }, space))
            .peekable();
        let top_z = mover.bounds.max.z + mover.travel.z;
        let is_called = match mover.kind {
            MoverKind::Door => living.clone().next().is_some(),
            MoverKind::Lift => {
                riders.peek().is_none()
                    && living
                        .clone()
                        .filter(is_still)
                        .any(|body| body.motion.feet.z > top_z - mover.travel.z.min(4.0 * STEP_M) / 2.0)
            }
        };
        let has_rider = mover.kind == MoverKind::Lift && riders.peek().is_some();
        self.lonely_ticks = if is_called || has_rider || self.shift != self.goal { 0 } else { self.lonely_ticks + 1 };
        if is_called {
            (self.goal, self.still_ticks) = (1.0 - mover.resting_shift(), 0);
        } else if self.lonely_ticks >= ticks(MOVER_LINGER_S) {
            (self.goal, self.still_ticks) = (mover.resting_shift(), 0);
        } else if has_rider && self.shift == self.goal {
            self.still_ticks =
                if riders.all(|body| is_still(&body)) { self.still_ticks + 1 } else { self.still_ticks.min(0) };
            if self.still_ticks >= ticks(BOARDING_S) as i32 {
                (self.goal, self.still_ticks) = (1.0 - self.goal, -(ticks(ALIGHTING_S) as i32));
            }
        }
    }
}

/// The height at which a body would stand once the mover is at its new place, or `None` if it is in the way.
fn make_way(mover: &Mover, body: &Body, was_riding: bool, rise_m: f64, space: &Space) -> Option<f64> {
    let (hull, feet) = (body.stance.hull(), body.motion.feet);
    if is_in(mover, body, feet, space) {
        let tops =
            solids(mover, space).filter(|brush| brush.overlaps(hull, feet)).map(|brush| brush.top_above(hull, feet).0);
        Some(tops.fold(feet.z, f64::max))
            .filter(|&z| z <= feet.z + rise_m.max(0.0) + 0.01 && !space.overlaps(hull, feet.with_z(z), Mask::BODY))
    } else if was_riding && rise_m < 0.0 {
        let way = DVec3::Z * rise_m;
        let free = space.nearby(hull, &Bounds::around([feet, feet + way]), Mask::BODY).sweep(feet, way);
        Some(feet.z + rise_m * free.map_or(1.0, |hit| hit.fraction))
    } else {
        Some(feet.z)
    }
}

/// Moves one tick towards its goal with its riders, unless somebody is in the way.
fn advance(mover: &Mover, state: &mut MoverState, near: &[Entity], bodies: &mut Query<&mut Body>, space: &mut Space) {
    let step = TICK_S / mover.time_s;
    let shift = state.goal.clamp(state.shift - step, state.shift + step);
    let riding: Vec<bool> = bodies.iter_many(near).map(|body| is_riding(mover, body, 0.02, space)).collect();
    place(mover, shift, space);
    let rise_m = mover.travel.z * (shift - state.shift);
    let heights: Option<Vec<f64>> =
        bodies.iter_many(near).zip(&riding).map(|(body, &rode)| make_way(mover, body, rode, rise_m, space)).collect();
    let Some(heights) = heights else { return place(mover, state.shift, space) };
    state.shift = shift;
    for ((&entity, z), rode) in near.iter().zip(heights).zip(riding) {
        let Ok(mut body) = bodies.get_mut(entity) else { continue };
        if z != body.motion.feet.z {
            body.motion.carry_to(z);
        } else if rode && mover.travel.z == 0.0 {
            body.motion.footing = Footing::Air;
        }
    }
}

/// Each mover with each body that is near it, in order.
fn meetings(
    level: &Level,
    roster: &Roster,
    throng: &Throng,
    tick: u64,
    bodies: &Query<&mut Body>,
) -> Vec<(u32, Entity)> {
    let mut meetings = Vec::new();
    for (&entity, body) in
        roster.soldiers.iter().zip(bodies.iter_many(&roster.soldiers)).filter(|(_, it)| !it.is_absent)
    {
        let reach = body.stance.hull().at(body.motion.feet).padded(MOVER_REACH);
        level.space.visit_moving(&reach, |brush| {
            let is_near = |mover: &Mover| mover.bounds.swept(mover.travel).touches(&reach);
            meetings.extend(
                level.pieces[brush].mover.filter(|&id| is_near(&level.movers[id as usize])).map(|id| (id, entity)),
            );
        });
    }
    // A door lingers, so it need look for civilians only now and then. They call no lift.
    const LOOKS_EVERY_TICKS: usize = 6;
    let due = (0..).zip(&level.movers).skip(tick as usize % LOOKS_EVERY_TICKS).step_by(LOOKS_EVERY_TICKS);
    for (id, door) in
        due.take_while(|_| roster.all.len() > roster.soldiers.len()).filter(|(_, it)| it.kind == MoverKind::Door)
    {
        let calling = BOX.grow(&door.bounds.swept(door.travel)).padded(MOVER_REACH);
        throng.visit_near(calling.centre(), calling.size().truncate().length() / 2.0, |person| {
            if person.team == Team::CIVILIAN && calling.touches(&Bounds::around([person.feet])) {
                meetings.push((id, roster.all[person.id.index()]));
            }
        });
    }
    meetings.sort_by_key(|&(id, _)| id);
    meetings.dedup();
    meetings
}

pub(super) fn operate(
    (clock, roster, throng): (Res<Clock>, Res<Roster>, Res<Throng>),
    (mut terrain, mut movers): (ResMut<Terrain>, ResMut<Movers>),
    mut bodies: Query<&mut Body>,
) {
    if movers.states.is_empty() {
        return;
    }
    let (Terrain { stage, space, .. }, Movers { states, active, locked }) = (&mut *terrain, &mut *movers);
    let meetings = meetings(&stage.level, &roster, &throng, clock.tick, &bodies);
    active.extend(meetings.iter().map(|&(id, _)| id));
    active.sort_unstable();
    active.dedup();
    active.retain(|&id| {
        let (mover, state) = (&stage.level.movers[id as usize], &mut states[id as usize]);
        let own = meetings[meetings.partition_point(|&(other, _)| other < id)..]
            .iter()
            .take_while(|&&(other, _)| other == id);
        let near: Vec<Entity> = own.map(|&(_, body)| body).collect();
        let near_bodies = near.iter().filter_map(|&entity| bodies.get(entity).ok());
        state.decide(mover, near_bodies.clone(), space);
        if locked.contains(&id) {
            state.goal = mover.resting_shift();
        }
        // One who joins the match in a doorway finds it open.
        if mover.kind == MoverKind::Door
            && near_bodies
                .clone()
                .any(|body| (clock.tick == 0 && !locked.contains(&id)) || is_in(mover, body, body.motion.feet, space))
        {
            state.shift = 0.0;
            place(mover, 0.0, space);
        }
        if state.shift != state.goal {
            advance(mover, state, &near, &mut bodies, space);
        }
        (state.shift, state.goal) != (mover.resting_shift(), mover.resting_shift())
    });
}
