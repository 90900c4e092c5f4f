//! Living, harm from the level, leaving play and coming back.

use bevy::ecs::prelude::*;
use defilade_nav::agent::body::{BOX, ELBOW_ROOM_M, RUN_MPS};
use defilade_nav::agent::stance::Gait;
use defilade_nav::clock::{TICK_S, ticks};
use defilade_nav::collision::Mask;
use defilade_nav::level::Substance;
use glam::DVec3;

use super::events::Events;
use super::pedestrians::Ailing;
use super::{
    Body, BodyId, Clock, Command, Consequences, Event, Items, Percepts, Phase, Roster, Score, Simulation, SoundKind,
    SpawnRecord, Team, Terrain,
};

const GASP_EVERY_S: f64 = 1.0;
const GASP_DB: f64 = 54.0;
const FLANK_COSINE: f64 = 0.5;
const FEAR_OF_A_FRIENDS_DEATH: f64 = 0.3;

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_systems(
        Phase::Judge,
        (live, leave_play, tally, respawn, super::senses::listen, super::senses::overhear).chain().in_set(Consequences),
    );
}

fn live(
    (clock, terrain, roster, mut events): (Res<Clock>, Res<Terrain>, Res<Roster>, ResMut<Events>),
    ailing: Res<Ailing>,
    mut bodies: Query<(&BodyId, &mut Body, &Command)>,
) {
    let (level, mut in_order) = (&terrain.stage.level, bodies.iter_many_mut(roster.soldiers.iter().chain(&ailing.0)));
    while let Some((&id, mut body, command)) = in_order.fetch_next() {
        if !body.is_alive() {
            continue;
        }
        let mut worst_per_s = if terrain.stage.level.is_beneath(body.motion.feet) { 1e6 } else { 0.0 };
        level.space.visit_overlaps(body.stance.hull(), body.motion.feet, Mask::HARM, |brush| {
            if let Substance::Harm { damage_per_s } = level.brush_infos[brush].substance {
                worst_per_s = damage_per_s.max(worst_per_s);
            }
        });
        // A wound that has stopped hurting and bleeding earns no later kill.
        if body.condition.pain + body.condition.bleeding_per_s == 0.0 {
            body.wounded_by = None;
        }
        body.condition.harm(worst_per_s * TICK_S);
        let speed_mps = body.motion.velocity_mps.truncate().length();
        let is_sprinting = command.gait == Gait::Sprint && speed_mps > 1.01 * RUN_MPS * body.condition.briskness();
        body.condition.live(speed_mps, is_sprinting);
        if body.condition.is_gasping() && clock.is_due(id, ticks(GASP_EVERY_S)) {
            events.noise(id, SoundKind::Gasp, body.eye(), GASP_DB);
        }
    }
}

fn leave_play(
    (clock, terrain, roster): (Res<Clock>, Res<Terrain>, Res<Roster>),
    (mut events, mut items): (ResMut<Events>, ResMut<Items>),
    ailing: Res<Ailing>,
    mut bodies: Query<(&BodyId, &mut Body, &mut SpawnRecord)>,
) {
    let mut in_order = bodies.iter_many_mut(roster.soldiers.iter().chain(&ailing.0));
    while let Some((&id, mut body, mut spawn_record)) = in_order.fetch_next() {
        // One who has surrendered can still be killed.
        let is_killed_since = body.has_surrendered && !body.is_alive();
        let is_held = spawn_record.is_captive && body.is_alive();
        if !body.is_in_play() && !is_held && (spawn_record.out_tick.is_none() || is_killed_since) {
            spawn_record.out_tick.get_or_insert(clock.tick);
            items.spill(&mut body, &terrain.stage, &clock);
            body.has_surrendered = body.is_alive();
            events.0.push(if body.is_alive() {
                Event::Surrendered { body: id }
            } else {
                Event::Died { body: id, by: body.wounded_by }
            });
        }
    }
}

