//! A body's percepts as a row of numbers from -1 to 1, all relative to the way that it faces.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use defilade_nav::agent::body::{BOX, SPRINT_MPS};
use defilade_nav::clock::seconds;
use defilade_nav::collision::Mask;
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use super::compass::Compass;
use super::safe_route::SafeRoute;
use crate::combat::Aim;
use crate::combat::perception::MEMORY_S;
use crate::physics::Props;
use crate::world::{Body, Contact, Percepts, Simulation};

const ENEMIES: usize = 4;
const FRIENDS: usize = 3;
const ITEMS: usize = 4;
/// The body, the compass, enemies, friends, items, a sound and the wary way. The rays follow.
pub const FIXED: usize = 12 + 6 + 9 * ENEMIES + 4 * FRIENDS + 4 * ITEMS + 3 + 3;
const FAR_M: f64 = 100.0;
const RAY_M: f64 = 20.0;
/// Above all that a body steps over.
const RAY_HEIGHT_M: f64 = 0.7;

pub struct View<'a> {
    pub simulation: &'a Simulation,
    pub body: &'a Body,
    pub percepts: &'a Percepts,
    pub compass: &'a Compass,
    pub wary_way: Option<&'a SafeRoute>,
    /// Enemies whose places it was told.
    pub briefed: &'a [(crate::world::BodyId, DVec3)],
    pub time_left: f64,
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
            self.time_left,
        ]
    }

    fn heading(&self) -> [f64; 6] {
        let Some((corner, goal)) = self.compass.next_corner().zip(self.compass.goal()) else { return [0.0; 6] };
        let ([_, ahead, left, _], [_, goal_ahead, goal_left, _]) = (self.towards(corner), self.towards(goal));
        [1.0, ahead, left, self.compass.left_m / FAR_M, goal_ahead, goal_left]
    }

    fn wary_heading(&self) -> [f64; 3] {
        self.wary_way.map_or([0.0; 3], |way| {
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

    fn enemies(&self) -> SmallVec<[[f64; 9]; 8]> {
        let is_enemy = |it: &&Contact| it.is_enemy_of(self.body.team);
        let unseen = self.briefed.iter().filter(|(id, _)| self.percepts.contact(*id).is_none());
        let told =
            unseen.map(|&(_, feet)| self.towards(feet)).map(|[a, b, c, d]| [a, b, c, d, 0.0, 0.0, 0.0, 0.0, 1.0]);
        self.percepts.contacts.iter().filter(is_enemy).map(|it| self.enemy(it)).chain(told).collect()
    }

    fn sound(&self) -> [f64; 3] {
        let heard = self.percepts.sounds.iter().filter(|it| !it.is_friendly && self.age_s(it.tick) < 1.0);
        heard.max_by(|a, b| a.volume_db.total_cmp(&b.volume_db)).map_or([0.0; 3], |sound| {
            let [_, ahead, left, _] = self.towards(sound.position);
            [sound.volume_db / 140.0, ahead, left]
        })
    }

    fn ray(&self, turn_rad: f64) -> f64 {
        let from = self.body.motion.feet + DVec3::Z * RAY_HEIGHT_M;
        let way = (DVec2::from_angle(self.body.aim.yaw_rad + turn_rad) * RAY_M).extend(0.0);
        let wall = self.simulation.world_query().space().free_share(from, from + way, Mask::BODY);
        wall * self
            .simulation
            .world
            .resource::<Props>()
            .first_hit(from, from + way * wall)
            .map_or(1.0, |(share, _)| share)
    }

    pub fn write(&self, row: &mut [f32]) {
        let mut cells = row.iter_mut();
        let mut put =
            |values: &[f64]| values.iter().zip(&mut cells).for_each(|(it, cell)| *cell = it.clamp(-1.0, 1.0) as f32);
        put(&self.own());
        put(&self.heading());
        put_nearest(self.enemies(), ENEMIES, &mut put);
        let friends = self.percepts.contacts.iter().filter(|it| it.team == self.body.team && it.is_in_play());
        put_nearest(friends.map(|it| self.towards(it.feet)).collect(), FRIENDS, &mut put);
        let items = self.simulation.world_query().items(self.body, |item| item.goods.is_of_use_to(self.body));
        put_nearest(items.map(|item| self.towards(item.at)).collect(), ITEMS, &mut put);
        put(&self.sound());
        put(&self.wary_heading());
        let rays = cells.len();
        cells.enumerate().for_each(|(index, cell)| *cell = self.ray(TAU * index as f64 / rays as f64) as f32);
    }
}

/// The fourth number of each is its range. Slots that are left over are 0.
fn put_nearest<const SIZE: usize>(mut all: SmallVec<[[f64; SIZE]; 8]>, slots: usize, put: &mut impl FnMut(&[f64])) {
    all.sort_by(|a, b| a[3].total_cmp(&b[3]));
    all.resize(slots, [0.0; SIZE]);
    all.iter().for_each(|one| put(one));
}
