//! Doors open for whoever comes near. Lifts carry whoever stands still on them, and come to whoever waits above.

use bevy::ecs::prelude::*;
use defilade_nav::agent::AgentProfile;
use defilade_nav::agent::body::{BOX, STEP_M};
use defilade_nav::agent::controller::{Footing, Stride};
use defilade_nav::agent::triggers::{MOVER_LINGER_S, MOVER_REACH};
use defilade_nav::clock::{TICK_S, ticks};
use defilade_nav::collision::{Bounds, Brush, Mask, Space, Upright};
use defilade_nav::level::{Level, Mover, MoverKind};
use glam::{DVec2, DVec3};
use serde::Serialize;

use super::{Body, Clock, Phase, Proximity, Roster, Simulation, Team, Terrain};

/// How long a rider stands still before a lift leaves: after getting on, and after a ride.
const BOARDING_S: f64 = 0.3;
const ALIGHTING_S: f64 = 3.0;
/// One rider who stands still this long sets a lift going, however the others fidget.
const IMPATIENCE_S: f64 = 2.0;
/// A lift that is wanted at both ends stays this long at each.
const TURN_S: f64 = 3.0;
/// A lift that a body holds up eases it out of the way after the first time, and on its way up turns back after the second.
const HELD_UP_S: [f64; 2] = [0.3, 3.0];
const EASING_MPS: f64 = 1.5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct MoverState {
    /// Along its travel: a door from open at 0 to closed at 1, a lift from bottom to top.
    pub shift: f64,
    pub goal: f64,
    /// For how long all the riders have stood still, and any one of them.
    still_ticks: [i32; 2],
    /// For how long nobody has been about, it has been at its goal, and somebody has been in its way.
    lonely_ticks: u64,
    rested_ticks: u64,
    held_up_ticks: u64,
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
        let Terrain { stage, space, cover, .. } = &mut *self.world.resource_mut::<Terrain>();
        let resting = stage.level.movers.iter().map(|mover| {
            place(mover, mover.resting_shift(), space);
            place(mover, mover.resting_shift(), cover);
            MoverState { shift: mover.resting_shift(), goal: mover.resting_shift(), ..MoverState::default() }
        });
        let states = resting.collect();
        self.world.insert_resource(Movers { states, ..Movers::default() });
    }
}

fn solids<'a>(mover: &Mover, space: &'a Space) -> impl Iterator<Item = &'a Brush> + use<'a> {
    mover.brushes.clone().map(|index| space.brush(index)).filter(|brush| brush.mask.meets(Mask::BODY))
}

fn is_in(mover: &Mover, body: &Body, feet: DVec3, space: &Space, agent: &AgentProfile) -> bool {
    solids(mover, space).any(|brush| brush.overlaps(agent.hull_like(body.stance.hull()), feet))
}

/// Whether a lift would come down on a body.
fn is_beneath(mover: &Mover, shift: f64, body: &Body, space: &Space, agent: &AgentProfile) -> bool {
    let (hull, feet) = (agent.hull_like(body.stance.hull()), body.motion.feet);
    let mut at_bottom = space.brushes()[mover.brushes.clone()].iter().filter(|brush| brush.mask.meets(Mask::BODY));
    mover.kind == MoverKind::Lift
        && feet.z + hull.height_m <= mover.bounds.min.z + mover.travel.z * shift
        && at_bottom.any(|brush| brush.overlaps(hull, feet))
}

/// A platform may rest a little below the floor around it.
fn is_riding(mover: &Mover, body: &Body, depth_m: f64, space: &Space, agent: &AgentProfile) -> bool {
    body.motion.footing == Footing::Floor && is_in(mover, body, body.motion.feet - DVec3::Z * depth_m, space, agent)
}

