//! How long each stage of a tick takes, for whoever watches. It is no part of the state.

use std::time::Instant;

use bevy::ecs::prelude::*;

use super::{Phase, Simulation};

pub const PHASES: [(&str, Phase); 6] = [
    ("sense", Phase::Sense),
    ("think", Phase::Think),
    ("act", Phase::Act),
    ("move", Phase::Move),
    ("shoot", Phase::Shoot),
    ("judge", Phase::Judge),
];

/// When each stage began, and when the last one ended.
#[derive(Resource)]
struct Stopwatch([Instant; PHASES.len() + 1]);

impl Simulation {
    pub(crate) fn watch_time(&mut self) {
        self.world.insert_resource(Stopwatch([Instant::now(); _]));
        for index in 0..=PHASES.len() {
            let mut note = (move |mut watch: ResMut<Stopwatch>| watch.0[index] = Instant::now()).into_configs();
            if let Some(&(_, next)) = PHASES.get(index) {
                note = note.before(next);
            }
            if let Some(&(_, last)) = index.checked_sub(1).map(|index| &PHASES[index]) {
                note = note.after(last);
            }
            self.schedule.add_systems(note);
        }
    }

    /// Of the last tick, in the order of [`PHASES`].
    pub(crate) fn phase_times_ms(&self) -> Option<[f32; PHASES.len()]> {
        let Stopwatch(times) = self.world.get_resource()?;
        Some(std::array::from_fn(|index| (times[index + 1] - times[index]).as_secs_f32() * 1000.0))
    }
}
