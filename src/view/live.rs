//! Steps the match in real time and passes its events on.

use bevy::prelude::*;
use glam::DVec3;

use super::Frame;
use super::controls::Controls;
use super::panel::Overlay;
use crate::ai::Journal;
use crate::scenario::{Input, Range};
use crate::sim::{self, Body};
use crate::soldier::TICK_S;

#[derive(Resource)]
pub struct Live {
    pub range: Range,
    /// Time that has passed but is less than a tick.
    owed_s: f64,
    /// A screenshot shows one tick, however long it takes to draw.
    pub is_still: bool,
}

#[derive(Message, Clone, Copy)]
pub struct Happened(pub sim::Event);

impl Live {
    pub fn new(mut range: Range, at_tick: u64, is_still: bool) -> Self {
        range.simulation.world.resource_mut::<Journal>().is_watched = true;
        (0..at_tick).for_each(|_| range.simulation.step());
        Self { range, owed_s: 0.0, is_still }
    }

    pub fn player(&self) -> Option<&Body> {
        self.range.simulation.get(self.range.player)
    }

    /// Between the last two ticks, as far as real time has come.
    pub fn feet_of(&self, body: &Body) -> DVec3 {
        body.last_feet.lerp(body.motion.feet, self.owed_s / TICK_S)
    }
}

pub fn plugin(app: &mut App) {
    app.add_message::<Happened>().add_systems(Update, step.in_set(Frame::Step));
}

fn step(
    time: Res<Time>,
    overlay: Res<Overlay>,
    mut live: ResMut<Live>,
    mut controls: ResMut<Controls>,
    mut happened: MessageWriter<Happened>,
) {
    let is_running = if overlay.is_open { !overlay.is_paused } else { controls.is_captured };
    if live.is_still || !is_running {
        return;
    }
    live.owed_s += time.delta_secs_f64();
    while live.owed_s >= TICK_S {
        live.owed_s -= TICK_S;
        live.range.apply(Input::Command(controls.take_command()));
        live.range.simulation.step();
        happened.write_batch(live.range.simulation.events().iter().copied().map(Happened));
    }
}
