//! Bodies and their stable ids.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::agent::controller::Motion;
use defilade_nav::agent::stance::{Posture, Stance};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::handling::Hands;
use super::senses::{Eyesight, Senses};
use super::{Clock, Command, Percepts, Simulation};
use crate::combat::aim::Aim;
use crate::combat::condition::{Condition, FULL_HEALTH};
use crate::combat::kit::Kit;
use crate::combat::silhouette::Silhouette;

/// Counts up from 0 in the order that bodies join, and is never reused.
#[derive(
    Component, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct BodyId(pub u32);

impl BodyId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<BodyId> for u32 {
    fn from(id: BodyId) -> Self {
        id.0
    }
}

/// Counts up from 0 in the order of the scenario's teams.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Team(pub u8);

impl Team {
    /// Those who are on no side.
    pub const CIVILIAN: Self = Self(u8::MAX);
    pub(crate) const CIVILIAN_NAME: &str = "civilians";
}

/// Each body's entity by id. Loops whose order matters go by this, since a query's order can shift.
#[derive(Resource, Default)]
pub struct Roster {
    pub all: Vec<Entity>,
    /// Those that are not civilians, in the same order.
    pub soldiers: Vec<Entity>,
}

#[derive(Component, Debug, Clone, PartialEq, Serialize)]
pub struct Body {
    pub team: Team,
    pub motion: Motion,
    /// Where the feet were when this tick began.
    pub last_feet: DVec3,
    pub aim: Aim,
    pub stance: Stance,
    pub condition: Condition,
    pub kit: Kit,
    pub hands: Hands,
    pub eyesight: Eyesight,
    pub has_surrendered: bool,
    /// It has been taken off the map, or has yet to arrive. It has no health, and cannot be seen.
    pub is_absent: bool,
    /// Whoever wounded it last, and so gets the kill.
    pub wounded_by: Option<BodyId>,
    /// The way gone since the last footfall.
    pub(super) stride_m: f64,
}

impl Body {
    pub fn is_alive(&self) -> bool {
        self.condition.health > 0.0
    }

    /// Neither dead nor surrendered.
    pub fn is_in_play(&self) -> bool {
        self.is_alive() && !self.has_surrendered
    }

    pub fn can_act(&self) -> bool {
        self.is_in_play() && !self.condition.is_collapsed
    }

    pub fn eye(&self) -> DVec3 {
        self.motion.feet + self.stance.eye_offset(self.aim.yaw_rad)
    }

    pub fn silhouette(&self) -> Silhouette {
        Silhouette::new(&self.stance, self.motion.feet, self.aim.yaw_rad)
    }

    /// The factor on its weapon's spread.
    pub fn unsteadiness(&self) -> f64 {
        self.stance.unsteadiness(self.motion.velocity_mps.length().min(10.0)) * self.condition.unsteadiness()
    }
}

/// A body as it joins, and as it comes back.
#[derive(Debug, Clone, Serialize)]
pub struct BodySpec {
    pub name: Arc<str>,
    pub team: Team,
    pub feet: DVec3,
    pub yaw_rad: f64,
    pub posture: Posture,
    pub condition: Condition,
    pub kit: Kit,
    pub eyesight: Eyesight,
    /// The factor on its time to notice.
    pub reaction: f64,
    /// How long it takes to arrive once it is called.
    pub delay_s: f64,
    /// Whether it comes back at another spawn of the map when an enemy is near its own.
    pub respawns_away: bool,
    /// How long it stays out of play; `None` is for good.
    pub respawn_s: Option<f64>,
}

impl BodySpec {
    /// Unarmed, unnamed and unhurt.
    pub fn new(team: Team, feet: DVec3) -> Self {
        Self {
            name: Arc::default(),
            team,
            feet,
            yaw_rad: 0.0,
            posture: Posture::Stand,
            condition: Condition::fresh(FULL_HEALTH, 0.0),
            kit: Kit::default(),
            eyesight: Eyesight::default(),
            reaction: 1.0,
            delay_s: 0.0,
            respawns_away: false,
            respawn_s: None,
        }
    }

