//! What each task is: its map, its places and its scenario for a seed.

use std::ops::Range;
use std::sync::Arc;

use defilade_formats::document::{Points, to_centimetre};
use defilade_formats::{Error, Result};
use defilade_nav::agent::body::eye;
use defilade_nav::path::Route;
use defilade_nav::random;
use glam::DVec3;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use serde::Deserialize;

use super::maps::Arena;
use crate::planning::Planner;
use crate::scenario::spec::{GroupSpec, ItemSpec, ObjectiveKind, ObjectiveSpec, ScenarioSpec};
use crate::scenario::{Scenario, ScenarioSource};
use crate::world::BodyId;

const MAX_DRAWS: usize = 2000;
const MAX_RAYS: u32 = 256;
const MAX_PIXELS_A_SIDE: u32 = 256;
const BRAINS: [&str; 5] = ["soldier", "militia", "baseline", "sentry", "idle"];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Reach,
    Duel,
    Squad,
    Forage,
}

const KINDS: [(&str, Kind); 4] =
    [("reach-v1", Kind::Reach), ("duel-v1", Kind::Duel), ("squad-v1", Kind::Squad), ("forage-v1", Kind::Forage)];

/// What a user may choose about a task.
#[derive(Debug, Clone, Deserialize)]
pub struct Settings {
    /// A task's name, or with `is_scenario` any scenario.
    pub(super) task: String,
    is_scenario: bool,
    maps: Vec<String>,
    /// The members that learn, or their teams; with none, the first.
    agents: Vec<String>,
    opponents: String,
    teammates: String,
    /// New values for the scenario's keys, by their dotted paths.
    changes: toml::Table,
    pub(super) rays: u32,
    /// Its width and height.
    image: Option<[u32; 2]>,
}

enum Script {
    Drawn(Kind, Vec<Arc<Arena>>),
    Given(Arc<Scenario>),
}

/// A task with its maps loaded.
pub struct Task {
    pub(super) settings: Settings,
    script: Script,
    pub(super) agents: Vec<BodyId>,
    /// Those of the bodies that learn.
    pub names: Vec<String>,
}

/// Two places out of each other's sight, with a route of such a length between them.
fn draw_route(arena: &Arena, lengths_m: Range<f64>, rng: &mut ChaCha8Rng) -> Result<Route> {
    let mut draw = || {
        let (start, goal) = (arena.ground.draw(rng), arena.ground.draw(rng));
        let is_fit = (0.5 * lengths_m.start..lengths_m.end).contains(&start.feet.distance(goal.feet))
            && !arena.stage.has_line_of_sight(eye(start.feet), eye(goal.feet));
        let route = is_fit.then(|| arena.stage.pedestrian_mesh().nav.shortest_route(start, goal))??;
        lengths_m.contains(&route.length_m()).then_some(route)
    };
    (0..MAX_DRAWS).find_map(|_| draw()).ok_or_else(|| {
        let Range { start, end } = lengths_m;
        Error::new(
            &arena.map.name,
            format!("no two places were found that are hidden from each other and {start} to {end} m apart"),
        )
    })
}

/// A place that sees the middle of a route but not its start, if one is soon found.
fn draw_post(arena: &Arena, route: &Route, rng: &mut ChaCha8Rng) -> DVec3 {
    const RANGES_M: Range<f64> = 12.0..40.0;
    let samples: Vec<DVec3> = route.samples_after(0, 2.0).collect();
    let sees = |post: DVec3, point: DVec3| arena.stage.has_line_of_sight(eye(post), point + DVec3::Z);
    let (start, middle) =
        (route.points().next().unwrap_or_default(), &samples[samples.len() / 4..3 * samples.len() / 4]);
    let covers = |&post: &DVec3| {
        middle.iter().filter(|&&point| RANGES_M.contains(&post.distance(point)) && sees(post, point)).count() >= 3
            && samples.iter().all(|point| point.distance(post) > 5.0)
            && !sees(post, start)
    };
    let post = (0..MAX_DRAWS / 10).map(|_| arena.ground.draw(rng).feet).find(covers);
    post.unwrap_or_else(|| arena.ground.draw(rng).feet)
}

