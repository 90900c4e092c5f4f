//! The trigger: fire modes, spread, recoil and jams.

use bevy::ecs::prelude::*;
use defilade_nav::agent::controller::Footing;
use defilade_nav::random;
use glam::DVec2;
use rand::RngExt;

use super::bullets::Bullets;
use super::handling::Surroundings;
use super::{Body, BodyId, Command, Event, Roster, SoundKind, Task, Trigger};
use crate::combat::aim::Aim;
use crate::combat::{BURST_SHOTS, FireMode, RECOIL_KEPT};

const LOB_STRENGTH: f64 = 0.4;

/// Follows the trigger, and tells whether it asks for a shot now.
fn wants_shot(body: &mut Body, trigger: Trigger) -> bool {
    let (is_pulled, hands) = (trigger != Trigger::Off, &mut body.hands);
    if let Some(arm) = body.kit.held() {
        let mode = if trigger == Trigger::Alt { arm.next_mode() } else { arm.mode };
        if is_pulled && mode == FireMode::Auto {
            (hands.shots_left, hands.is_in_burst) = (1, false);
        } else if is_pulled && !hands.was_pulled {
            hands.is_in_burst = mode == FireMode::Burst;
            hands.shots_left = if hands.is_in_burst { BURST_SHOTS } else { 1 };
        }
    }
    if !is_pulled && (!hands.is_in_burst || hands.task().is_some()) {
        hands.shots_left = 0;
    }
    hands.was_pulled = is_pulled;
    hands.shots_left > 0
}

pub fn fire(
    (roster, mut bullets): (Res<Roster>, ResMut<Bullets>),
    mut world: Surroundings,
    mut bodies: Query<(&BodyId, &mut Body, &Command)>,
) {
    let mut in_order = bodies.iter_many_mut(&roster.soldiers);
    while let Some((&id, mut body, command)) = in_order.fetch_next() {
        let recoil_rad = &mut body.hands.recoil_rad;
        *recoil_rad *= if recoil_rad.length_squared() < 1e-10 { 0.0 } else { RECOIL_KEPT };
        let is_free = body.can_act()
            && body.hands.task().is_none()
            && !matches!(body.motion.footing, Footing::Climbing { .. } | Footing::Ladder);
        if !wants_shot(&mut body, command.trigger) || !is_free || world.clock.tick < body.hands.ready_tick {
            continue;
        }
        match body.kit.held() {
            Some(arm) if arm.is_jammed => body.hands.shots_left = 0,
            Some(arm) if arm.loaded == 0 => world.start(Task::Reload, id, &mut body),
            Some(arm) if arm.weapon.is_thrown => world.start(
                Task::Throw(if command.trigger == Trigger::Alt { LOB_STRENGTH } else { 1.0 }),
                id,
                &mut body,
            ),
            _ => shoot(id, &mut body, &mut bullets, &mut world),
        }
    }
}

fn shoot(id: BodyId, body: &mut Body, bullets: &mut Bullets, world: &mut Surroundings) {
    let (mut rng, unsteadiness, tick) = (world.clock.stream("shot", id), body.unsteadiness(), world.clock.tick);
    // The shot leaves as the tick begins, from where the shooter saw its target.
    let muzzle = body.last_feet + body.stance.eye_offset(body.aim.yaw_rad);
    let (Some(arm), hands) = (body.kit.held_mut(), &mut body.hands) else { return };
    let weapon = &arm.weapon;
    let error_rad = hands.recoil_rad + random::scatter(&mut rng, weapon.spread_rad() * unsteadiness);
    let direction = body.aim.off_by(error_rad);
    if weapon.grenade.is_some() {
        world.launch(weapon.clone(), id, muzzle, direction * weapon.muzzle_speed_mps);
    } else {
        for _ in 0..weapon.pellets {
            let direction = Aim::along(direction).off_by(random::scatter(&mut rng, weapon.pellet_spread_mrad / 1000.0));
            bullets.add(weapon.clone(), (id, body.team), muzzle, direction, tick);
        }
    }
    world.events.0.push(Event::Shot { by: id });
    world.events.noise(id, SoundKind::Shot, muzzle, weapon.loudness_db);

    let kick = DVec2::new(rng.random_range(-0.5..0.5), 1.0);
    hands.recoil_rad += kick * weapon.recoil_mrad / 1000.0 * body.stance.unsteadiness(0.0);
    (hands.ready_tick, hands.fired_tick) = (tick + weapon.cycle_ticks(), Some(tick));
    hands.shots_left -= 1;
    arm.loaded -= 1;
    if rng.random::<f64>() < weapon.jam_chance {
        arm.is_jammed = true;
        world.events.0.push(Event::Jammed { by: id });
    }
}
