//! Turning onto a target, leading it and firing, as well as a person can.

use glam::DVec2;
use serde::Serialize;

use crate::random;
use crate::sim::{BodyId, Clock, Command, Contact, Percepts};
use crate::soldier::aim::{self, Aim, TURN_RAD_PER_S};
use crate::soldier::{TICK_S, body};

#[derive(Debug, Clone, Default, Serialize)]
pub struct Gunner {
    /// Where it means to aim; a shot strays from this by the tracking error.
    intent: Option<Aim>,
}

impl Gunner {
    /// Turns no faster than a person does, and tells whether the aim is there.
    pub fn turn_towards(&mut self, wanted: Aim, percepts: &Percepts, command: &mut Command) -> bool {
        let from = self.intent.unwrap_or(percepts.own.aim);
        let (turn, most_rad) = (from.turn_to(wanted), TURN_RAD_PER_S * TICK_S);
        self.intent = Some(from.turned(DVec2::ZERO.move_towards(turn, most_rad)));
        command.aim = self.intent;
        turn.length() <= most_rad
    }

    pub fn engage(
        &mut self,
        target: &Contact,
        (id, percepts): (BodyId, &Percepts),
        clock: &Clock,
        command: &mut Command,
    ) {
        let Some(weapon) = &percepts.own.weapon else { return };
        let eye = body::eye(percepts.own.motion.feet);
        let expected = target.visible_point + target.velocity_mps * ((clock.tick - target.seen_tick) as f64 * TICK_S);
        let wanted = aim::lead(weapon, eye, expected, target.velocity_mps);
        if self.turn_towards(wanted, percepts, command) && clock.tick >= percepts.own.ready_tick {
            let spread_rad = aim::tracking_spread_rad(
                weapon,
                expected - eye,
                target.velocity_mps - percepts.own.motion.velocity_mps,
            );
            command.aim =
                Some(Aim::along(wanted.off_by(random::scatter(&mut clock.stream("tracking", id), spread_rad))));
            command.fire = true;
        }
    }
}
