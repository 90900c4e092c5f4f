//! Tracers, blasts, and the puffs where bullets land.

use bevy::prelude::*;

use super::Frame;
use super::live::{Happened, Live};
use crate::scenario::recording::Mark;

const TRACER_S: f32 = 0.12;
const PUFF_S: f32 = 0.35;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, draw_effects.in_set(Frame::Draw));
}

/// Effects age by the match's clock, so that a paused one shows them.
fn draw_effects(
    live: Res<Live>,
    mut happened: MessageReader<Happened>,
    mut shown: Local<Vec<Happened>>,
    mut gizmos: Gizmos,
) {
    shown.extend(happened.read().cloned());
    shown.retain(|Happened(tick, _)| (0.0..PUFF_S).contains(&live.age_s(*tick)));
    for Happened(tick, mark) in shown.iter() {
        let age_s = live.age_s(*tick);
        let mut puff = |at: Vec3, normal: Vec3, size: f32, colour: Color| {
            let (across, along) = normal.any_orthonormal_pair();
            for spray in [across, along, -across, -along, Vec3::ZERO].map(|aside| (normal + aside * 0.7) * size) {
                gizmos.line(
                    at + spray * 0.5 * age_s,
                    at + spray * (0.08 + 0.7 * age_s),
                    colour.with_alpha(1.0 - age_s / PUFF_S),
                );
            }
        };
        match *mark {
            Mark::Impact { at, normal } => puff(at.as_vec3(), normal.as_vec3(), 1.0, Color::srgb(0.95, 0.92, 0.85)),
            Mark::Hit { at, .. } => puff(at.as_vec3(), Vec3::Z, 1.0, Color::srgb(0.8, 0.05, 0.05)),
            Mark::Blast { at, radius_m } => {
                for turn in 0..12 {
                    let outward = Vec2::from_angle(2.4 * turn as f32).extend(0.2 * turn as f32).normalize();
                    puff(
                        at.as_vec3(),
                        outward,
                        1.5 * radius_m as f32,
                        Color::srgb(1.0, 0.35 + 0.04 * turn as f32, 0.1),
                    );
                }
            }
            Mark::Flight { from, to } if age_s < TRACER_S => {
                gizmos.line(from.as_vec3(), to.as_vec3(), Color::srgba(1.0, 0.85, 0.4, 1.0 - age_s / TRACER_S))
            }
            _ => {}
        }
    }
}
