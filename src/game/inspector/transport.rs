//! Pausing, stepping, leaping and changing speed.

use defilade_nav::clock::ticks;

use crate::game::Live;
use crate::world::Command;

pub const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

/// The played body stands as it stood.
fn advance(live: &mut Live) {
    live.advance(|body| Command { posture: body.stance.posture, ..Command::default() });
}

pub fn step(live: &mut Live, by_ticks: i64) {
    live.is_paused = true;
    if by_ticks > 0 {
        (0..by_ticks).for_each(|_| advance(live))
    } else {
        live.seek(live.tick.saturating_add_signed(by_ticks))
    }
}

/// Past its end, a live match is played on.
pub fn leap(live: &mut Live, by_s: f64) {
    let tick = if by_s < 0.0 { live.tick.saturating_sub(ticks(-by_s)) } else { live.tick + ticks(by_s) };
    live.seek(tick);
    (live.tick..tick).for_each(|_| advance(live));
}

/// At its end, a recording starts again.
pub fn toggle_pause(live: &mut Live) {
    if live.is_replay && live.tick == live.end() {
        live.seek(0);
    }
    live.is_paused = !live.is_paused;
}

pub fn change_speed(live: &mut Live, notches: isize) {
    let notch = SPEEDS.iter().position(|&speed| speed == live.speed).unwrap_or_default();
    live.speed = SPEEDS[notch.saturating_add_signed(notches).min(SPEEDS.len() - 1)];
}
