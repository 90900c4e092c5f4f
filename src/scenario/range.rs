//! The match that `play` opens: a player, enemies who stand guard, and a bot that runs past them.

use std::f64::consts::PI;
use std::sync::Arc;

use rand::RngExt;

use crate::ai::{self, Briefing, Errand, Runner, Sentry};
use crate::nav::{Place, Sampler};
use crate::planning::{Planner, Risk, RiskSettings, Threat};
use crate::sim::{BodyId, Command, Recruit, Simulation, Team};
use crate::soldier::{Weapon, body};
use crate::{Stage, random};

/// All that reaches a match from outside.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Input {
    Command(Command),
    RiskVsTime(f64),
}

pub struct Range {
    pub simulation: Simulation,
    pub player: BodyId,
    pub runner: BodyId,
}

impl Range {
    pub fn new(stage: Arc<Stage>, enemies: usize, weapon: &Arc<Weapon>, settings: RiskSettings, seed: u64) -> Self {
        let mut rng = random::stream(seed, "range", [0, 0]);
        let mut piece = vec![false; stage.nav.graph().node_count()];
        stage.nav.largest_piece().for_each(|id| piece[id.index()] = true);
        let ground = Sampler::new(&stage.nav, stage.nav.largest_piece());
        // The best of a few draws, so that any map, however small, gives a match.
        let mut best = |score: &dyn Fn(Place) -> f64| {
            (0..32).map(|_| ground.draw(&mut rng)).max_by(|&a, &b| score(a).total_cmp(&score(b)))
        };
        let spawn = stage
            .spawns()
            .min_by_key(|(entity, place)| (!piece[place.area.index()], entity.classname != "info_player_start"));
        let (home, yaw_rad) = spawn
            .map_or((ground.draw(&mut random::stream(seed, "home", [0, 0])), 0.0), |(entity, place)| {
                (place, entity.yaw_rad)
            });

        let from_home_m = |place: Place| place.feet.distance(home.feet);
        let ahead = home.feet + glam::DVec2::from_angle(yaw_rad + 0.4).extend(0.0) * 3.0;
        let start = stage
            .snap(ahead)
            .filter(|place| piece[place.area.index()])
            .or_else(|| best(&|place| -from_home_m(place)))
            .unwrap_or(home);
        let goal = best(&|place| from_home_m(place).min(90.0)).unwrap_or(home);
        let mut draw_posts = || {
            let mut posts: Vec<Place> = Vec::new();
            for _ in 0..enemies {
                let is_hidden = |place: Place| {
                    [home, start].iter().all(|end| {
                        body::visible_point(end.feet, |point| stage.has_line_of_sight(body::eye(place.feet), point))
                            .is_none()
                    })
                };
                let room_m = |place: Place| {
                    posts.iter().chain([&home, &goal]).map(|other| other.feet.distance(place.feet)).fold(25.0, f64::min)
                };
                let detour_m = |place: Place| from_home_m(place) + place.feet.distance(goal.feet);
                posts.extend(best(&|place| {
                    f64::from(is_hidden(place)) * 1e4 + 4.0 * room_m(place) - 0.5 * detour_m(place)
                }));
            }
            posts
        };
        // Of a few postings, the one in which the choice of route matters most.
        let gain = |posts: &[Place]| {
            let threats: Vec<Threat> =
                posts.iter().map(|post| Threat { feet: post.feet, weapon: weapon.clone() }).collect();
            let risk = Risk::new(&stage, &threats, RiskSettings::default());
            let along = |planner: Planner| planner.plan(&risk, start, goal).map_or(1.0, |route| risk.along(&route));
            along(Planner::Shortest) - along(Planner::Grid)
        };
        let postings = (0..(48 / enemies.max(1)).max(1)).map(|_| draw_posts()).map(|posts| (gain(&posts), posts));
        let (_, posts) = postings.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();

        let mut simulation = Simulation::new(stage.clone(), seed, &[ai::plugin]);
        let recruit = |team, place: Place, yaw_rad, respawn_s| Recruit {
            team: Team(team),
            feet: place.feet,
            yaw_rad,
            weapon: Some(weapon.clone()),
            respawn_s: Some(respawn_s),
        };
        let player = simulation.enlist(recruit(0, home, yaw_rad, 3.0), ());
        let mut briefing = Briefing { planner: Planner::Grid, settings, enemies: Vec::new() };
        for post in posts {
            let id = simulation.enlist(recruit(1, post, rng.random_range(-PI..PI), 20.0), Sentry::default());
            briefing.enemies.push((id, Threat { feet: post.feet, weapon: weapon.clone() }));
        }
        let runner =
            simulation.enlist(recruit(0, start, yaw_rad, 3.0), Runner::new(briefing, Errand::Shuttle([start, goal])));
        Self { simulation, player, runner }
    }

    pub fn apply(&mut self, input: Input) {
        match input {
            Input::Command(command) => self.simulation.command(self.player, command),
            Input::RiskVsTime(risk_vs_time) => {
                if let Some(mut runner) = self.simulation.get_mut::<Runner>(self.runner) {
                    runner.set_risk_vs_time(risk_vs_time);
                }
            }
        }
    }
}
