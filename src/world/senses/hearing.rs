//! Carries this tick's noises and words to those who can hear them.

use bevy::ecs::prelude::*;
use defilade_nav::collision::{Mask, Space};
use defilade_nav::random;
use glam::DVec3;
use rand::RngExt;

use super::{Message, Percepts, Sound};
use crate::combat::perception::{QUIETEST_DB, WALL_DB, heard_db};
use crate::world::events::Events;
use crate::world::{Body, BodyId, Clock, Event, Medium, Pedestrian, Roster, SoundKind, Terrain};

/// Past this many walls, sound comes over the roofs instead.
const MAX_WALLS: u32 = 3;
/// The error in placing a sound, as a share of its range, in the open.
const BEARING_ERROR: f64 = 0.07;
/// An exact volume would give away the exact range.
const VOLUME_ERROR_DB: f64 = 1.5;
/// A whisper carries about 2 m, and a shout about 120.
const WHISPER_DB: f64 = 36.0;
const SHOUT_DB: f64 = 78.0;

/// How loud a sound arrives, and through how many walls.
fn arrival(from: DVec3, loudness_db: f64, ear: DVec3, space: &Space) -> Option<(f64, u32)> {
    let open_db = Some(heard_db(loudness_db, from.distance(ear))).filter(|&open_db| open_db >= QUIETEST_DB)?;
    let silencing_walls = ((open_db - QUIETEST_DB) / WALL_DB) as u32 + 1;
    let walls = space.walls_between(from, ear, Mask::BULLET, silencing_walls.min(MAX_WALLS));
    (walls < silencing_walls).then(|| (open_db - WALL_DB * f64::from(walls), walls))
}

pub fn listen(
    (clock, terrain, roster, events): (Res<Clock>, Res<Terrain>, Res<Roster>, Res<Events>),
    bodies: Query<&Body>,
    mut listeners: Query<(&BodyId, &Body, &mut Percepts), Without<Pedestrian>>,
) {
    for event in &events.0 {
        let (Event::Noise { by, .. } | Event::Said { by, .. }) = *event else { continue };
        let Ok(maker) = bodies.get(roster.all[by.index()]) else { continue };
        let (noise, speech) = match event {
            Event::Noise { kind, at, loudness_db, .. } => (Some((*kind, *at, *loudness_db)), None),
            Event::Said { speech, .. } => match speech.medium {
                Medium::Voice(volume) => {
                    (Some((SoundKind::Voice, maker.eye(), WHISPER_DB + (SHOUT_DB - WHISPER_DB) * volume)), Some(speech))
                }
                Medium::Radio => (None, Some(speech)),
            },
            _ => continue,
        };
        for (&id, listener, mut percepts) in listeners.iter_mut().filter(|(id, body, _)| **id != by && body.is_alive())
        {
            let is_friendly = listener.team == maker.team;
            if let Some((kind, at, loudness_db)) = noise {
                if listener.condition.is_stunned() {
                    continue;
                }
                let ear = listener.eye();
                let Some((volume_db, walls)) = arrival(at, loudness_db, ear, &terrain.space) else { continue };
                let mut rng =
                    random::stream(clock.seed, "hearing", [u64::from(id.0) << 32 | u64::from(by.0), clock.tick]);
                let sigma_m = BEARING_ERROR * at.distance(ear) * (1.0 + 0.3 * f64::from(walls));
                let error = random::scatter(&mut rng, sigma_m).extend(random::scatter(&mut rng, 0.3 * sigma_m).x);
                let volume_db = volume_db + rng.random_range(-VOLUME_ERROR_DB..VOLUME_ERROR_DB);
                percepts.hear(Sound { kind, position: at + error, volume_db, tick: clock.tick, is_friendly });
            }
            let is_radio = noise.is_none();
            if let Some(speech) =
                speech.filter(|speech| !is_radio || (is_friendly && speech.to.is_none_or(|to| to == id)))
            {
                percepts.receive(Message {
                    sender: by,
                    to: speech.to,
                    is_radio,
                    phrase: speech.phrase.clone(),
                    tick: clock.tick,
                });
            }
        }
    }
}

/// Civilians listen this often, each on its own ticks, and only for what is at least this loud.
const OVERHEAR_EVERY_TICKS: u64 = 30;
const ALARMING_DB: f64 = 73.0;

/// The shots and blasts that not every civilian has had its turn to hear. Those close together count once.
#[derive(Resource, Debug, Clone, Default, serde::Serialize)]
pub struct Uproar(Vec<Sound>);

pub fn overhear(
    (clock, terrain, roster, events): (Res<Clock>, Res<Terrain>, Res<Roster>, Res<Events>),
    mut uproar: ResMut<Uproar>,
    mut listeners: Query<(&Body, &mut Percepts), With<Pedestrian>>,
) {
    const TOGETHER_M: f64 = 5.0;
    if terrain.pedestrian_mesh.is_none() {
        return;
    }
    uproar.0.retain(|noise| clock.tick - noise.tick < OVERHEAR_EVERY_TICKS);
    for event in &events.0 {
        if let Event::Noise { kind: kind @ (SoundKind::Shot | SoundKind::Blast), at, loudness_db, .. } = *event {
            uproar.0.retain(|noise| noise.position.distance(at) > TOGETHER_M || noise.volume_db > loudness_db);
            uproar.0.push(Sound { kind, position: at, volume_db: loudness_db, tick: clock.tick, is_friendly: false });
        }
    }
    let due =
        roster.all.iter().skip((clock.tick % OVERHEAR_EVERY_TICKS) as usize).step_by(OVERHEAR_EVERY_TICKS as usize);
    let mut in_order = listeners.iter_many_mut(due);
    while let Some((body, mut percepts)) = in_order.fetch_next() {
        percepts.age(&clock);
        let as_heard = |noise: &Sound| {
            let is_near = heard_db(noise.volume_db, noise.position.distance(body.eye())) >= ALARMING_DB;
            let (volume_db, _) =
                is_near.then(|| arrival(noise.position, noise.volume_db, body.eye(), &terrain.space))??;
            (volume_db >= ALARMING_DB).then_some(Sound { volume_db, tick: clock.tick, ..*noise })
        };
        let loudest = uproar.0.iter().filter_map(as_heard).max_by(|a, b| a.volume_db.total_cmp(&b.volume_db));
        loudest.into_iter().for_each(|sound| percepts.hear(sound));
    }
}
