//! Carries this tick's noises and words to those who can hear them.

use bevy::ecs::prelude::*;
use glam::DVec3;
use rand::RngExt;

use super::{Message, Percepts, Sound};
use crate::geometry::{Mask, Space};
use crate::random;
use crate::sim::events::Events;
use crate::sim::{Body, BodyId, Clock, Event, Medium, Roster, SoundKind, Terrain};
use crate::soldier::perception::{QUIETEST_DB, WALL_DB, heard_db};

/// Past this many walls, sound comes over the roofs instead.
const MOST_WALLS: u32 = 3;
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
    let walls = space.walls_between(from, ear, Mask::BULLET, silencing_walls.min(MOST_WALLS));
    (walls < silencing_walls).then(|| (open_db - WALL_DB * f64::from(walls), walls))
}

pub fn listen(
    (clock, terrain, roster, events): (Res<Clock>, Res<Terrain>, Res<Roster>, Res<Events>),
    bodies: Query<&Body>,
    mut listeners: Query<(&BodyId, &Body, &mut Percepts)>,
) {
    for event in &events.0 {
        let (Event::Noise { by, .. } | Event::Said { by, .. }) = *event else { continue };
        let Ok(maker) = bodies.get(roster.0[by.index()]) else { continue };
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
