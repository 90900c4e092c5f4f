//! Moves each body as its command says, and as its stance, its condition and other bodies allow.

use bevy::ecs::prelude::*;
use defilade_nav::agent::body::{ELBOW_ROOM_M, RUN_MPS, WALK_MPS};
use defilade_nav::agent::controller::{Footing, LEAP_MPS, Stride};
use defilade_nav::agent::stance::{Gait, Posture};
use defilade_nav::agent::triggers::{self, Triggered};
use defilade_nav::math::square;
use glam::DVec2;
use smallvec::SmallVec;

use super::events::Events;
use super::{Body, BodyId, Command, Phase, Proximity, Roster, Simulation, SoundKind, Task, Team, Terrain, Trigger};
use crate::combat::perception::step_db;

const JUMP_FATIGUE: f64 = 0.025;
/// Further than any body goes in a tick.
const TICK_REACH_M: f64 = 0.3;

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_systems(Phase::Move, move_bodies);
}

fn stride_of(body: &Body, command: &Command) -> Stride {
    if !body.can_act() {
        return Stride::default();
    }
    let gait_mps = match command.gait {
        _ if matches!(body.hands.task(), Some(Task::Bandage | Task::Heal)) => WALK_MPS.min(command.gait.speed_mps()),
        Gait::Sprint if command.trigger != Trigger::Off => RUN_MPS,
        gait => gait.speed_mps(),
    };
    let (heading, effort) = command.movement.normalize_and_length();
    let mut wish_mps = DVec2::ZERO;
    if effort > 0.0 {
        let top_mps = body.stance.top_speed_mps(heading.dot(DVec2::from_angle(body.aim.yaw_rad))).min(gait_mps);
        let briskness = body.condition.briskness();
        // A leap must not fall short for a wound or a turned head.
        let is_leaping = body.stance.posture == Posture::Stand && (command.jump || body.motion.footing == Footing::Air);
        let top_mps = (top_mps * briskness).max(if is_leaping { LEAP_MPS } else { 0.0 });
        wish_mps = heading * (effort * command.gait.speed_mps() * briskness.max(1.0)).min(top_mps);
    }
    Stride {
        wish_mps,
        jump: command.jump && body.stance.posture != Posture::Prone,
        minds_edges: command.mind_edges,
        crouches: command.posture != Posture::Stand,
    }
}

fn is_in_the_way(body: &Body, other: &Body) -> bool {
    let offset = other.motion.feet - body.motion.feet;
    other.is_in_play()
        && offset.truncate().length_squared() < square(ELBOW_ROOM_M + TICK_REACH_M)
        && (-other.stance.height_m..body.stance.height_m).contains(&offset.z)
}

/// Returns the loudness of a footfall, if there was one.
fn move_body(body: &mut Body, command: &Command, terrain: &Terrain, others: &[DVec2]) -> Option<f64> {
    let (space, agent) = (&terrain.space, terrain.stage.nav.agent());
    let (posture, lean) =
        if body.condition.is_collapsed { (Posture::Prone, 0.0) } else { (command.posture, command.lean) };
    let (before, stride) = (body.motion, stride_of(body, command));
    body.motion.advance(stride, agent, agent.hull_like(body.stance.hull()), space, others);
    body.stance.shift(posture, lean, (body.motion.feet, body.aim.yaw_rad), space);
    match (before.footing, body.motion.footing) {
        (Footing::Air, Footing::Floor) => {
            body.condition.land(if before.is_launched || body.motion.is_afloat { 0.0 } else { before.velocity_mps.z });
            return Some(step_db(before.velocity_mps.z.abs().min(8.0)));
        }
        (Footing::Floor, Footing::Air | Footing::Climbing { .. }) if stride.jump => body.condition.tire(JUMP_FATIGUE),
        (_, Footing::Floor) => body.stride_m += (body.motion.feet - before.feet).truncate().length(),
        _ => {}
    }
    let speed_mps = body.motion.velocity_mps.length();
    (body.stride_m > 0.5 + 0.22 * speed_mps).then(|| {
        body.stride_m = 0.0;
        step_db(speed_mps)
    })
}

pub fn move_bodies(
    (terrain, roster, mut events): (Res<Terrain>, Res<Roster>, ResMut<Events>),
    mut proximity: ResMut<Proximity>,
    mut bodies: Query<(&BodyId, &mut Body, &Command)>,
) {
    for &entity in &roster.soldiers {
        let Ok((&id, body, command)) = bodies.get(entity) else { continue };
        let mut others: SmallVec<[DVec2; 8]> = SmallVec::new();
        if command.movement != DVec2::ZERO || body.motion.velocity_mps != glam::DVec3::ZERO {
            let near = bodies
                .iter_many(&roster.soldiers)
                .filter(|(other_id, other, _)| **other_id != id && is_in_the_way(body, other));
            others.extend(near.map(|(_, other, _)| other.motion.feet.truncate()));
            proximity.visit_beside(id, body.motion.feet, ELBOW_ROOM_M + TICK_REACH_M, |other| {
                others.extend((other.team == Team::CIVILIAN).then(|| other.feet.truncate()));
            });
        }
        let Ok((_, mut body, command)) = bodies.get_mut(entity) else { continue };
        body.last_feet = body.motion.feet;
        if !terrain.stage.level.is_beneath(body.motion.feet)
            && let Some(loudness_db) = move_body(&mut body, command, &terrain, &others)
        {
            events.noise(id, SoundKind::Step, body.motion.feet + glam::DVec3::Z * 0.3, loudness_db);
        }
        proximity.note_move(id, body.motion.feet);
        let hull = terrain.stage.nav.agent().hull_like(body.stance.hull());
        if let Some(Triggered::Teleported { yaw_rad }) = triggers::touch(&mut body.motion, hull, &terrain.stage.level) {
            (body.last_feet, body.aim.yaw_rad) = (body.motion.feet, yaw_rad);
            events.0.push(super::Event::Teleported { body: id });
        }
    }
}
