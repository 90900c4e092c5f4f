//! The whole truth about a match, for a central critic or a reward. No policy should see it.

use std::f64::consts::FRAC_PI_2;

use defilade_nav::agent::body::{BOX, SPRINT_MPS};
use glam::DVec3;
use serde::Serialize;

use crate::combat::Aim;
use crate::scenario::Referee;
use crate::world::{Body, BodyId, Simulation, Team};

const FIGHTER_COLUMNS: usize = 14;
const TEAM_COLUMNS: usize = 5;

/// One body as it really is.
#[derive(Debug, Serialize)]
pub struct TrueBody<'a> {
    id: BodyId,
    name: &'a str,
    team: &'a str,
    position: DVec3,
    velocity_mps: DVec3,
    aim: Aim,
    health: f64,
    is_in_play: bool,
}

pub fn bodies(simulation: &Simulation) -> Vec<TrueBody<'_>> {
    let teams = &simulation.world.resource::<Referee>().rules.teams;
    let describe = |(id, body): (BodyId, &Body)| TrueBody {
        id,
        name: simulation.name(id),
        team: teams.get(usize::from(body.team.0)).map_or(Team::CIVILIAN_NAME, |side| &side.name),
        position: body.motion.feet,
        velocity_mps: body.motion.velocity_mps,
        aim: body.aim,
        health: body.condition.health,
        is_in_play: body.is_in_play(),
    };
    simulation.bodies().map(describe).collect()
}

pub fn size(fighters: usize, teams: usize) -> usize {
    1 + TEAM_COLUMNS * teams + FIGHTER_COLUMNS * fighters
}

/// The time left, each team's objective, and each fighter. Positions run from -1 to 1 across the map.
pub fn numbers(simulation: &Simulation) -> Vec<f32> {
    let (referee, bounds) = (simulation.world.resource::<Referee>(), simulation.stage().level.space.bounds());
    let scaled = |feet: DVec3| (2.0 * (feet - bounds.centre()) / bounds.size().max_element().max(1.0)).to_array();
    let mut numbers = vec![1.0 - simulation.tick() as f64 / referee.rules.time_limit_ticks as f64];
    for team in (0..referee.rules.teams.len() as u8).map(Team) {
        let open = referee.open(team).next();
        let circle = open.and_then(|(objective, ..)| objective.circle());
        numbers
            .extend([open.map_or(0.0, |(.., it)| it.done as f64 / it.needed.max(1) as f64), circle.is_some().into()]);
        numbers.extend(circle.map_or([0.0; 3], |circle| scaled(circle.centre.feet)));
    }
    for (_, body) in simulation.fighters() {
        let ([x, y, z], velocity, facing) = (
            scaled(body.motion.feet),
            body.motion.velocity_mps / SPRINT_MPS,
            glam::DVec2::from_angle(body.aim.yaw_rad),
        );
        let row: [f64; FIGHTER_COLUMNS] = [
            1.0,
            f64::from(body.team.0) / (referee.rules.teams.len() - 1).max(1) as f64,
            x,
            y,
            z,
            velocity.x,
            velocity.y,
            facing.x,
            facing.y,
            body.aim.pitch_rad / FRAC_PI_2,
            body.stance.height_m / BOX.height_m,
            body.condition.health / 100.0,
            body.condition.armour / 100.0,
            body.kit.held().map_or(0.0, |arm| f64::from(arm.loaded) / f64::from(arm.weapon.magazine)),
        ];
        numbers.extend(if body.is_in_play() { row } else { [0.0; FIGHTER_COLUMNS] });
    }
    numbers.into_iter().map(|number| number.clamp(-1.0, 1.0) as f32).collect()
}
