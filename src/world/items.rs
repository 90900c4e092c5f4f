//! Things that lie about to be picked up.

use std::sync::Arc;

use bevy::ecs::prelude::*;
use defilade_nav::agent::body::REACH_M;
use defilade_nav::clock::ticks;
use defilade_nav::collision::{Mask, Space};
use glam::{DVec2, DVec3};
use rapier3d::prelude::ColliderBuilder;
use serde::{Deserialize, Serialize};

use super::{Body, Clock, Simulation, Terrain};
use crate::combat::kit::{Arm, Kit, MAX_WEAPONS};
use crate::physics::{Loose, Physics};
use crate::planning::Stage;

/// What was dropped is cleared away after this long, so that an endless match does not fill up.
const LITTER_S: f64 = 120.0;
const MAX_ARMOUR: f64 = 100.0;
/// An item's middle lies this far above the floor.
const LYING_M: f64 = 0.08;

/// Counts up from 0 in the order that items appear, and is never reused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct ItemId(pub u32);

#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Goods {
    Weapon {
        arm: Arm,
        spare_rounds: u32,
    },
    Ammo {
        kind: Arc<str>,
        rounds: u32,
    },
    Bandages(u32),
    Medkits(u32),
    Armour(u32),
    /// An objective item, by name.
    Trophy(Arc<str>),
}

impl Goods {
    /// Its class, its name and how many there are of it.
    pub fn label(&self) -> (&'static str, &str, u32) {
        match self {
            Self::Weapon { arm, .. } => ("weapon", &arm.weapon.name, 1),
            Self::Ammo { kind, rounds } => ("ammo", kind, *rounds),
            Self::Bandages(count) => ("bandage", "bandage", *count),
            Self::Medkits(count) => ("health", "medkit", *count),
            Self::Armour(amount) => ("armour", "armour", *amount),
            Self::Trophy(name) => ("objective", name, 1),
        }
    }

    pub fn is_of_use_to(&self, body: &Body) -> bool {
        match self {
            Self::Weapon { arm, spare_rounds } if carries_like(&body.kit, arm) => arm.loaded + spare_rounds > 0,
            Self::Weapon { .. } => body.kit.arms.len() < MAX_WEAPONS,
            Self::Armour(_) => body.condition.armour < MAX_ARMOUR,
            _ => true,
        }
    }

    /// A second weapon of a kind is only emptied of its rounds.
    fn give_to(self, body: &mut Body) {
        let kit = &mut body.kit;
        let add = |count: &mut u32, more: u32| *count = count.saturating_add(more);
        match self {
            Self::Weapon { arm, spare_rounds } => {
                let is_second = carries_like(kit, &arm);
                add(kit.pouch(&arm.weapon.ammo), spare_rounds.saturating_add(if is_second { arm.loaded } else { 0 }));
                kit.arms.extend((!is_second).then_some(arm));
            }
            Self::Ammo { kind, rounds } => add(kit.pouch(&kind), rounds),
            Self::Bandages(count) => add(&mut kit.bandages, count),
            Self::Medkits(count) => add(&mut kit.medkits, count),
            Self::Armour(amount) => body.condition.armour = (body.condition.armour + f64::from(amount)).min(MAX_ARMOUR),
            Self::Trophy(name) => kit.trophies.push(name),
        }
    }
}

