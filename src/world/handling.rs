//! What takes a body's hands and some time: reloading, drawing, throwing, picking up and first aid.

use bevy::ecs::prelude::*;
use bevy::ecs::system::SystemParam;
use defilade_nav::clock::ticks;
use defilade_nav::collision::{Mask, Space};
use defilade_nav::random;
use glam::DVec2;
use serde::Serialize;

use super::command::bounded;
use super::events::Events;
use super::{
    Act, Body, BodyId, Clock, Command, Event, Goods, Grenades, Items, Phase, Roster, Simulation, SoundKind, Terrain,
};
use crate::combat::condition::FULL_HEALTH;
use crate::physics::Physics;

const UNJAM_S: f64 = 1.5;
const THROW_S: f64 = 0.4;
const BANDAGE_S: f64 = 3.0;
const TENDING_M: f64 = 2.0;
const HEAL_S: f64 = 5.0;
const MEDKIT_HEALTH: f64 = 50.0;
const HANDLING_DB: f64 = 50.0;
/// A weapon thrown at full strength, and one merely dropped.
const TOSS_MPS: f64 = 8.0;
const DROP_STRENGTH: f64 = 0.25;

/// What the hands are busy with.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Task {
    /// Reloading.
    Reload,
    /// Clearing a jam.
    Unjam,
    /// Raising a weapon.
    Draw,
    /// Winding up to throw with this strength.
    Throw(f64),
    /// Putting on a bandage.
    Bandage,
    /// Using a medkit.
    Heal,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Hands {
    /// With the tick at which it is done.
    task: Option<(Task, u64)>,
    /// The first tick at which the weapon can fire again.
    pub ready_tick: u64,
    pub fired_tick: Option<u64>,
    /// How far recoil has carried the muzzle off the aim: left, and up.
    pub recoil_rad: DVec2,
    /// How many more shots this pull of the trigger gives, and whether they come even once it is released.
    pub(super) shots_left: u32,
    pub(super) is_in_burst: bool,
    pub(super) was_pulled: bool,
}

impl Hands {
    /// The tick at which the task is done.
    pub fn done_tick(&self) -> Option<u64> {
        self.task.map(|(_, done_tick)| done_tick)
    }

    pub fn task(&self) -> Option<Task> {
        self.task.map(|(task, _)| task)
    }
}

impl Body {
    /// Whether another is a friend who is bleeding, and within reach of its bandage.
    pub fn can_tend(&self, other: &Self, space: &Space) -> bool {
        other.team == self.team
            && other.is_alive()
            && other.condition.bleeding_per_s > 0.0
            && other.motion.feet.distance(self.motion.feet) < TENDING_M
            && space.is_clear(self.eye(), other.eye(), Mask::BODY)
    }

    /// Starts a task, if it can be done and would do any good.
    pub(super) fn begin(&mut self, task: Task, clock: &Clock) -> bool {
        let (kit, condition) = (&self.kit, &self.condition);
        let lasts_s = match task {
            Task::Reload => kit.held().filter(|arm| kit.can_reload(arm)).map(|arm| arm.weapon.reload_s),
            Task::Unjam => kit.held().filter(|arm| arm.is_jammed).map(|_| UNJAM_S),
            Task::Draw => kit.held().map(|arm| arm.weapon.draw_s),
            Task::Throw(_) => kit.held().filter(|arm| arm.loaded > 0 || !arm.weapon.is_thrown).map(|_| THROW_S),
            Task::Bandage => (kit.bandages > 0 && condition.bleeding_per_s > 0.0).then_some(BANDAGE_S),
            Task::Heal => (kit.medkits > 0 && condition.health < FULL_HEALTH).then_some(HEAL_S),
        };
        self.hands.task = lasts_s.map(|lasts_s| (task, clock.tick + ticks(lasts_s)));
        self.hands.shots_left = 0;
        lasts_s.is_some()
    }
}

/// What hands reach into.
#[derive(SystemParam)]
pub struct Surroundings<'w> {
    pub clock: Res<'w, Clock>,
    pub terrain: Res<'w, Terrain>,
    pub events: ResMut<'w, Events>,
    pub physics: ResMut<'w, Physics>,
    pub grenades: ResMut<'w, Grenades>,
    pub items: ResMut<'w, Items>,
}

pub fn plugin(simulation: &mut Simulation) {
    simulation.add_systems(Phase::Act, use_hands.after(super::command::obey_all));
}

