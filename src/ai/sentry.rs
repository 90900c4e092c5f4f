//! A brain that stands, watches all round and shoots at the enemies that it notices.

use bevy::ecs::prelude::*;
use serde::Serialize;

use super::Journal;
use super::gunner::Gunner;
use super::journal::Decision;
use crate::sim::{BodyId, Clock, Command, Contact, Percepts};

#[derive(Component, Debug, Clone, Default, Serialize)]
pub struct Sentry {
    gunner: Gunner,
    target: Option<BodyId>,
}

pub fn watch(
    clock: Res<Clock>,
    mut journal: ResMut<Journal>,
    mut sentries: Query<(&BodyId, &Percepts, &mut Sentry, &mut Command)>,
) {
    for (&id, percepts, mut sentry, mut command) in &mut sentries {
        *command = Command::default();
        let enemies = || {
            percepts
                .contacts
                .iter()
                .filter(|contact| contact.is_in_view && contact.is_alive && contact.team != percepts.own.team)
        };
        let range_m = |contact: &Contact| contact.feet.distance(percepts.own.motion.feet);
        let target = enemies()
            .find(|contact| Some(contact.id) == sentry.target)
            .or_else(|| enemies().min_by(|a, b| range_m(a).total_cmp(&range_m(b))));
        if target.map(|contact| contact.id) != sentry.target {
            sentry.target = target.map(|contact| contact.id);
            journal.record(&clock, id, || Decision {
                choice: target.map_or("watch".to_owned(), |contact| format!("fire at body {}", contact.id.0)),
                reason: if target.is_some() { "it is the nearest enemy in view" } else { "no enemy is in view" },
                options: enemies().map(|contact| (format!("body {}", contact.id.0), range_m(contact))).collect(),
            });
        }
        if let Some(target) = target {
            sentry.gunner.engage(target, (id, percepts), &clock, &mut command);
        }
    }
}
