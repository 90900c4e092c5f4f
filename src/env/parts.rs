//! A body's percepts as named parts. Each is rows of numbers from -1 to 1, relative to the way that the body faces.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use defilade_nav::agent::body::{BOX, SPRINT_MPS};
use defilade_nav::clock::seconds;
use defilade_nav::collision::{Mask, Space};
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::controls::{ArmKind, slot_of};
use super::learner::Learner;
use crate::ai::{EnemyMemory, FireControl};
use crate::combat::Aim;
use crate::combat::perception::MEMORY_S;
use crate::physics::Props;
use crate::scenario::Referee;
use crate::world::{Body, Contact, Percepts, Simulation, Speech, Team};

const FAR_M: f64 = 100.0;
const RAY_M: f64 = 20.0;
/// Above all that a body steps over.
const RAY_HEIGHT_M: f64 = 0.7;
/// The most grenades or bandages that are told apart.
const MANY: f64 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    Body,
    Kit,
    Compass,
    Objective,
    Enemies,
    Reports,
    Friends,
    Squad,
    Civilians,
    Items,
    Grenades,
    Sound,
    Messages,
    SafeRoute,
    Rays,
}

const PLACED: &[&str] = &["known", "ahead", "left", "range"];

#[rustfmt::skip]
const PARTS: [(Part, &str, Option<usize>, &[&str]); 15] = [
    (Part::Body, "body", None, &[
        "health", "armour", "speed_ahead", "speed_left", "pitch", "height", "loaded", "busy", "wound_ahead", "wound_left",
        "suppression", "time_left",
    ]),
    (Part::Kit, "kit", None, &[
        "primary", "secondary", "grenade", "smoke", "grenades", "smokes", "bandages", "bleeding", "fatigue", "lean", "shot_wait",
    ]),
    (Part::Compass, "compass", None, &["known", "ahead", "left", "length", "end_ahead", "end_left"]),
    (Part::Objective, "objective", None, &["known", "ahead", "left", "range", "up", "done"]),
    (Part::Enemies, "enemies", Some(4), &["known", "ahead", "left", "range", "in_view", "aim_left", "aim_up", "facing", "age"]),
    (Part::Reports, "reports", Some(2), &["known", "ahead", "left", "range", "doubt", "age"]),
    (Part::Friends, "friends", Some(3), PLACED),
    (Part::Squad, "squad", Some(3), &["known", "ahead", "left", "range", "unarmed"]),
    (Part::Civilians, "civilians", Some(4), PLACED),
    (Part::Items, "items", Some(4), PLACED),
    (Part::Grenades, "grenades", Some(1), PLACED),
    (Part::Sound, "sound", None, &["volume", "ahead", "left"]),
    (Part::Messages, "messages", None, PLACED),
    (Part::SafeRoute, "safe_route", None, &["ahead", "left", "length"]),
    (Part::Rays, "rays", None, &["range"]),
];

impl Part {
    pub const ALL: [Self; PARTS.len()] = {
        let (mut all, mut index) = ([Self::Body; PARTS.len()], 0);
        while index < all.len() {
            all[index] = PARTS[index].0;
            index += 1;
        }
        all
    };
    pub const DEFAULT: [Self; 10] = [
        Self::Body,
        Self::Kit,
        Self::Compass,
        Self::Objective,
        Self::Enemies,
        Self::Reports,
        Self::Squad,
        Self::Sound,
        Self::Messages,
        Self::Rays,
    ];

    pub fn name(self) -> &'static str {
        PARTS[self as usize].1
    }

    /// For a part that has a row for each of the nearest few.
    pub fn default_slots(self) -> Option<usize> {
        PARTS[self as usize].2
    }

    pub fn columns(self) -> &'static [&'static str] {
        PARTS[self as usize].3
    }

    pub fn has_rows(self) -> bool {
        self.default_slots().is_some() || self == Self::Messages
    }
}

pub struct View<'a> {
    pub simulation: &'a Simulation,
    pub body: &'a Body,
    pub percepts: &'a Percepts,
    pub learner: &'a Learner,
    pub phrases: &'a [Speech],
    /// When the last step began.
    pub since_tick: u64,
}

fn put(values: impl IntoIterator<Item = f64>, cells: &mut [f32]) {
    cells.iter_mut().zip(values).for_each(|(cell, value)| *cell = value.clamp(-1.0, 1.0) as f32);
}

/// The fourth number of each is its range.
fn put_nearest<const SIZE: usize>(all: impl Iterator<Item = [f64; SIZE]>, cells: &mut [f32]) {
    let mut all: SmallVec<[[f64; SIZE]; 8]> = all.collect();
    all.sort_by(|a, b| a[3].total_cmp(&b[3]));
    put(all.into_iter().flatten(), cells);
}