impl Kind {
    fn draw(self, arena: &Arena, settings: &Settings, rng: &mut ChaCha8Rng) -> Result<ScenarioSpec> {
        let facing_deg = f64::from(rng.random_range(-180..180));
        let ends = |route: &Route| [route.points().next().unwrap_or_default(), route.end().feet].map(to_centimetre);
        let unarmed = GroupSpec { weapons: Vec::new().into(), facing_deg: facing_deg.into(), ..GroupSpec::default() };
        Ok(match self {
            Self::Reach => {
                let route = draw_route(arena, 30.0..70.0, rng)?;
                let [start, goal] = ends(&route);
                let reach = ObjectiveSpec { at: goal.into(), radius_m: 1.5.into(), ..ObjectiveKind::Reach.into() };
                let blue = GroupSpec {
                    brain: "runner".into(),
                    planner: Planner::Optimal.into(),
                    refinements: 0.into(),
                    spawn: start.into(),
                    route: goal.into(),
                    objectives: [reach].into_iter().collect(),
                    ..unarmed
                };
                let posts: Points = (0..2).map(|_| to_centimetre(draw_post(arena, &route, rng))).collect();
                let orange =
                    GroupSpec { count: 2.into(), brain: "sentry".into(), spawn: posts.into(), ..GroupSpec::default() };
                ScenarioSpec::of_teams([("blue", blue), ("orange", orange)]).with_time_limit(40.0)
            }
            Self::Duel | Self::Squad => {
                let (count, time_s) = if self == Self::Duel { (1, 60.0) } else { (4, 120.0) };
                let route = draw_route(arena, 30.0..70.0, rng)?;
                let end = route.end().feet;
                let back = route.points().filter(|point| point.distance(end) > 1.0).last().unwrap_or_default() - end;
                let team = |brain: &str, spawn: DVec3, yaw_rad: f64| GroupSpec {
                    count: count.into(),
                    brain: brain.into(),
                    spawn: spawn.into(),
                    // Adding zero turns -0 into 0.
                    facing_deg: (yaw_rad.to_degrees().round() + 0.0).into(),
                    objectives: [ObjectiveKind::Eliminate].into_iter().collect(),
                    ..GroupSpec::default()
                };
                let [start, goal] = ends(&route);
                let blue = team(&settings.teammates, start, route.first_yaw_rad());
                let orange = team(&settings.opponents, goal, back.truncate().to_angle());
                ScenarioSpec::of_teams([("blue", blue), ("orange", orange)]).with_time_limit(time_s)
            }
            Self::Forage => {
                let collect = ObjectiveSpec { item: "gold".into(), ..ObjectiveKind::Collect.into() };
                let spawn = to_centimetre(arena.ground.draw(rng).feet).into();
                let blue = GroupSpec { spawn, objectives: [collect].into_iter().collect(), ..unarmed };
                let mut spec = ScenarioSpec::of_teams([("blue", blue)]).with_time_limit(120.0);
                let seed = rng.random::<u32>().into();
                spec.items.push(ItemSpec { count: 100.into(), seed, ..ItemSpec::objective("gold", "random") });
                spec
            }
        })
    }
}

impl Settings {
    fn check(&self) -> Result<()> {
        for (key, brain) in [("opponents", &self.opponents), ("teammates", &self.teammates)] {
            BRAINS.iter().find(|known| *known == brain).ok_or_else(|| Error::unknown(key, "brain", brain, BRAINS))?;
        }
        if self.rays > MAX_RAYS {
            Err(Error::new("rays", format!("there may be at most {MAX_RAYS}")))
        } else if self.image.iter().flatten().any(|side| !(1..=MAX_PIXELS_A_SIDE).contains(side)) {
            Err(Error::new("image", format!("each side is from 1 to {MAX_PIXELS_A_SIDE} pixels")))
        } else if self.maps.is_empty() {
            Err(Error::new("maps", "name at least one"))
        } else {
            Ok(())
        }
    }

    fn changed(&self, source: ScenarioSource) -> Result<ScenarioSource> {
        self.changes.iter().try_fold(source, |source, (key, value)| source.with_value(key, value))
    }
}

impl Task {
    /// Loads the maps, and tries one episode so that a mistake shows now.
    pub fn load(settings: Settings) -> Result<Self> {
        settings.check()?;
        let script = if settings.is_scenario {
            let scenario = Scenario::load(settings.changed(ScenarioSource::open(&settings.task)?)?)?;
            scenario.stage.pedestrian_mesh();
            Script::Given(scenario.into())
        } else {
            let unknown = || Error::unknown("task", "task", &settings.task, KINDS.map(|(name, _)| name));
            let (_, kind) = KINDS.into_iter().find(|(name, _)| *name == settings.task).ok_or_else(unknown)?;
            Script::Drawn(
                kind,
                settings.maps.iter().map(|name| Arena::named(name)).collect::<Result<Vec<_>>>()?.concat(),
            )
        };
        let mut task = Self { settings, script, agents: Vec::new(), names: Vec::new() };
        let scenario = task.scenario(0)?;
        let start = scenario.start(0);
        for name in &task.settings.agents {
            let team = scenario.team(name, "agents").ok();
            let members = start.bodies().filter(|(_, body)| Some(body.team) == team).map(|(id, _)| id);
            for body in if team.is_some() { members.collect() } else { vec![scenario.body(name)?] } {
                if task.agents.contains(&body) {
                    return Err(Error::new("agents", format!("`{name}` is named twice")));
                }
                task.agents.push(body);
            }
        }
        task.agents.extend(task.agents.is_empty().then_some(BodyId(0)));
        task.names = task.agents.iter().map(|&body| start.name(body).to_owned()).collect();
        Ok(task)
    }

    /// How many bodies learn.
    pub fn agents(&self) -> usize {
        self.agents.len()
    }

    /// How many numbers an observation has.
    pub fn features(&self) -> usize {
        super::features::FIXED + self.settings.rays as usize
    }

    /// Whether the agents are told where their enemies stand, as a runner is.
    pub(super) fn is_briefed(&self) -> bool {
        matches!(self.script, Script::Drawn(Kind::Reach, _))
    }

    pub(super) fn scenario(&self, seed: u64) -> Result<Arc<Scenario>> {
        let (kind, arenas) = match &self.script {
            Script::Given(scenario) => return Ok(scenario.clone()),
            Script::Drawn(kind, arenas) => (kind, arenas),
        };
        let mut rng = random::stream(seed, "task", [0, 0]);
        let arena = &arenas[rng.random_range(0..arenas.len())];
        let source = ScenarioSource::from_spec(&self.settings.task, &kind.draw(arena, &self.settings, &mut rng)?);
        Scenario::load_on(self.settings.changed(source)?, arena.map.clone(), arena.stage.clone()).map(Arc::new)
    }
}
