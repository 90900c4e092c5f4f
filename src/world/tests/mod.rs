//! The simulation's behaviour, in small rooms.

mod bodies;
mod bullets;
mod grenades;
mod panes;
mod senses;
mod ways;
mod weapons;

use std::sync::Arc;

use defilade_nav::clock::ticks;
use glam::DVec3;

use super::{Act, Body, BodyId, BodySpec, Command, Event, Percepts, Simulation, Team, Trigger};
use crate::ai;
use crate::combat::aim::Aim;
use crate::combat::kit::Kit;
use crate::combat::{Armoury, Weapon};
use crate::testing::Sketch;

fn weapon(name: &str) -> Arc<Weapon> {
    Armoury::built_in().get(name, "test").unwrap()
}

/// It neither strays, kicks nor jams.
fn true_weapon(name: &str) -> Arc<Weapon> {
    Arc::new(Weapon { spread_mrad: 0.0, recoil_mrad: 0.0, jam_chance: 0.0, ..(*weapon(name)).clone() })
}

fn armed(team: u8, feet: DVec3, weapon: Arc<Weapon>) -> BodySpec {
    BodySpec { kit: Kit::of([weapon]), ..BodySpec::new(Team(team), feet) }
}

fn start(sketch: &Sketch) -> Simulation {
    Simulation::new(sketch.stage(), 1, &[ai::plugin])
}

fn aiming(aim: Aim) -> Command {
    Command { aim: Some(aim), ..Command::default() }
}

fn firing(aim: Aim) -> Command {
    Command { trigger: Trigger::Normal, ..aiming(aim) }
}

fn shots(events: &[Event]) -> usize {
    events.iter().filter(|event| matches!(event, Event::Shot { .. })).count()
}

fn hits(events: &[Event]) -> usize {
    events.iter().filter(|event| matches!(event, Event::Hit { .. })).count()
}

impl Simulation {
    fn run(&mut self, seconds: f64) -> Vec<Event> {
        let mut events = Vec::new();
        for _ in 0..ticks(seconds) {
            self.step();
            events.extend_from_slice(self.events());
        }
        events
    }

    fn obey(&mut self, id: BodyId, command: Command, seconds: f64) -> Vec<Event> {
        self.set_command(id, command);
        self.run(seconds)
    }

    fn act(&mut self, id: BodyId, act: Act, seconds: f64) -> Vec<Event> {
        self.obey(id, Command { act: Some(act), ..Command::default() }, seconds)
    }

    /// One pull of the trigger, aimed at a point, and time for the bullet to land.
    fn shoot_at(&mut self, id: BodyId, point: DVec3) -> Vec<Event> {
        let body = self.body(id);
        let aim = crate::combat::ballistics::lead(&body.kit.held().unwrap().weapon, body.eye(), point, DVec3::ZERO);
        [self.obey(id, firing(aim), 1.0 / 60.0), self.obey(id, aiming(aim), 0.5)].concat()
    }

    fn add(&mut self, team: u8, feet: DVec3) -> BodyId {
        self.spawn(armed(team, feet, true_weapon("rifle")), ())
    }

    fn body(&self, id: BodyId) -> &Body {
        self.get(id).unwrap()
    }

    fn percepts(&self, id: BodyId) -> &Percepts {
        self.get(id).unwrap()
    }
}