impl View<'_> {
    /// Ahead and to the left.
    fn local(&self, offset: DVec3) -> DVec2 {
        DVec2::from_angle(-self.body.aim.yaw_rad).rotate(offset.truncate())
    }

    /// That it is there, its direction and its range.
    fn towards(&self, feet: DVec3) -> [f64; 4] {
        let offset = feet - self.body.motion.feet;
        let way = self.local(offset).normalize_or_zero();
        [1.0, way.x, way.y, offset.length() / FAR_M]
    }

    fn age_s(&self, tick: u64) -> f64 {
        seconds(self.simulation.tick().saturating_sub(tick))
    }

    fn own(&self) -> [f64; 12] {
        let Body { condition, motion, kit, .. } = self.body;
        let velocity = self.local(motion.velocity_mps) / SPRINT_MPS;
        let hurt =
            self.percepts.hurt.map_or(DVec2::ZERO, |hurt| self.local(hurt.from) * libm::exp(-self.age_s(hurt.tick)));
        let loaded = kit
            .held()
            .filter(|arm| !arm.is_jammed)
            .map_or(0.0, |arm| f64::from(arm.loaded) / f64::from(arm.weapon.magazine));
        [
            condition.health / 100.0,
            condition.armour / 100.0,
            velocity.x,
            velocity.y,
            self.body.aim.pitch_rad / FRAC_PI_2,
            self.body.stance.height_m / BOX.height_m,
            loaded,
            self.body.hands.task().is_some().into(),
            hurt.x,
            hurt.y,
            condition.suppression,
            1.0 - self.simulation.tick() as f64
                / self.simulation.world.resource::<Referee>().rules.time_limit_ticks as f64,
        ]
    }

    fn kit(&self) -> impl Iterator<Item = f64> {
        let Body { kit, condition, stance, .. } = self.body;
        let left =
            |kind| slot_of(kind, kit).map_or(0, |slot| kit.arms[slot].loaded + kit.spare_for(&kit.arms[slot].weapon));
        let wait =
            self.simulation.get::<FireControl>(self.learner.body).map(|it| it.wait_ticks(self.simulation.tick()));
        let held = ArmKind::ALL.map(|kind| f64::from(slot_of(kind, kit) == Some(kit.selected)));
        let counts =
            [left(ArmKind::Grenade), left(ArmKind::Smoke), kit.bandages + kit.medkits].map(|it| f64::from(it) / MANY);
        held.into_iter().chain(counts).chain([
            condition.bleeding_per_s,
            condition.fatigue,
            stance.lean,
            seconds(wait.unwrap_or(0)),
        ])
    }

    fn objective(&self) -> [f64; 6] {
        let Some((objective, _, progress)) = self.simulation.world.resource::<Referee>().open(self.body.team).next()
        else {
            return [0.0; 6];
        };
        let done = progress.done as f64 / progress.needed.max(1) as f64;
        // How many enemies are down is not known until they are seen to be.
        objective.circle().map_or([0.0; 6], |circle| {
            let [known, ahead, left, range] = self.towards(circle.centre.feet);
            [known, ahead, left, range, (circle.centre.feet.z - self.body.motion.feet.z) / RAY_M, done]
        })
    }

    fn heading(&self) -> [f64; 6] {
        let compass = &self.learner.compass;
        let Some((corner, goal)) = compass.next_corner().zip(compass.goal()) else { return [0.0; 6] };
        let ([_, ahead, left, _], [_, goal_ahead, goal_left, _]) = (self.towards(corner), self.towards(goal));
        [1.0, ahead, left, compass.left_m / FAR_M, goal_ahead, goal_left]
    }

    fn wary_heading(&self) -> [f64; 3] {
        self.learner.safe_route.as_ref().map_or([0.0; 3], |way| {
            let [_, ahead, left, _] = self.towards(way.ahead);
            [ahead, left, way.left_m / FAR_M]
        })
    }

    fn enemy(&self, contact: &Contact) -> [f64; 9] {
        let ([_, ahead, left, range], offset) = (self.towards(contact.feet), contact.visible_point - self.body.eye());
        // Roots, as the turns of an action are, so that small errors of aim still show.
        let off = (self.body.aim.turn_to(Aim::along(offset)) / DVec2::new(PI, FRAC_PI_2))
            .map(|it| it.abs().sqrt().copysign(it));
        let facing = -contact.aim.direction().dot(offset.normalize_or_zero());
        [
            1.0,
            ahead,
            left,
            range,
            contact.is_in_view.into(),
            off.x,
            off.y,
            facing,
            self.age_s(contact.seen_tick) / MEMORY_S,
        ]
    }

    fn enemies(&self) -> impl Iterator<Item = [f64; 9]> {
        let is_enemy = |it: &&Contact| it.is_enemy_of(self.body.team);
        let unseen = self.learner.told.iter().filter(|(id, _)| self.percepts.contact(*id).is_none());
        let told =
            unseen.map(|&(_, feet)| self.towards(feet)).map(|[a, b, c, d]| [a, b, c, d, 0.0, 0.0, 0.0, 0.0, 1.0]);
        self.percepts.contacts.iter().filter(is_enemy).map(|it| self.enemy(it)).chain(told)
    }

    /// What a soldier's memory holds, from sounds, wounds, the briefing and its team's radio.
    fn reports(&self) -> impl Iterator<Item = [f64; 6]> {
        let foes = self.simulation.get::<EnemyMemory>(self.learner.body).into_iter().flat_map(|memory| &memory.foes);
        foes.filter(|foe| !foe.is_in_view && !foe.is_lost).map(|foe| {
            let [known, ahead, left, range] = self.towards(foe.feet);
            [known, ahead, left, range, foe.doubt_m / RAY_M, self.age_s(foe.tick) / MEMORY_S]
        })
    }

    /// The radio gives every friend's place.
    fn squad(&self) -> impl Iterator<Item = [f64; 5]> {
        let is_mate = |&(id, it): &(_, &Body)| id != self.learner.body && it.team == self.body.team && it.is_in_play();
        self.simulation.fighters().filter(is_mate).map(|(_, mate)| {
            let [known, ahead, left, range] = self.towards(mate.motion.feet);
            [known, ahead, left, range, mate.kit.arms.is_empty().into()]
        })
    }

    /// The friend who last said a phrase in this step.
    fn sender_of(&self, speech: &Speech) -> [f64; 4] {
        let mut fresh = self.percepts.messages.iter().rev().take_while(|it| it.tick >= self.since_tick);
        let sender = fresh.find(|it| it.is_radio && it.phrase == speech.phrase && it.sender != self.learner.body);
        sender.and_then(|it| self.simulation.get::<Body>(it.sender)).map_or([0.0; 4], |it| self.towards(it.motion.feet))
    }

    fn sound(&self) -> [f64; 3] {
        let heard = self.percepts.sounds.iter().filter(|it| !it.is_friendly && self.age_s(it.tick) < 1.0);
        heard.max_by(|a, b| a.volume_db.total_cmp(&b.volume_db)).map_or([0.0; 3], |sound| {
            let [_, ahead, left, _] = self.towards(sound.position);
            [sound.volume_db / 140.0, ahead, left]
        })
    }

    fn ray(&self, turn_rad: f64, space: &Space, props: &Props) -> f64 {
        let from = self.body.motion.feet + DVec3::Z * RAY_HEIGHT_M;
        let way = (DVec2::from_angle(self.body.aim.yaw_rad + turn_rad) * RAY_M).extend(0.0);
        let wall = space.free_share(from, from + way, Mask::BODY);
        wall * props.first_hit(from, from + way * wall).map_or(1.0, |(share, _)| share)
    }

    /// `cells` are all 0, as empty slots stay.
    pub fn write(&self, part: Part, cells: &mut [f32]) {
        let seen = |team: Team| {
            let known = self.percepts.contacts.iter().filter(move |it| it.team == team && it.is_in_play());
            known.map(|it| self.towards(it.feet))
        };
        let (world_query, count) = (self.simulation.world_query(), cells.len());
        match part {
            Part::Body => put(self.own(), cells),
            Part::Kit => put(self.kit(), cells),
            Part::Compass => put(self.heading(), cells),
            Part::Objective => put(self.objective(), cells),
            Part::Enemies => put_nearest(self.enemies(), cells),
            Part::Reports => put_nearest(self.reports(), cells),
            Part::Friends => put_nearest(seen(self.body.team), cells),
            Part::Squad => put_nearest(self.squad(), cells),
            Part::Civilians => put_nearest(seen(Team::CIVILIAN), cells),
            Part::Items => {
                let items = world_query.items(self.body, |item| item.goods.is_of_use_to(self.body));
                put_nearest(items.map(|item| self.towards(item.at)), cells);
            }
            Part::Grenades => put_nearest(world_query.grenades(self.body).map(|(_, at, _)| self.towards(at)), cells),
            Part::Sound => put(self.sound(), cells),
            Part::Messages => put(self.phrases.iter().flat_map(|speech| self.sender_of(speech)), cells),
            Part::SafeRoute => put(self.wary_heading(), cells),
            Part::Rays => {
                let (space, props) = (world_query.space(), self.simulation.world.resource::<Props>());
                put((0..count).map(|index| self.ray(TAU * index as f64 / count as f64, space, props)), cells);
            }
        }
    }
}
