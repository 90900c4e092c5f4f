//! What a body has seen, heard and felt, for as long as it remembers.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::agent::stance::Stance;
use defilade_nav::clock::ticks;
use glam::DVec3;
use serde::Serialize;

use crate::combat::Weapon;
use crate::combat::aim::Aim;
use crate::combat::perception::{self, MEMORY_S};
use crate::combat::silhouette::Silhouette;
use crate::world::{BodyId, Clock, SoundKind, Team};

const SOUND_KEPT_S: f64 = 3.0;
const MESSAGE_KEPT_S: f64 = 10.0;
const MAX_KEPT: usize = 32;
const CRACK_DB: f64 = 90.0;

/// Another body, as it was last seen.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Contact {
    pub id: BodyId,
    pub team: Team,
    pub feet: DVec3,
    pub velocity_mps: DVec3,
    pub aim: Aim,
    pub stance: Stance,
    pub health: f64,
    pub has_surrendered: bool,
    pub weapon: Option<Arc<Weapon>>,
    /// The best point of it that was in view, and how much of it was.
    pub visible_point: DVec3,
    pub visible_share: f64,
    pub seen_tick: u64,
    pub is_in_view: bool,
}

impl Contact {
    pub fn is_in_play(&self) -> bool {
        self.health > 0.0 && !self.has_surrendered
    }

    /// Whether it is still in the fight, on another side.
    pub fn is_enemy_of(&self, team: Team) -> bool {
        ![team, Team::CIVILIAN].contains(&self.team) && self.is_in_play()
    }

    pub fn silhouette(&self) -> Silhouette {
        Silhouette::new(&self.stance, self.feet, self.aim.yaw_rad)
    }
}

/// Something heard in the last 3 s.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Sound {
    /// What made it.
    pub kind: SoundKind,
    /// Where it seemed to come from: off by about a tenth of its range, and more through walls.
    #[schemars(with = "[f64; 3]")]
    pub position: DVec3,
    /// As it arrived, give or take 1.5 dB.
    pub volume_db: f64,
    /// When it was heard.
    pub tick: u64,
    /// Whether one of the listener's team made it.
    pub is_friendly: bool,
}

/// Words received in the last 10 s.
#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Message {
    /// Who spoke.
    pub sender: BodyId,
    /// Whom it was meant for, if one body.
    pub to: Option<BodyId>,
    /// By radio, or else by voice.
    pub is_radio: bool,
    /// The words.
    pub phrase: Arc<str>,
    /// When it was said.
    pub tick: u64,
}

/// The last wound.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Hurt {
    /// The unit direction from which it came, give or take 0.1 rad.
    #[schemars(with = "[f64; 3]")]
    pub from: DVec3,
    /// When it came.
    pub tick: u64,
}

#[derive(Component, Debug, Clone, Default, PartialEq, Serialize)]
pub struct Percepts {
    /// In order of id.
    pub contacts: Vec<Contact>,
    /// Oldest first.
    pub sounds: Vec<Sound>,
    pub messages: Vec<Message>,
    pub hurt: Option<Hurt>,
    /// Bit `i` is set once the team's objective `i` is met.
    pub objectives_met: u32,
}

impl Percepts {
    pub fn contact(&self, id: BodyId) -> Option<&Contact> {
        self.contacts.binary_search_by_key(&id, |known| known.id).ok().map(|index| &self.contacts[index])
    }

    pub(super) fn see(&mut self, contact: Contact) {
        match self.contacts.binary_search_by_key(&contact.id, |known| known.id) {
            Ok(index) => self.contacts[index] = contact,
            Err(index) => self.contacts.insert(index, contact),
        }
    }

    /// When there are too many, a friend's sound makes way first.
    pub(super) fn hear(&mut self, sound: Sound) {
        if self.sounds.len() == MAX_KEPT {
            self.sounds.remove(self.sounds.iter().position(|old| old.is_friendly).unwrap_or(0));
        }
        self.sounds.push(sound);
    }

    pub(super) fn receive(&mut self, message: Message) {
        if self.messages.len() == MAX_KEPT {
            self.messages.remove(0);
        }
        self.messages.push(message);
    }

    pub(in crate::world) fn hear_crack(&mut self, position: DVec3, miss_m: f64, clock: &Clock) {
        let volume_db = perception::heard_db(CRACK_DB, miss_m);
        self.hear(Sound { kind: SoundKind::Crack, position, volume_db, tick: clock.tick, is_friendly: false });
    }

    pub(in crate::world) fn feel_wound(&mut self, from: DVec3, own: BodyId, clock: &Clock) {
        const ERROR_RAD: f64 = 0.1;
        let error_rad = defilade_nav::random::scatter(&mut clock.stream("wound", own), ERROR_RAD);
        self.hurt = Some(Hurt { from: Aim::along(from).off_by(error_rad), tick: clock.tick });
    }

    pub(super) fn age(&mut self, clock: &Clock) {
        self.contacts.retain(|contact| clock.tick - contact.seen_tick < ticks(MEMORY_S));
        self.sounds.retain(|sound| clock.tick - sound.tick < ticks(SOUND_KEPT_S));
        self.messages.retain(|message| clock.tick - message.tick < ticks(MESSAGE_KEPT_S));
    }

    pub(in crate::world) fn forget(&mut self) {
        *self = Self { objectives_met: self.objectives_met, ..Self::default() };
    }
}