fn carries_like(kit: &Kit, arm: &Arm) -> bool {
    kit.arms.iter().any(|own| own.weapon.name == arm.weapon.name)
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Item {
    pub id: ItemId,
    pub goods: Goods,
    pub at: DVec3,
    /// Until it has come to rest.
    pub loose: Option<Loose>,
    /// When it appears, and when it is cleared away.
    lifetime: std::ops::Range<u64>,
    /// How long after it is taken another appears.
    respawn_s: Option<f64>,
}

#[derive(Resource, Debug, Clone, Default, Serialize)]
pub struct Items {
    list: Vec<Item>,
    made: u32,
    /// Those that are still to appear.
    awaited: Vec<Item>,
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_state_resource(Items::default());
}

pub fn collider() -> ColliderBuilder {
    ColliderBuilder::ball(LYING_M as f32).mass(3.0).friction(1.0).restitution(0.1)
}

impl Items {
    pub fn lying(&self) -> &[Item] {
        &self.list
    }

    fn make(&mut self, goods: Goods, at: DVec3, lifetime: std::ops::Range<u64>) -> Item {
        self.made += 1;
        Item { id: ItemId(self.made - 1), goods, at, loose: None, lifetime, respawn_s: None }
    }

    pub fn place(&mut self, goods: Goods, floor: DVec3, respawn_s: Option<f64>) {
        let item = self.make(goods, floor + DVec3::Z * LYING_M, 0..u64::MAX);
        self.list.push(Item { respawn_s, ..item });
    }

    pub(super) fn add_tossed(&mut self, goods: Goods, loose: Loose, clock: &Clock) {
        let item = self.make(goods, loose.centre, clock.tick..clock.tick + ticks(LITTER_S));
        self.list.push(Item { loose: Some(loose), ..item });
    }

    /// Lays out all that a body carried on the floor beneath it.
    pub(super) fn spill(&mut self, body: &mut Body, stage: &Stage, clock: &Clock) {
        let mut kit = std::mem::take(&mut body.kit);
        let mut spilt = Vec::new();
        for arm in std::mem::take(&mut kit.arms) {
            spilt.push(Goods::Weapon { spare_rounds: std::mem::take(kit.pouch(&arm.weapon.ammo)), arm });
        }
        spilt.extend(kit.rounds.into_iter().map(|(kind, rounds)| Goods::Ammo { kind, rounds }));
        spilt.extend([Goods::Bandages(kit.bandages), Goods::Medkits(kit.medkits)]);
        spilt.extend(kit.trophies.into_iter().map(Goods::Trophy));
        let floor = stage.nav.drop_to_floor(&stage.level, body.motion.feet + DVec3::Z * 0.1).map(|place| place.feet);
        for (index, goods) in spilt.into_iter().filter(|goods| goods.label().2 > 0).enumerate() {
            let is_trophy = matches!(goods, Goods::Trophy(_));
            // An objective item must stay within reach, even of one who fell into lava.
            let floor = floor
                .unwrap_or_else(|| if is_trophy { stage.nearest_ground(body.motion.feet) } else { body.motion.feet });
            let at = floor + (DVec2::from_angle(2.4 * index as f64) * 0.22).extend(LYING_M);
            let item =
                self.make(goods, at, clock.tick..if is_trophy { u64::MAX } else { clock.tick + ticks(LITTER_S) });
            self.list.push(item);
        }
    }

    /// The item that a body would get by reaching for `wanted`, or for whatever is nearest.
    pub fn within_reach(&self, wanted: Option<ItemId>, body: &Body, space: &Space) -> Option<&Item> {
        let range_m = |item: &Item| item.at.distance(body.motion.feet);
        let can_take = |item: &&Item| {
            wanted.is_none_or(|id| id == item.id)
                && range_m(item) <= REACH_M
                && item.goods.is_of_use_to(body)
                && space.is_clear(body.eye(), item.at + DVec3::Z * 0.2, Mask::BULLET)
        };
        self.list.iter().filter(can_take).min_by(|a, b| range_m(a).total_cmp(&range_m(b)))
    }

    pub(super) fn pick_up(
        &mut self,
        wanted: Option<ItemId>,
        body: &mut Body,
        space: &Space,
        physics: &mut Physics,
        clock: &Clock,
    ) {
        let Some(item) = self.within_reach(wanted, body, space).cloned() else { return };
        self.list.retain(|other| other.id != item.id);
        item.loose.iter().for_each(|loose| physics.remove(loose));
        if let Some(wait_s) = item.respawn_s {
            let next = self.make(item.goods.clone(), item.at, clock.tick + ticks(wait_s)..u64::MAX);
            self.awaited.push(Item { respawn_s: item.respawn_s, ..next });
        }
        item.goods.give_to(body);
    }
}

/// Items leave Rapier once they lie still, come when they are due and go when they are old.
pub fn follow(clock: Res<Clock>, terrain: Res<Terrain>, mut physics: ResMut<Physics>, mut items: ResMut<Items>) {
    let Items { list, awaited, .. } = &mut *items;
    list.extend(awaited.extract_if(.., |item| clock.tick >= item.lifetime.start));
    list.retain_mut(|item| {
        let stays = clock.tick < item.lifetime.end;
        if let Some(mut loose) = item.loose.take() {
            let is_moving = physics.follow(&mut loose);
            item.at = loose.centre;
            if stays && is_moving && !terrain.stage.level.is_beneath(item.at) {
                item.loose = Some(loose);
            } else {
                physics.remove(&loose);
            }
        }
        stays
    });
}