impl MoverState {
    fn decide<'a>(
        &mut self,
        mover: &Mover,
        near: impl Iterator<Item = &'a Body> + Clone,
        space: &Space,
        agent: &AgentProfile,
    ) {
        let is_still = |body: &&Body| body.motion.velocity_mps == DVec3::ZERO;
        let living = near.filter(|body| body.is_alive());
        let depth_m = if self.shift == 0.0 { STEP_M } else { 0.02 };
        let riders = living
            .clone()
            .filter(|body| mover.kind == MoverKind::Lift && is_riding(mover, body, depth_m, space, agent));
        let has_rider = riders.clone().next().is_some();
        let landing_z = mover.bounds.max.z + mover.travel.z - mover.travel.z.min(4.0 * STEP_M) / 2.0;
        let is_above = |body: &&Body| body.motion.feet.z > landing_z;
        let is_called = match mover.kind {
            MoverKind::Door => living.clone().next().is_some(),
            MoverKind::Lift => !has_rider && living.clone().filter(is_still).any(|body| is_above(&body)),
        };
        self.rested_ticks = if self.shift == self.goal { self.rested_ticks + 1 } else { 0 };
        self.lonely_ticks = if is_called || has_rider || self.shift != self.goal { 0 } else { self.lonely_ticks + 1 };
        if is_called && mover.kind == MoverKind::Lift && living.clone().any(|body| !is_above(&body)) {
            if self.rested_ticks >= ticks(TURN_S) {
                (self.goal, self.still_ticks) = (1.0 - self.goal, [0; 2]);
            }
        } else if is_called {
            (self.goal, self.still_ticks) = (1.0 - mover.resting_shift(), [0; 2]);
        } else if self.lonely_ticks >= ticks(MOVER_LINGER_S) {
            (self.goal, self.still_ticks) = (mover.resting_shift(), [0; 2]);
        } else if has_rider && self.shift == self.goal {
            let are_still = [riders.clone().all(|body| is_still(&body)), riders.clone().any(|body| is_still(&body))];
            self.still_ticks =
                [0, 1].map(|it| if are_still[it] { self.still_ticks[it] + 1 } else { self.still_ticks[it].min(0) });
            if self.still_ticks[0] >= ticks(BOARDING_S) as i32 || self.still_ticks[1] >= ticks(IMPATIENCE_S) as i32 {
                (self.goal, self.still_ticks) = (1.0 - self.goal, [-(ticks(ALIGHTING_S) as i32); 2]);
            }
        }
    }
}

/// Steps a body that holds up a lift out from beneath it, or a rider in from the wall of its shaft.
fn ease_away(lift: &Mover, is_rising: bool, body: &mut Body, space: &Space, agent: &AgentProfile) {
    let (hull, feet) = (agent.hull_like(body.stance.hull()), body.motion.feet);
    let shaft = hull.grow(&lift.bounds.swept(lift.travel)).padded(DVec3::splat(0.05));
    let ways_out = (0..8).filter_map(|turn| {
        let far = DVec2::from_angle(std::f64::consts::FRAC_PI_4 * f64::from(turn)).extend(0.0) * shaft.size().length();
        let (way, from) = (far * shaft.clip(feet, far)?.1, feet + DVec3::Z * STEP_M);
        let stoop = Upright { height_m: (hull.height_m - STEP_M - 0.05).max(0.05), ..hull };
        space.nearby(stoop, &Bounds::around([from, from + way]), Mask::BODY).sweep(from, way).is_none().then_some(way)
    });
    let way =
        if is_rising { Some(lift.bounds.centre() - feet) } else { ways_out.min_by_key(|way| way.length().to_bits()) };
    let (wish_mps, own_mps) =
        (way.unwrap_or_default().truncate().normalize_or_zero() * EASING_MPS, body.motion.velocity_mps);
    body.motion.velocity_mps = wish_mps.extend(own_mps.z);
    body.motion.advance(Stride { wish_mps, ..Stride::default() }, agent, hull, space, &[]);
    body.motion.velocity_mps = own_mps;
}