fn use_hands(roster: Res<Roster>, mut world: Surroundings, mut bodies: Query<(&BodyId, &mut Body, &mut Command)>) {
    // Those who would begin a bandage that they do not need themselves, or have finished one.
    let mut helpers = Vec::new();
    let mut in_order = bodies.iter_many_mut(&roster.soldiers);
    while let Some((&id, mut body, mut command)) = in_order.fetch_next() {
        let act = command.act.take();
        if !body.can_act() {
            body.hands.task = None;
            continue;
        }
        if let Some((task, _)) = body.hands.task.take_if(|(_, done_tick)| world.clock.tick >= *done_tick) {
            helpers.extend((task == Task::Bandage && body.condition.bleeding_per_s == 0.0).then_some((id, true)));
            world.finish(task, id, &mut body);
        }
        if let Some(act) = act.filter(|act| body.hands.task.is_none() || matches!(act, Act::Select(_) | Act::Surrender))
        {
            world.act(act, id, &mut body);
            helpers.extend((act == Act::Bandage && body.hands.task.is_none()).then_some((id, false)));
        }
    }
    for (id, has_finished) in helpers {
        let Ok((_, helper, _)) = bodies.get(roster.all[id.index()]) else { continue };
        let mut others = bodies.iter_many(&roster.soldiers);
        let Some((&patient, ..)) = others.find(|(_, other, _)| helper.can_tend(other, &world.terrain.space)) else {
            continue;
        };
        let Ok((_, mut body, _)) = bodies.get_mut(roster.all[if has_finished { patient } else { id }.index()]) else {
            continue;
        };
        if has_finished {
            body.condition.bleeding_per_s = 0.0;
        } else if body.kit.bandages > 0 {
            body.hands.task = Some((Task::Bandage, world.clock.tick + ticks(BANDAGE_S)));
        }
    }
}

impl Surroundings<'_> {
    pub fn start(&mut self, task: Task, id: BodyId, body: &mut Body) {
        if body.begin(task, &self.clock) && matches!(task, Task::Reload | Task::Unjam) {
            self.events.noise(id, SoundKind::Handling, body.eye(), HANDLING_DB);
        }
    }

    fn act(&mut self, act: Act, id: BodyId, body: &mut Body) {
        match act {
            Act::Reload => self.start(Task::Reload, id, body),
            Act::Unjam => self.start(Task::Unjam, id, body),
            Act::Bandage => self.start(Task::Bandage, id, body),
            Act::Heal => self.start(Task::Heal, id, body),
            Act::Throw(strength) => self.start(Task::Throw(bounded(strength, 0.0, 1.0)), id, body),
            Act::Select(slot) => {
                if usize::from(slot) < body.kit.arms.len() && usize::from(slot) != body.kit.selected {
                    body.kit.selected = slot.into();
                    self.start(Task::Draw, id, body);
                }
            }
            Act::NextMode => body.kit.held_mut().into_iter().for_each(|arm| arm.mode = arm.next_mode()),
            Act::Drop => self.toss(DROP_STRENGTH, id, body),
            Act::PickUp(wanted) => {
                let was_unarmed = body.kit.held().is_none();
                self.items.pick_up(wanted, body, &self.terrain.space, &mut self.physics, &self.clock);
                if was_unarmed {
                    self.start(Task::Draw, id, body);
                }
            }
            Act::Surrender => body.has_surrendered = true,
            Act::PutDown(index) if (index as usize) < body.kit.trophies.len() => {
                let name = body.kit.trophies.remove(index as usize);
                self.items.place(Goods::Trophy(name), self.terrain.stage.floor_under(body.motion.feet), None);
            }
            Act::PutDown(_) => {}
        }
    }

    fn finish(&mut self, task: Task, id: BodyId, body: &mut Body) {
        match task {
            Task::Draw => {}
            Task::Reload => body.kit.reload(),
            Task::Unjam => body.kit.held_mut().into_iter().for_each(|arm| arm.is_jammed = false),
            Task::Bandage => (body.kit.bandages, body.condition.bleeding_per_s) = (body.kit.bandages - 1, 0.0),
            Task::Heal => {
                (body.kit.medkits, body.condition.bleeding_per_s) = (body.kit.medkits - 1, 0.0);
                body.condition.health = (body.condition.health + MEDKIT_HEALTH).min(FULL_HEALTH);
            }
            Task::Throw(strength) => match body.kit.held_mut().filter(|arm| arm.weapon.is_thrown) {
                Some(arm) => {
                    arm.loaded -= 1;
                    let weapon = arm.weapon.clone();
                    let spread_rad = weapon.spread_rad() * body.unsteadiness();
                    let direction = body.aim.off_by(random::scatter(&mut self.clock.stream("throw", id), spread_rad));
                    let speed_mps = weapon.muzzle_speed_mps * strength * body.stance.swing();
                    self.events.0.push(Event::Shot { by: id });
                    self.events.noise(id, SoundKind::Handling, body.eye(), weapon.loudness_db);
                    self.launch(weapon, id, body.eye(), direction * speed_mps + body.motion.velocity_mps);
                    body.begin(Task::Reload, &self.clock);
                }
                None => self.toss(strength, id, body),
            },
        }
    }

    fn toss(&mut self, strength: f64, id: BodyId, body: &mut Body) {
        if body.kit.held().is_some() {
            let arm = body.kit.arms.remove(body.kit.selected);
            let velocity_mps = body.aim.direction() * TOSS_MPS * strength + body.motion.velocity_mps;
            let loose =
                self.physics.toss(&self.terrain.stage.level, body.eye(), velocity_mps, super::items::collider());
            self.items.add_tossed(Goods::Weapon { arm, spare_rounds: 0 }, loose, &self.clock);
            body.kit.selected = 0;
            self.start(Task::Draw, id, body);
        }
    }
}