    /// It kneels where there is no room to stand.
    pub(super) fn body(&self, space: &defilade_nav::collision::Space) -> Body {
        let motion = Motion::standing_at(self.feet);
        Body {
            team: self.team,
            motion,
            last_feet: motion.feet,
            aim: Aim { yaw_rad: self.yaw_rad, pitch_rad: 0.0 },
            stance: Stance::of(self.posture).fitted(motion.feet, space),
            condition: self.condition,
            kit: self.kit.clone(),
            hands: Hands::default(),
            eyesight: self.eyesight,
            has_surrendered: false,
            is_absent: false,
            wounded_by: None,
            stride_m: 0.0,
        }
    }
}

/// What outlasts a body's death.
#[derive(Component, Debug, Clone, Serialize)]
pub struct SpawnRecord {
    pub body_spec: Arc<BodySpec>,
    pub score: Score,
    /// When it died or surrendered.
    pub(super) out_tick: Option<u64>,
    /// It began with its hands up, and has not been freed.
    pub is_captive: bool,
    /// It is absent, and arrives at this tick or as soon after as there is room.
    pub due_tick: Option<u64>,
}

impl SpawnRecord {
    pub fn call(&mut self, tick: u64) {
        self.due_tick = Some(tick + defilade_nav::clock::ticks(self.body_spec.delay_s));
    }

    pub fn is_called(&self) -> bool {
        self.due_tick.is_some()
    }
}

/// What a body has done in a match, over all its lives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Score {
    /// Rounds fired and grenades thrown.
    pub shots: u32,
    /// Bullets, pellets and blasts that wounded an enemy.
    pub hits: u32,
    /// Enemies that died with it as the last to wound them.
    pub kills: u32,
    /// Those of its kills that came from more than 60° off the way that the enemy faced.
    pub flanking_kills: u32,
    /// Its own.
    pub deaths: u32,
    /// They count as neither hits nor kills.
    pub civilians_killed: u32,
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_component::<Body>();
    simulation.add_state_component::<SpawnRecord>();
}

impl Simulation {
    /// `brain` is whatever components drive the body; with none, it is driven through [`Self::set_command`].
    pub(crate) fn spawn(&mut self, body_spec: BodySpec, brain: impl Bundle) -> BodyId {
        let senses = Senses::new(
            self.world.resource::<Clock>(),
            BodyId(self.world.resource::<Roster>().all.len() as u32),
            body_spec.reaction,
        );
        let (id, entity) = self.add_body(body_spec, (senses, brain));
        self.world.resource_mut::<Roster>().soldiers.push(entity);
        id
    }

    pub(super) fn add_body(&mut self, body_spec: BodySpec, more: impl Bundle) -> (BodyId, Entity) {
        let (id, body) =
            (BodyId(self.world.resource::<Roster>().all.len() as u32), body_spec.body(&self.stage().level.space));
        let command = Command { posture: body_spec.posture, ..Command::default() };
        let spawn_record = SpawnRecord {
            body_spec: Arc::new(body_spec),
            score: Score::default(),
            out_tick: None,
            is_captive: false,
            due_tick: None,
        };
        let entity = self.world.spawn((id, command, Percepts::default(), body, spawn_record, more)).id();
        self.world.resource_mut::<Roster>().all.push(entity);
        (id, entity)
    }

    pub(crate) fn entity(&self, id: BodyId) -> Option<Entity> {
        self.world.resource::<Roster>().all.get(id.index()).copied()
    }

    pub(crate) fn get<T: Component>(&self, id: BodyId) -> Option<&T> {
        self.world.get(self.entity(id)?)
    }

    pub(crate) fn get_mut<T: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        id: BodyId,
    ) -> Option<Mut<'_, T>> {
        self.world.get_mut(self.entity(id)?)
    }

    /// A body's name, such as `blue-1`.
    pub fn name(&self, id: BodyId) -> &str {
        self.get::<SpawnRecord>(id).map_or("", |spawn_record| &spawn_record.body_spec.name)
    }

    /// The id of every body, civilians included.
    pub fn body_ids(&self) -> impl Iterator<Item = BodyId> {
        self.bodies().map(|(id, _)| id)
    }

    /// All but the civilians.
    pub(crate) fn fighters(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        let entities = self.world.resource::<Roster>().soldiers.iter();
        entities.filter_map(|&entity| Some((*self.world.get::<BodyId>(entity)?, self.world.get(entity)?)))
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = (BodyId, &Body)> {
        (0..).map(BodyId).map_while(|id| Some((id, self.get(id)?)))
    }
}