/// The height at which a body would stand once the mover is at its new place, or `None` if it is in the way.
fn make_way(
    mover: &Mover,
    body: &Body,
    was_riding: bool,
    rise_m: f64,
    space: &Space,
    agent: &AgentProfile,
) -> Option<f64> {
    let (hull, feet) = (agent.hull_like(body.stance.hull()), body.motion.feet);
    if is_in(mover, body, feet, space, agent) {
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
fn advance(
    mover: &Mover,
    state: &mut MoverState,
    near: &[Entity],
    bodies: &mut Query<&mut Body>,
    space: &mut Space,
    agent: &AgentProfile,
) {
    let step = TICK_S / mover.time_s;
    let shift = state.goal.clamp(state.shift - step, state.shift + step);
    let riding: Vec<bool> = bodies.iter_many(near).map(|body| is_riding(mover, body, 0.02, space, agent)).collect();
    place(mover, shift, space);
    let rise_m = mover.travel.z * (shift - state.shift);
    let heights: Vec<Option<f64>> = bodies
        .iter_many(near)
        .zip(&riding)
        .map(|(body, &rode)| {
            // It stops well above one who is in its pit, who then has the headroom to step out.
            let is_clear = rode || rise_m > 0.0 || !is_beneath(mover, shift, body, space, agent);
            make_way(mover, body, rode, rise_m, space, agent).filter(|_| is_clear)
        })
        .collect();
    if heights.contains(&None) {
        place(mover, state.shift, space);
        state.held_up_ticks += u64::from(mover.kind == MoverKind::Lift);
        for (&entity, _) in
            near.iter().zip(&heights).filter(|(_, z)| z.is_none() && state.held_up_ticks > ticks(HELD_UP_S[0]))
        {
            bodies
                .get_mut(entity)
                .into_iter()
                .for_each(|mut body| ease_away(mover, rise_m > 0.0, &mut body, space, agent));
        }
        if state.held_up_ticks > ticks(HELD_UP_S[1]) && rise_m > 0.0 {
            (state.goal, state.held_up_ticks) = (0.0, 0);
        }
        return;
    }
    (state.shift, state.held_up_ticks) = (shift, 0);
    for ((&entity, z), rode) in near.iter().zip(heights.into_iter().flatten()).zip(riding) {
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
    (level, agent): (&Level, &AgentProfile),
    roster: &Roster,
    proximity: &Proximity,
    tick: u64,
    bodies: &Query<&mut Body>,
) -> Vec<(u32, Entity)> {
    let mut meetings = Vec::new();
    for (&entity, body) in
        roster.soldiers.iter().zip(bodies.iter_many(&roster.soldiers)).filter(|(_, it)| !it.is_absent)
    {
        let reach = agent.hull_like(body.stance.hull()).at(body.motion.feet).padded(MOVER_REACH);
        level.space.visit_moving(&reach, |brush| {
            let is_near = |mover: &Mover| mover.bounds.swept(mover.travel).touches(&reach);
            meetings.extend(
                level.brush_infos[brush].mover.filter(|&id| is_near(&level.movers[id as usize])).map(|id| (id, entity)),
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
        proximity.visit_near(calling.centre(), calling.size().truncate().length() / 2.0, |person| {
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
    (clock, roster, proximity): (Res<Clock>, Res<Roster>, Res<Proximity>),
    (mut terrain, mut movers): (ResMut<Terrain>, ResMut<Movers>),
    mut bodies: Query<&mut Body>,
) {
    if movers.states.is_empty() {
        return;
    }
    let (Terrain { stage, space, cover, .. }, Movers { states, active, locked }) = (&mut *terrain, &mut *movers);
    let agent = stage.nav.agent();
    let meetings = meetings((&stage.level, agent), &roster, &proximity, clock.tick, &bodies);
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
        let shift_before = state.shift;
        state.decide(mover, near_bodies.clone(), space, agent);
        if locked.contains(&id) {
            state.goal = mover.resting_shift();
        }
        // One who joins the match in a doorway finds it open.
        if mover.kind == MoverKind::Door
            && near_bodies.clone().any(|body| {
                (clock.tick == 0 && !locked.contains(&id)) || is_in(mover, body, body.motion.feet, space, agent)
            })
        {
            state.shift = 0.0;
            place(mover, 0.0, space);
        }
        if state.shift != state.goal {
            advance(mover, state, &near, &mut bodies, space, agent);
        }
        if state.shift != shift_before {
            place(mover, state.shift, cover);
        }
        (state.shift, state.goal) != (mover.resting_shift(), mover.resting_shift())
    });
}