/// Keeps the scores, and frightens those who saw a friend die.
fn tally(
    roster: Res<Roster>,
    events: Res<Events>,
    mut spawned: Query<&mut SpawnRecord>,
    mut bodies: Query<(&mut Body, &Percepts)>,
) {
    for event in &events.0 {
        let team_of =
            |id: BodyId| spawned.get(roster.all[id.index()]).map(|spawn_record| spawn_record.body_spec.team).ok();
        let (own, killer) = match *event {
            Event::Shot { by } => (by, None),
            Event::Hit { by, target, .. } if ![team_of(by), Some(Team::CIVILIAN)].contains(&team_of(target)) => {
                (by, None)
            }
            Event::Died { body: dead, by } => {
                for (mut friend, percepts) in bodies.iter_mut().filter(|(body, _)| Some(body.team) == team_of(dead)) {
                    if percepts.contact(dead).is_some_and(|contact| contact.is_in_view) {
                        friend.condition.frighten(FEAR_OF_A_FRIENDS_DEATH);
                    }
                }
                (dead, by.filter(|&by| team_of(by) != team_of(dead)))
            }
            _ => continue,
        };
        let is_civilian = team_of(own) == Some(Team::CIVILIAN);
        let body = |id: BodyId| bodies.get(roster.all[id.index()]).ok().map(|(body, _)| body);
        let is_flanked = killer.and_then(body).zip(body(own)).is_some_and(|(killer, dead)| {
            let way = (killer.motion.feet - dead.motion.feet).truncate().normalize_or_zero();
            way.dot(glam::DVec2::from_angle(dead.aim.yaw_rad)) < FLANK_COSINE
        });
        if let Some(mut killer) = killer.and_then(|id| spawned.get_mut(roster.all[id.index()]).ok()) {
            let Score { kills, flanking_kills, civilians_killed, .. } = &mut killer.score;
            *if is_civilian { civilians_killed } else { kills } += 1;
            *flanking_kills += u32::from(is_flanked && !is_civilian);
        }
        let Ok(mut own) = spawned.get_mut(roster.all[own.index()]) else { continue };
        match event {
            Event::Shot { .. } => own.score.shots += 1,
            Event::Hit { .. } => own.score.hits += 1,
            _ => own.score.deaths += 1,
        }
    }
}

/// The map's spawn that is furthest from any enemy, if one is near `own`. `room_m` is the distance to the nearest.
fn safer_spawn(stage: &crate::planning::Stage, own: DVec3, room_m: impl Fn(DVec3) -> f64) -> Option<DVec3> {
    const CAMPED_M: f64 = 30.0;
    let own = stage.snap(own).filter(|_| room_m(own) < CAMPED_M)?;
    let spawns = stage.spawns().map(|(_, place)| place).filter(|place| stage.nav.are_joined(own.area, place.area));
    spawns.chain([own]).map(|place| place.feet).max_by_key(|&feet| room_m(feet).to_bits())
}

fn respawn(
    (clock, terrain, roster, mut events): (Res<Clock>, Res<Terrain>, Res<Roster>, ResMut<Events>),
    mut spawned: Query<(&BodyId, &mut SpawnRecord, &mut Command, &mut Percepts)>,
    mut bodies: Query<&mut Body>,
) {
    let mut in_order = spawned.iter_many_mut(&roster.soldiers);
    while let Some((&id, mut spawn_record, mut command, mut percepts)) = in_order.fetch_next() {
        let Some(out_tick) = spawn_record.out_tick else { continue };
        let has_waited = spawn_record.body_spec.respawn_s.is_some_and(|wait_s| clock.tick - out_tick >= ticks(wait_s));
        let is_absent = bodies.get(roster.all[id.index()]).is_ok_and(|body| body.is_absent);
        if !(if is_absent { spawn_record.due_tick.is_some_and(|due_tick| clock.tick >= due_tick) } else { has_waited })
        {
            continue;
        }
        let spec = &spawn_record.body_spec;
        let enemies =
            || bodies.iter_many(&roster.soldiers).filter(|other| other.team != spec.team && other.is_in_play());
        let room_m = |feet: DVec3| enemies().map(|enemy| enemy.motion.feet.distance(feet)).fold(f64::MAX, f64::min);
        let spawn =
            spec.respawns_away.then(|| safer_spawn(&terrain.stage, spec.feet, room_m)).flatten().unwrap_or(spec.feet);
        let is_free = |feet: DVec3| {
            let mut others = (0..)
                .map(BodyId)
                .zip(bodies.iter_many(&roster.all))
                .filter(|(other, body)| *other != id && body.is_alive());
            terrain.has_room(BOX, feet) && others.all(|(_, other)| other.motion.feet.distance(feet) > ELBOW_ROOM_M)
        };
        let Some(place) = terrain.stage.room_near(spawn, is_free) else { continue };
        if let Ok(mut body) = bodies.get_mut(roster.all[id.index()]) {
            *body = super::BodySpec { feet: place.feet, ..(*spawn_record.body_spec).clone() }
                .body(&terrain.stage.level.space);
            *command = Command { posture: body.stance.posture, ..Command::default() };
            percepts.forget();
            (spawn_record.out_tick, spawn_record.due_tick) = (None, None);
            events.0.push(Event::Respawned { body: id });
        }
    }
}
