//! Tracers and the puffs where bullets land.

use bevy::prelude::*;

use super::Frame;
use super::live::Happened;
use crate::sim::Event;

const TRACER_S: f32 = 0.12;
const PUFF_S: f32 = 0.35;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, draw_effects.in_set(Frame::Draw));
}

fn draw_effects(
    time: Res<Time>,
    mut happened: MessageReader<Happened>,
    mut shown: Local<Vec<(f32, Event)>>,
    mut gizmos: Gizmos,
) {
    shown.iter_mut().for_each(|(age_s, _)| *age_s += time.delta_secs());
    shown.retain(|(age_s, _)| *age_s < PUFF_S);
    shown.extend(happened.read().map(|happened| (0.0, happened.0)));
    for &(age_s, event) in shown.iter() {
        let mut puff = |at: Vec3, normal: Vec3, colour: Color| {
            let (across, along) = normal.any_orthonormal_pair();
            for spray in [across, along, -across, -along, Vec3::ZERO].map(|aside| normal + aside * 0.7) {
                gizmos.line(
                    at + spray * 0.5 * age_s,
                    at + spray * (0.08 + 0.7 * age_s),
                    colour.with_alpha(1.0 - age_s / PUFF_S),
                );
            }
        };
        match event {
            Event::Impact { at, normal } => puff(at.as_vec3(), normal.as_vec3(), Color::srgb(0.95, 0.92, 0.85)),
            Event::Hit { at, .. } => puff(at.as_vec3(), Vec3::Z, Color::srgb(0.8, 0.05, 0.05)),
            Event::Flight { from, to } if age_s < TRACER_S => {
                gizmos.line(from.as_vec3(), to.as_vec3(), Color::srgba(1.0, 0.85, 0.4, 1.0 - age_s / TRACER_S))
            }
            _ => {}
        }
    }
}
